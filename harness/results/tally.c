#include "results/tally.h"

#include "model/labels.h"

#include <stdlib.h>

backend_tally *tally_backend(const tally *self, const char *label)
{
    size_t index = hash_map_find(&self->labels, hash_text(0, label));
    return index == KEY_ABSENT ? NULL : &self->backends[index];
}

static void add_to_backend(tally *self, const result_row *row)
{
    const char *label = row_text(row, COLUMN_BACKEND);
    backend_tally *own = tally_backend(self, label);
    if (!own) {
        self->backends = alloc_grow(self->backends, self->labels.count, sizeof *self->backends);
        own = &self->backends[hash_map_add(&self->labels, hash_text(0, label))];
        *own = (backend_tally){alloc_string(label)};
    }
    own->rows++;
    own->named |= row_number(row, COLUMN_NAMED) == 1;
    own->swept |= *row_text(row, COLUMN_TUNING) != '\0';
    own->is_peer |= strcmp(row_text(row, COLUMN_RELATIVE_TO), label) == 0;
    own->may_take_other_shards |= row_is_of_lone_shard(row) && row_number(row, COLUMN_SHARDS) != 1;
    ++*(row_finding(row) == FINDING_KNOWN ? &own->known_failures : &own->statuses[row->status]);
    own->own_refusals +=
        row->status == STATUS_UNSUPPORTED && !cause_is_undeclared_kind(row_cause(row));
    own->verdicts[row_verdict(row)]++;
    own->ratios += row_number(row, COLUMN_BASELINE_RATIO) > 0;
    own->baseline_failures += status_is_failure(row_baseline_status(row));
    own->baseline_wrong += row_baseline_status(row) == STATUS_FAIL;
}

void tally_add(tally *self, const result_row *row)
{
    add_to_backend(self, row);
    finding found = row_finding(row);
    self->findings[found]++;
    self->passed += row->status == STATUS_PASS;
    self->ran += status_has_run(row->status) && !row_says(row, SAYS_ONLY_THE_PEER);
    self->stored_times |= row_number(row, COLUMN_BASELINE_ROUNDS) == 0;
    self->says_no_baseline |= row_says(row, SAYS_NO_BASELINE);
    self->has_new_code |= row_verdict(row) == VERDICT_NEW && *row_text(row, COLUMN_CODE);
    self->has_baseline_code |= *row_text(row, COLUMN_BASELINE_CODE) != '\0';
    /* A backend that ran only by default may be unavailable. */
    self->not_done |= row->status == STATUS_SKIPPED || row_lacks_its_baseline(row) ||
                      (found == FINDING_UNAVAILABLE && row_number(row, COLUMN_NAMED) != 0);
}

bool backend_took_none(const backend_tally *self)
{
    return self->statuses[STATUS_UNSUPPORTED] == self->rows && !self->may_take_other_shards;
}

bool tally_is_idle(const tally *self, const backend_tally *which)
{
    bool idle = which->named && backend_took_none(which);
    for (size_t i = 0; idle && which->swept && i < self->labels.count; i++) {
        const backend_tally *other = &self->backends[i];
        idle = !other->swept || backend_took_none(other) ||
               !labels_share_name(other->label, which->label);
    }
    return idle;
}

bool backend_has_broken_baseline(const backend_tally *self)
{
    return self->baseline_failures && !self->baseline_wrong && !self->ratios;
}

/* `compare` keeps a run's `detail`, but what that says of the run's own peer and baseline does not
 * bear on the comparison. */
bool tally_ran_nothing(const tally *self)
{
    return !self->ran && !self->stored_times;
}

/* Older files lack the words. There it shows in rows that are `new`, while no row has the hash of a
 * baseline's code. */
bool tally_lacks_baselines(const tally *self)
{
    return !self->stored_times &&
           (self->says_no_baseline || (self->has_new_code && !self->has_baseline_code));
}

bool tally_is_not_done(const tally *self)
{
    bool not_done = self->not_done || tally_ran_nothing(self) || tally_lacks_baselines(self);
    for (const backend_tally *each = self->backends; each < self->backends + self->labels.count;
         each++)
        not_done |=
            tally_is_idle(self, each) || (!self->stored_times && backend_has_broken_baseline(each));
    return not_done;
}

exit_code tally_exit_code(const tally *self)
{
    if (self->findings[FINDING_FAILED])
        return EXIT_KERNEL_FAILED;
    if (self->findings[FINDING_LOST] || self->findings[FINDING_SLOWER])
        return EXIT_SLOWER;
    return tally_is_not_done(self) || self->findings[FINDING_SKIPPED] ? EXIT_NOT_DONE : EXIT_PASSED;
}

static void append_count(char *text, size_t size, finding which, size_t count)
{
    if (count)
        text_append(text, size, "%s%zu %s%s%s", *text ? ", " : "", count, finding_names[which],
                    which == FINDING_KNOWN ? " failure" : "",
                    which == FINDING_KNOWN ? text_plural((int64_t)count) : "");
}

char *tally_headline(const tally *self)
{
    char line[512] = "", among_passed[128] = "";
    for (finding each = 0; each < FINDING_COUNT; each++) {
        size_t count = each == FINDING_PASSED ? self->passed : self->findings[each];
        if (each == FINDING_SLOWER || each == FINDING_ACCEPTED || each == FINDING_UNSURE ||
            each == FINDING_FASTER)
            append_count(among_passed, sizeof among_passed, each, count);
        else
            append_count(line, sizeof line, each, count);
        if (each == FINDING_PASSED && *among_passed)
            text_append(line, sizeof line, " (%s)", among_passed);
    }
    const char *warning = tally_ran_nothing(self)   ? "Nothing ran"
                          : tally_is_not_done(self) ? "Not done"
                                                    : "";
    return alloc_format("%s%s%s", warning, *warning && *line ? ": " : "", line);
}

void tally_free(tally *self)
{
    for (size_t i = 0; i < self->labels.count; i++)
        free(self->backends[i].label);
    free(self->backends);
    hash_map_free(&self->labels);
}
