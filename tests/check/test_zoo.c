/* The edge suite fails every wrong kernel of the zoo with the right explanation, and passes every
 * right one. It fails the logic faults under every activation too. The arguments are `wrong`,
 * `right` or `activated`, and then which of how many shards to take. */
#include "shell.h"
#include "zoo/zoo.h"

#include <stdio.h>
#include <stdlib.h>

/* The whole zoo, so that a kernel cannot drop out of it unnoticed. */
enum { WRONG_KERNELS = 186, RIGHT_KERNELS = 37 };
/* A right kernel takes minutes on the generated cases, so each has a different one of these parts.
 */
enum { PARTS = 100 };

#define ZOO "--threads 2 --plugin $PLUGINS/zoo.so --backend"
static const specimen *current;
static long place;

static void is_caught_and_explained(void **state)
{
    /* It gives the search for traits more time, which a busy machine may need. */
    const char *shrink =
        strstr(current->explanation, "every failing") || strstr(current->explanation, "those rerun")
            ? "--shrink"
            : "";
    const char *output =
        expect_exit(1, "convrig %s edge " ZOO " %s --filter '%s' %s",
                    current->timed ? "run" : "verify", current->name, current->cases, shrink);
    expect_text(output, current->explanation);
}

/* In the process itself, which spares the reruns that explain a failure. */
#define ACTIVATED "ZOO_TAKES_ACTIVATIONS=1 convrig verify edge --in-process --csv r.csv " ZOO " %s "

/* On the first case that shows it under none, in the coarsest type that it takes. */
static void is_caught_under_every_activation(void **state)
{
    const char *type = !current->dtypes || current->dtypes & CONVRIG_BF16 ? "bf16" : "f32";
    expect_exit(1, ACTIVATED "--dtype %s --direction forward --filter '%s' --fail-fast",
                current->name, type, current->cases);
    char name[128];
    snprintf(name, sizeof name, "%s", csv_cell("r.csv", csv_rows("r.csv") - 1, "case"));
    expect_exit(
        1,
        ACTIVATED
        "--dtype %s --direction forward --filter '%s/activation=*' --set 'sweep: {activation: "
        "[relu6, leaky_relu, sigmoid, tanh, silu, gelu, gelu_tanh, hardswish, mish]}'",
        current->name, type, name);
    /* A ReLU before relu6 changes nothing, so there that kernel is right. */
    assert_string_equal(csv_column("r.csv", "status"),
                        strcmp(current->name, "stray-relu") == 0
                            ? "pass fail fail fail fail fail fail fail fail"
                            : "fail fail fail fail fail fail fail fail fail");
}

static int try_under_activations(long shard, long shards)
{
    int failed = 0;
    for (current = logic_specimens; current->name; current++) {
        struct CMUnitTest tests[] = {
            {current->name, is_caught_under_every_activation, enter_scratch, leave_scratch, NULL}};
        /* One that replaces the whole call would apply no activation, and fail for that. */
        if (!current->run && place++ % shards == shard)
            failed += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failed || !place;
}

static void expect_no_failure(const char *command, const char *choice)
{
    expect_text(expect_exit(0, "convrig %s " ZOO " %s %s", command, current->name, choice),
                " passed, 0 failed");
}

static void passes(void **state)
{
    char choice[128];
    snprintf(choice, sizeof choice, "--filter '%s'", current->cases ? current->cases : "*");
    expect_no_failure(
        "verify edge",
        current->cases ? choice : "--exclude 'cover/*' --exclude 'sequence/*' --exclude 'real/*'");
    snprintf(choice, sizeof choice, "--filter 'cover/*' --shard %ld/%d", place, PARTS);
    if (!current->cases)
        expect_no_failure("verify edge", choice);
    /* The spot checks of timed calls have the same bounds, in every direction. */
    if (current->timed || !current->cases)
        expect_no_failure(
            "run edge", "--filter tail/c17 --filter relu/3x3 --filter tiny/one-output --rounds 6");
}

int main(int count, char **arguments)
{
    if (count != 4)
        return EXIT_FAILURE;
    bool wrong = strcmp(arguments[1], "wrong") == 0;
    long shard = strtol(arguments[2], NULL, 10), shards = strtol(arguments[3], NULL, 10), seen = 0;
    if (strcmp(arguments[1], "activated") == 0)
        return try_under_activations(shard, shards);
    int failed = 0;
    for (size_t i = 0; (current = specimen_at(i)); i++) {
        if (wrong != (current->explanation != NULL) || (place = seen++) % shards != shard)
            continue;
        struct CMUnitTest tests[] = {{current->name, wrong ? is_caught_and_explained : passes,
                                      enter_scratch, leave_scratch, NULL}};
        failed += cmocka_run_group_tests(tests, NULL, NULL);
    }
    long expected = wrong ? WRONG_KERNELS : RIGHT_KERNELS;
    if (seen != expected)
        print_error("the zoo has %ld %s kernels, not %ld\n", seen, arguments[1], expected);
    return failed || seen != expected;
}
