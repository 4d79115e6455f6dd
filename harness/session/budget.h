/* What one backend may cost a run before its remaining cases are skipped, so that a broken or slow
 * one leaves the others their time. */
#ifndef SESSION_BUDGET_H
#define SESSION_BUDGET_H

#include "base/text.h"

/* 0 is no limit. */
typedef struct {
    int64_t failures;
    double seconds;
} budget;

typedef struct {
    int64_t failures;
    bool hung;
} spending;

/* Why a backend that has spent this much runs no more, or "". */
short_text budget_refusal(const budget *self, const spending *spent, double seconds);

#endif
