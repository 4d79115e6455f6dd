/* Prints how many plans cudnn and cudnn-5d together ask cuDNN for, and how many of those compile.
 *
 * usage: count-plans MOST-PLANS CASES...
 * where MOST-PLANS is 0 for all, and CASES are as `convrig plan` takes them. CONVRIG_CUDNN names
 * the deviceless cuDNN. */
#include "cli/options.h"
#include "cudnn/nhwc.h"
#include "cudnn/plans.h"
#include "gpu/emu/cudnn_counts.h"
#include "model/abi.h"
#include "session/cases.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

static const char *plan(const convrig_problem *problem, size_t most)
{
    plan_list list = {0};
    const char *failure = plans_find(&list, problem, (plan_policy){.max_plans = most});
    const char *freed = plans_free(&list);
    return failure ? failure : freed;
}

/* As cudnn-5d hands it to cuDNN. */
static convrig_problem with_pad_lanes(convrig_problem problem)
{
    int64_t multiple = problem.groups > 1 ? 1 : problem.c <= 4 ? 4 : 8;
    problem.c = (problem.c + multiple - 1) / multiple * multiple;
    return problem;
}

int main(int argc, char **argv)
{
    invocation given = {.command_name = "plan", .command = PLAN};
    case_list cases = {0};
    error err;
    int64_t most;
    const char *library = getenv("CONVRIG_CUDNN");
    if (argc < 3 || !library || !text_to_integer(argv[1], &most) ||
        !options_parse(&given, argc - 2, argv + 2, &err) || load_cases(&given, &cases))
        return 2;
    const char *failure = cudnn_start();
    for (size_t i = 0; !failure && i < 2 * cases.count; i++) {
        convrig_problem problem = abi_problem(&cases.items[i / 2].problem);
        if (problem.needs & ~CUDNN_BACKEND_TAKES)
            continue;
        problem = i % 2 ? with_pad_lanes(problem) : problem;
        failure = plan(&problem, most ? (size_t)most : SIZE_MAX);
    }
    if (failure) {
        fprintf(stderr, "count-plans: %s\n", failure);
        return 1;
    }
    const cudnn_counts *(*counts)(void) = dlsym(dlopen(library, RTLD_NOW), "emu_cudnn_counts");
    printf("%" PRId64 " %" PRId64 "\n", counts()->plans, counts()->compiled);
    return 0;
}
