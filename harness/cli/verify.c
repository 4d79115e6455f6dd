#include "cli/commands.h"

#include "base/hash.h"
#include "base/interrupt.h"
#include "cli/job.h"
#include "report/terminal.h"

/* A sum, so that it is the same however the cases are split or ordered. */
static uint64_t hash_cases(const case_list *cases)
{
    uint64_t sum = 0;
    for (const conv_case *item = cases->items; item < cases->items + cases->count; item++)
        sum += hash_bytes(hash_text(hash_text((uint64_t)item->count, item->suite), item->name),
                          &item->problem, sizeof item->problem);
    return sum;
}

/* Of the options that decide what a row says. */
static uint64_t hash_settings(const job *work)
{
    const options *given = work->given;
    const backend_choice *choice = &given->backends;
    uint64_t numbers[] = {given->command == RUN,
                          (uint64_t)given->seed,
                          (uint64_t)given->repeats,
                          given->cache,
                          given->layout,
                          given->format,
                          given->math,
                          work->gated};
    uint64_t hash =
        hash_number(hash_bytes(0, numbers, sizeof numbers), work->baseline.gate.threshold);
    for (size_t i = 0; i < choice->commands.count; i++)
        hash = hash_text(hash, choice->commands.items[i]);
    for (size_t i = 0; i < choice->baseline_environment.count; i++)
        hash = hash_text(hash, choice->baseline_environment.items[i]);
    return hash_text(hash, choice->relative_to ? choice->relative_to : "");
}

static run_part describe_part(const job *work, const case_list *own, const case_list *others)
{
    const options *given = work->given;
    uint64_t hash = hash_cases(own) + hash_cases(others) + hash_settings(work);
    for (size_t i = 0; i < work->backends.count; i++)
        hash += hash_text(0, work->backends.items[i].label);
    int64_t backends = (int64_t)work->backends.count;
    return (run_part){.job = hash,
                      .job_rows = backends * (int64_t)(own->count + others->count),
                      .shard = given->shard.index,
                      .shards = given->shard.count,
                      .shard_rows = given->shard.count ? backends * (int64_t)own->count : 0};
}

static bool takes_any(job *work, backend *runner, const case_list *cases)
{
    bool taken = false;
    for (size_t i = 0; !taken && i < cases->count && !interrupt_requested(); i++) {
        candidate asked =
            candidate_start(runner, &cases->items[i].problem, work->given->backends.timeout);
        if (candidate_admit(&asked))
            candidate_prepare(&asked, work->host.threads, "");
        candidate_finish(&asked);
        taken = asked.outcome.status != STATUS_UNSUPPORTED;
        outcome_free(&asked.outcome);
    }
    return taken;
}

/* A backend that takes no case is at fault only if that holds for the other shards' too. */
static void excuse_idle_backends(job *work, const case_list *others)
{
    for (size_t i = 0; i < work->backends.count; i++) {
        backend_record *record = &work->report.records[i];
        record->takes_other_shards =
            backend_record_took_none(record) && takes_any(work, &work->backends.items[i], others);
    }
}

static exit_code run_all(job *work, const case_list *cases, const case_list *others)
{
    bool go_on = true;
    for (size_t i = 0; go_on && i < cases->count; i++) {
        const conv_case *item = &cases->items[i];
        progress_show((double)i / (double)cases->count,
                      text_short("%zu/%zu %s", i + 1, cases->count, item->name).text);
        go_on = report_resumed_case(&work->report, i, item) || job_run_case(work, item);
    }
    if (go_on)
        excuse_idle_backends(work, others);
    if (work->given->shrink)
        job_shrink_failures(work);
    return job_finish(work, go_on);
}

static exit_code run_part_of(const options *given, const case_list *cases, const case_list *others)
{
    job work;
    exit_code code = job_start(&work, given);
    code = code ? code : job_choose_backends(&work);
    code = code ? code : job_choose_reference(&work);
    if (!code) {
        work.part = describe_part(&work, cases, others);
        work.baseline.gate.comparisons = work.part.job_rows;
        if (!cases->count)
            string_list_take(
                &work.notes,
                alloc_format("This shard is empty: there are only %zu cases", others->count));
        code = job_open_report(&work, cases);
    }
    code = code ? code : run_all(&work, cases, others);
    job_free(&work);
    return code;
}

exit_code command_verify(const options *given)
{
    case_list cases = {0};
    exit_code code = load_all_shards(given, &cases);
    if (code == EXIT_PASSED) {
        case_list others = shard_split(given->shard, &cases);
        code = run_part_of(given, &cases, &others);
        case_list_free(&others);
    }
    case_list_free(&cases);
    return code;
}
