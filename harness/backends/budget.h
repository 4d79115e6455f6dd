/* What one backend may cost a run before its remaining cases are skipped, so that a broken or slow
 * one leaves the others their time. There is no limit unless the environment sets one. */
#ifndef BACKENDS_BUDGET_H
#define BACKENDS_BUDGET_H

#include "base/error.h"
#include "base/text.h"

/* 0 is no limit. */
typedef struct {
    int64_t failures, seconds;
} budget;

typedef struct {
    int64_t failures;
    bool hung;
    double seconds; /* that the program has waited for its workers */
} spending;

/* From CONVRIG_MAX_FAILURES and CONVRIG_MAX_SECONDS. */
bool budget_read(budget *self, error *err);

/* Why a backend that has spent this much runs no more, or "". */
short_text budget_refusal(const budget *self, const spending *spent);

#endif
