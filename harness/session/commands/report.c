#include "session/commands/commands.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "render/winner_table.h"
#include "results/history.h"
#include "results/inputs.h"
#include "results/read.h"
#include "session/outputs.h"

#include <stdlib.h>

typedef struct {
    history past;
    string_list paths, notes; /* the files that were read, and what is wrong with any */
    bool named_file_damaged;
} reading;

/* A file that is only in a folder may be another kind of table, which is no news. */
static void read_file(reading *self, const char *path, bool named)
{
    error err;
    bool foreign = false;
    results *file = results_read_file(path, RESULTS_DROP_CUT_OFF, &foreign, &err);
    if (!file && foreign && !named)
        return;
    string_list_add(&self->paths, path);
    self->named_file_damaged |= named && (!file || file->cut_off);
    if (!file) {
        string_list_take(&self->notes, alloc_format("left out: %s", err.message));
        return;
    }
    string_list_extend(&self->notes, &file->notes);
    if (!file->count)
        string_list_take(&self->notes, alloc_format("%s has no rows", path));
    history_add(&self->past, file);
}

static void read_operand(reading *self, const char *operand)
{
    if (!path_is_folder(operand)) {
        read_file(self, operand, true);
        return;
    }
    string_list paths = csv_files_in(operand);
    size_t before = self->paths.count;
    for (size_t i = 0; i < paths.count && !interrupt_requested(); i++)
        read_file(self, paths.items[i], false);
    if (self->paths.count == before)
        string_list_take(&self->notes, alloc_format("%s holds no CSV of results", operand));
    string_list_free(&paths);
}

static void print_notes(const string_list *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        error note;
        error_set(&note, "%s", notes->items[i]);
        error_print(&note, EXIT_PASSED);
    }
}

static exit_code draw(const invocation *given, reading *self)
{
    error err;
    print_notes(&self->notes);
    results *latest = summaries_check_inputs(given, &self->paths, &err)
                          ? history_finish(&self->past, &err)
                          : NULL;
    if (!latest)
        return error_print(&err, EXIT_BAD_INPUT);
    bool swept = false;
    for (size_t i = 0; i < latest->tally.labels.count; i++)
        swept |= latest->tally.backends[i].swept;
    /* A night has printed its winners and its summary already. */
    bool prints = given->command != NIGHTLY;
    if (!(prints && swept && winners_print(latest, SIZE_MAX)) && !summaries_are_wanted(given)) {
        results_free(latest);
        error_set(&err, "report needs --html FILE, --junit FILE or --markdown FILE");
        return error_print(&err, EXIT_BAD_INPUT);
    }
    print_notes(&latest->notes);
    string_list_extend(&latest->notes, &self->notes);
    exit_code code = summaries_write(given, latest, &self->past);

    char *headline = tally_headline(&latest->tally);
    size_t runs = self->past.run_keys.count;
    if (prints)
        fprintf(stderr, "convrig: read %zu run%s; the latest rows: %s\n", runs,
                text_plural((int64_t)runs), headline);
    free(headline);
    results_free(latest);
    return exit_code_join(code, self->named_file_damaged ? EXIT_NOT_DONE : EXIT_PASSED);
}

exit_code command_report(const invocation *given)
{
    error err;
    if (!given->operands.count) {
        error_set(&err, "report needs a CSV file, or a folder of them");
        return error_print(&err, EXIT_BAD_INPUT);
    }
    reading self = {0};
    for (size_t i = 0; i < given->operands.count && !interrupt_requested(); i++)
        read_operand(&self, given->operands.items[i]);
    exit_code code = interrupt_requested() ? EXIT_NOT_DONE : draw(given, &self);
    history_free(&self.past);
    string_list_free(&self.paths);
    string_list_free(&self.notes);
    return code;
}
