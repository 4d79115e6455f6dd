/* One night: a run against the kept baseline, which is stored and joins the history.
 *
 * The first night, and one with --accept, also keeps a copy of the build and runs against that, so
 * that a baseline is tried before it is trusted. That run alone gives the exit code, since --accept
 * is also the way out of a baseline that no longer works. But what is stored is the run against the
 * old baseline, or a change that is accepted as it arrives would leave no trace. */
#include "session/commands/commands.h"

#include "base/files.h"
#include "base/folders.h"
#include "base/interrupt.h"
#include "render/terminal.h"
#include "results/read.h"
#include "session/cases.h"
#include "session/nightly/slurm.h"
#include "session/outputs.h"

#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_FOLDER "results/nightly"
/* Half of the 2% that it is meant to catch. */
static const double DEFAULT_THRESHOLD = 0.01;

typedef struct {
    invocation given; /* with the defaults filled in */
    nightly_folder folder;
    short_text commit;
} night;

typedef struct {
    exit_code code;
    results *rows; /* NULL if it left none */
} run_outcome;

/* So that a mistake in a config does not wait in Slurm's queue. */
static exit_code check_shards(const invocation *given)
{
    case_list cases = {0};
    exit_code code = load_all_shards(given, &cases);
    error err;
    error_set(&err, "--shards %" PRId64 " is more than the %zu case%s", given->nightly.shards,
              cases.count, text_plural((int64_t)cases.count));
    if (!code && (size_t)given->nightly.shards > cases.count)
        code = error_print(&err, EXIT_BAD_INPUT);
    case_list_free(&cases);
    return code;
}

/* Of the current folder; "" where there is none. */
static short_text describe_commit(void)
{
    short_text commit = {""};
    FILE *git = popen("git describe --always --dirty 2>/dev/null", "re");
    if (git && !fgets(commit.text, sizeof commit.text, git))
        *commit.text = '\0';
    if (git)
        pclose(git);
    commit.text[strcspn(commit.text, "\n")] = '\0';
    return commit;
}

static exit_code keep_copy(night *self, const char *out)
{
    const invocation *given = &self->given;
    if (given->nightly.shards)
        return slurm_keep(given, &self->folder, nightly_path(&self->folder, "last-shards/keep"),
                          out);
    /* As a part of the run, so that it leaves the workers' environment as timing needs it. */
    invocation keep = {.command = RUN,
                       .backends = {.plugins = given->backends.plugins,
                                    .names = given->backends.names,
                                    .device_index = given->backends.device_index,
                                    .timeout = given->backends.timeout,
                                    .all_plugins = true},
                       .threads = given->threads,
                       .label = given->label,
                       .out = out};
    return keep_backends(&keep, false);
}

static exit_code run_here(const invocation *given, const char *baseline, const char *csv,
                          string_list *notes)
{
    invocation run = *given;
    run.command = RUN;
    run.backends.all_plugins = true;
    run.backends.baselines = (string_list){(char *[]){(char *)baseline}, 1};
    run.csv = csv;
    run.notes = notes;
    summaries_leave_out(&run);
    return command_verify(&run);
}

/* `name` tells the night's runs apart. */
static run_outcome run_against(night *self, const char *baseline, const char *name)
{
    nightly_folder *folder = &self->folder;
    bool sharded = self->given.nightly.shards;
    const char *csv = nightly_path(
        folder, text_short(sharded ? "last-shards/%s/merged.csv" : ".tonight/%s.csv", name).text);
    const char *shards = nightly_path(folder, text_short("last-shards/%s", name).text);
    string_list notes = {0};
    run_outcome run = {sharded ? slurm_run(&self->given, folder, shards, baseline)
                               : run_here(&self->given, baseline, csv, &notes)};
    error err;
    if (access(csv, F_OK) == 0 &&
        !(run.rows = results_read_file(csv, RESULTS_DROP_CUT_OFF, NULL, &err)))
        run.code = exit_code_join(run.code, error_print(&err, EXIT_NOT_DONE));
    if (run.rows && !run.rows->count) {
        results_free(run.rows);
        run.rows = NULL;
    }
    if (run.rows) {
        string_list_extend(&run.rows->notes, &notes);
        /* The rows of a shard that died are missing. */
        run.rows->tally.not_done |= sharded && results_note_gap(run.rows, &run.rows->notes);
    } else if (run.code != EXIT_BAD_INPUT) {
        run.code = EXIT_NOT_DONE;
    }
    string_list_free(&notes);
    return run;
}

/* Frees `rows`. */
static results *as_accepted(results *rows)
{
    results *accepted = results_create(rows->name);
    column_list_join(&accepted->columns, &rows->columns);
    column_list_add(&accepted->columns, COLUMN_ACCEPTED);
    string_list_extend(&accepted->notes, &rows->notes);
    for (size_t i = 0; i < rows->count; i++) {
        result_row row = row_copy(&rows->rows[i]);
        row_set_integer(&row, COLUMN_ACCEPTED, 1);
        results_add(accepted, row);
    }
    results_free(rows);
    return accepted;
}

static exit_code write_reports(night *self, const results *rows)
{
    nightly_folder *folder = &self->folder;
    invocation own = {.junit = nightly_path(folder, "junit.xml"),
                      .markdown = nightly_path(folder, "summary.md")};
    exit_code code = summaries_write(&own, rows, NULL);
    code = exit_code_join(code, summaries_write(&self->given, rows, NULL));
    invocation page = {.command = NIGHTLY,
                       .operands = {(char *[]){(char *)nightly_path(folder, "runs")}, 1},
                       .html = nightly_path(folder, "report.html")};
    if (command_report(&page))
        return EXIT_NOT_DONE;
    terminal_line(PLAIN, "The history is in %s", page.html);
    return code;
}

/* `copy` is the baseline to be, or NULL. Returns the code of storing. */
static exit_code store(night *self, const results *rows, const results *summarised,
                       const char *copy)
{
    error err;
    const char *place =
        nightly_store_night(&self->folder, rows, (csv_style)self->given.csv_style, &err);
    if (!place)
        return error_print(&err, EXIT_NOT_DONE);
    terminal_line(PLAIN, "The night is stored in %s", place);
    if (copy && !(place = nightly_store_baseline(&self->folder, copy, &err)))
        return error_print(&err, EXIT_NOT_DONE);
    if (copy)
        terminal_line(GREEN, "Tonight's build is now the baseline, in %s", place);
    return write_reports(self, summarised);
}

static exit_code stopped(void)
{
    error err;
    error_set(&err, "stopped; nothing was stored");
    return error_print(&err, EXIT_NOT_DONE);
}

static exit_code run_usual_night(night *self, const char *baseline)
{
    run_outcome run = run_against(self, baseline, "run");
    exit_code code = interrupt_requested() ? stopped()
                     : run.rows ? exit_code_join(run.code, store(self, run.rows, run.rows, NULL))
                                : run.code;
    if (code == EXIT_SLOWER)
        terminal_line(YELLOW, "If the change is meant, run this again with --accept");
    results_free(run.rows);
    return code;
}

/* Either may have no rows. */
static exit_code finish_accepting(night *self, run_outcome *change, const run_outcome *tried,
                                  const char *copy)
{
    exit_code code = tried->code;
    if (!code && change->rows)
        change->rows = as_accepted(change->rows);
    const results *rows = change->rows ? change->rows : tried->rows;
    if (!rows)
        return code;
    /* A CI server must see the night's outcome, and not that the old baseline was broken. */
    bool agrees = tally_exit_code(&rows->tally) == code;
    exit_code stored =
        store(self, rows, agrees || !tried->rows ? rows : tried->rows, code ? NULL : copy);
    if (code)
        terminal_line(RED, "Tonight's build did not pass, so it has not become the baseline");
    return exit_code_join(code, stored);
}

/* `old` is NULL on the first night. */
static exit_code run_accepting_night(night *self, const char *old)
{
    const char *copy = nightly_path(&self->folder, ".tonight/baseline");
    exit_code code = keep_copy(self, copy);
    if (code)
        return code;
    run_outcome change = old ? run_against(self, old, "run") : (run_outcome){0};
    run_outcome tried = {change.code};
    if (change.code != EXIT_KERNEL_FAILED && !interrupt_requested()) {
        if (old)
            terminal_line(BOLD, "Trying the copy that is to become the baseline");
        if (change.rows)
            self->given.json = self->given.rows = NULL;
        tried = run_against(self, copy, "new-baseline");
    }
    code = interrupt_requested() ? stopped() : finish_accepting(self, &change, &tried, copy);
    results_free(change.rows);
    results_free(tried.rows);
    return code;
}

static exit_code run_night(night *self)
{
    invocation *given = &self->given;
    if (!given->label || !*given->label) {
        self->commit = describe_commit();
        given->label = *self->commit.text ? self->commit.text : self->folder.night.text;
    }
    given->threshold = given->threshold ? given->threshold : DEFAULT_THRESHOLD;
    if (given->nightly.shards)
        folder_remove(nightly_path(&self->folder, "last-shards"));
    const string_list *kept = &self->folder.baselines;
    const char *baseline = kept->count ? kept->items[kept->count - 1] : NULL;
    return baseline && !given->nightly.accept ? run_usual_night(self, baseline)
                                              : run_accepting_night(self, baseline);
}

exit_code command_nightly(const invocation *given)
{
    error err;
    night self = {*given};
    const char *path = given->nightly.folder ? given->nightly.folder : DEFAULT_FOLDER;
    exit_code code =
        nightly_folder_open(&self.folder, path, &err) && summaries_can_be_written(given, &err)
            ? EXIT_PASSED
            : error_print(&err, EXIT_NOT_DONE);
    code = code || !given->nightly.shards ? code : check_shards(given);
    code = code ? code : run_night(&self);
    nightly_folder_close(&self.folder);
    return code;
}
