/* What each backend's rows came to, the run's last lines, and its exit code. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include "report/failures.h"
#include "report/verdicts.h"

typedef struct {
    int64_t statuses[STATUS_COUNT];   /* without the known failures */
    char *first_causes[STATUS_COUNT]; /* why it was unsupported or unavailable */
    failure_list failures;
    verdict_record verdicts;
    int64_t known_failures;
    string_list fixed; /* cases that are listed as known failures, but pass */
    bool takes_other_shards;
    size_t files_reported[2]; /* for its next row */
} backend_record;

void backend_record_add(backend_record *record, const char *case_name, const row *line);
/* It refused every case. */
bool backend_record_took_none(const backend_record *record);
void backend_record_free(backend_record *record);

/* One record for each backend. `sofar` is joined into the code that it returns. */
exit_code summary_print(const backend_record *records, const backend_list *backends,
                        exit_code sofar);

#endif
