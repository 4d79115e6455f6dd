#include "session/commands/commands.h"

#include "render/terminal.h"
#include "session/fuzz/generate.h"
#include "session/fuzz/shrink_failures.h"
#include "session/pipeline.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_CASES = 1000 };

/* Cases that no backend takes would test nothing. */
static uint64_t bits_to_draw_from(const session *work)
{
    const config_overrides *asked = &work->given->overrides;
    uint64_t taken = 0;
    for (size_t i = 0; i < work->backends.count; i++)
        taken |= work->backends.items[i].runner->takes;
    uint64_t dtypes = asked->dtypes ? asked->dtypes : taken & ALL_DTYPES;
    uint64_t directions = asked->directions ? asked->directions : taken & ALL_DIRECTIONS;
    return (taken & ~(ALL_DTYPES | ALL_DIRECTIONS)) | (dtypes ? dtypes : ALL_DTYPES) |
           (directions ? directions : CONVRIG_FORWARD);
}

static exit_code fuzz_all(session *work)
{
    const invocation *given = work->given;
    double cases = given->fuzz_cases     ? (double)given->fuzz_cases
                   : given->fuzz_seconds ? INFINITY
                                         : DEFAULT_CASES;
    double seconds = given->fuzz_seconds ? given->fuzz_seconds : INFINITY, start = clock_seconds();
    uint64_t allowed = bits_to_draw_from(work);
    bool go_on = true;
    double fraction = 0;
    for (int64_t index = 0; go_on && fraction < 1 && work->backends.count; index++) {
        short_text name = text_short("fuzz-%" PRId64, index);
        conv_case item = {"fuzz", name.text, fuzz_problem((uint64_t)given->seed, index, allowed),
                          1};
        progress_show(fraction, name.text);
        go_on = pipeline_run_case(work, &item);
        fraction = fmax((double)(index + 1) / cases, (clock_seconds() - start) / seconds);
    }
    session_shrink_failures(work);
    return session_finish(work, go_on);
}

exit_code command_fuzz(const invocation *given)
{
    conv_case widest = {
        "fuzz", "fuzz-99999", {CONVRIG_BACKWARD_WEIGHTS, CONVRIG_BF16, CONVRIG_F32}, 1};
    session work;
    exit_code code = session_start(&work, given);
    code = code ? code : session_choose_backends(&work);
    code = code ? code : session_choose_reference(&work);
    code = code ? code : session_open_report(&work, &(case_list){&widest, 1});
    code = code ? code : fuzz_all(&work);
    session_free(&work);
    return code;
}
