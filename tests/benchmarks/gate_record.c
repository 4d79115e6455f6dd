/* Linked into a copy of the program, this appends each set of rounds to the file $GATE_SETS, for
 * gate_replay.c: its number in the row, the seconds that it took, and its pairs of times. The gate
 * is asked for no verdict, so every row gets the whole --budget. */
#include "base/text.h"
#include "timing/gate.h"

#include <stdio.h>
#include <stdlib.h>

static char pairs[4096];

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names

void __wrap_gate_add_set(gate_evidence *evidence, const double *today, const double *baseline,
                         int rounds);
bool __wrap_gate_decide(const baseline_settings *settings, const gate_evidence *evidence,
                        double seconds_spent, baseline_result *result);

void __wrap_gate_add_set(gate_evidence *evidence, const double *today, const double *baseline,
                         int rounds)
{
    *pairs = '\0';
    for (int i = 0; i < rounds; i++)
        text_append(pairs, sizeof pairs, " %.6g %.6g", today[i], baseline[i]);
    evidence->sets++;
    evidence->rounds += rounds;
}

bool __wrap_gate_decide(const baseline_settings *settings, const gate_evidence *evidence,
                        double seconds_spent, baseline_result *result)
{
    static double seconds_before;
    const char *path = getenv("GATE_SETS");
    FILE *out = path ? fopen(path, "a") : NULL;
    if (!out)
        abort();
    fprintf(out, "%d %.4f%s\n", evidence->sets,
            seconds_spent - (evidence->sets > 1 ? seconds_before : 0), pairs);
    fclose(out);
    seconds_before = seconds_spent;
    *result = (baseline_result){VERDICT_UNSURE, evidence->rounds, 0, 1, 1, 1};
    return seconds_spent >= settings->budget;
}

// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
