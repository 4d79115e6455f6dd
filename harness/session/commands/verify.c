#include "session/commands/commands.h"

#include "base/hash.h"
#include "base/interrupt.h"
#include "model/abi.h"
#include "render/terminal.h"
#include "session/cases.h"
#include "session/fuzz/shrink_failures.h"
#include "session/pipeline.h"

/* A sum, so that it is the same however the cases are split or ordered. */
static uint64_t hash_cases(const case_list *cases)
{
    uint64_t sum = 0;
    for (const conv_case *item = cases->items; item < cases->items + cases->count; item++)
        sum += item->few_trials +
               problem_stable_hash(
                   hash_text(hash_text((uint64_t)item->count, item->suite), item->name),
                   &item->problem);
    return sum;
}

/* Of the options that decide what a row says. */
static uint64_t hash_settings(const session *work)
{
    const invocation *given = work->given;
    const backend_choice *choice = &given->backends;
    uint64_t numbers[] = {given->command == RUN,        (uint64_t)given->seed,
                          (uint64_t)given->repeats,     given->cache,
                          given->backends.files.layout, given->backends.files.format,
                          given->backends.files.math,   work->gated};
    uint64_t hash =
        hash_number(hash_bytes(0, numbers, sizeof numbers), work->baseline.gate.threshold);
    hash = choice->files.takes ? random_at(hash, choice->files.takes) : hash;
    hash = given->misaligned ? hash_text(hash, "--align element") : hash;
    hash = work->verifier.settings.checksum ? hash_text(hash, "--reference checksum") : hash;
    for (size_t i = 0; i < choice->commands.count; i++)
        hash = hash_text(hash, choice->commands.items[i]);
    for (size_t i = 0; i < choice->baseline_environment.count; i++)
        hash = hash_text(hash, choice->baseline_environment.items[i]);
    return hash_text(hash, choice->relative_to ? choice->relative_to : "");
}

/* Which part of which job this is, for `merge` and --resume. Stored files hold the hash. */
static void describe_part(session *work, const case_list *own, const case_list *others)
{
    shard_choice shard = work->given->shard;
    uint64_t hash = hash_cases(own) + hash_cases(others) + hash_settings(work);
    for (size_t i = 0; i < work->backends.count; i++)
        hash += hash_text(work->backends.items[i].swept, work->backends.items[i].runner->label);
    int64_t backends = (int64_t)work->backends.count;
    work->baseline.gate.comparisons = backends * (int64_t)(own->count + others->count);
    row_set_text(&work->run, COLUMN_JOB, hash_name(hash).text);
    row_set_integer(&work->run, COLUMN_JOB_ROWS, work->baseline.gate.comparisons);
    if (!shard.count)
        return;
    row_set_integer(&work->run, COLUMN_SHARD, shard.index);
    row_set_integer(&work->run, COLUMN_SHARDS, shard.count);
    row_set_integer(&work->run, COLUMN_SHARD_ROWS, backends * (int64_t)own->count);
}

static bool takes_any(session *work, runner *kernel, const case_list *cases)
{
    bool taken = false;
    for (size_t i = 0; !taken && i < cases->count && !interrupt_requested(); i++) {
        candidate asked =
            candidate_start(kernel, &cases->items[i].problem, work->given->backends.timeout);
        if (candidate_admit(&asked))
            candidate_prepare(&asked, work->host.threads, "");
        candidate_finish(&asked);
        taken = asked.outcome.status != STATUS_UNSUPPORTED;
        outcome_free(&asked.outcome);
    }
    return taken;
}

/* A backend that takes no case is at fault only if that holds for the other shards' too. */
static void ask_about_other_shards(session *work, const case_list *others)
{
    for (size_t i = 0; i < work->backends.count; i++) {
        runner *kernel = work->backends.items[i].runner;
        backend_tally *counts = tally_backend(&work->report.all->tally, kernel->label);
        if (counts && counts->statuses[STATUS_UNSUPPORTED] == counts->rows)
            counts->may_take_other_shards = takes_any(work, kernel, others);
    }
}

static void show_progress(const session *work, size_t index, const case_list *cases)
{
    size_t failed = work->report.all->tally.findings[FINDING_FAILED];
    progress_show((double)index / (double)cases->count,
                  text_short("%zu/%zu%s %s", index + 1, cases->count,
                             failed ? text_short(" (%zu failed)", failed).text : "",
                             cases->items[index].name)
                      .text);
}

static exit_code run_all(session *work, const case_list *cases, const case_list *others)
{
    bool go_on = true;
    for (size_t i = 0, resumed = 0; go_on && i < cases->count && !session_fails_fast(work); i++) {
        const conv_case *item = &cases->items[i];
        show_progress(work, i, cases);
        if (work->resumed.finished && work->resumed.is_finished[i])
            pipeline_resume_case(work, item,
                                 work->resumed.finished->rows + work->backends.count * resumed++);
        else
            go_on = pipeline_run_case(work, item);
    }
    if (go_on)
        ask_about_other_shards(work, others);
    if (work->given->shrink)
        session_shrink_failures(work);
    return session_finish(work, go_on);
}

static exit_code run_part_of(const invocation *given, const case_list *cases,
                             const case_list *others)
{
    session work;
    exit_code code = session_start(&work, given);
    code = code ? code : session_choose_backends(&work);
    code = code ? code : session_choose_reference(&work);
    if (!code) {
        describe_part(&work, cases, others);
        if (!cases->count)
            string_list_take(
                &work.notes,
                alloc_format("This shard is empty: there are only %zu cases", others->count));
        code = session_open_report(&work, cases);
    }
    code = code ? code : run_all(&work, cases, others);
    session_free(&work);
    return code;
}

exit_code command_verify(const invocation *given)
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
