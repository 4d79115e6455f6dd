/* The edge suite fails every wrong kernel of the zoo with the right explanation, and passes every
 * right one. The arguments are `wrong` or `right`, and then which of how many shards to take. */
#include "shell.h"
#include "zoo/zoo.h"

#include <stdlib.h>

/* The whole zoo, so that a kernel cannot drop out of it unnoticed. */
enum { WRONG_KERNELS = 93, RIGHT_KERNELS = 20 };

static const char VERIFY[] = "convrig verify edge --threads 2 --plugin $PLUGINS/zoo.so --backend";
static const specimen *current;

static void is_caught_and_explained(void **state)
{
    const char *output =
        expect_exit(1, "%s %s --filter '%s'", VERIFY, current->name, current->cases);
    expect_text(output, current->explanation);
}

static void passes(void **state)
{
    const char *cases = current->cases ? current->cases : "*";
    expect_text(expect_exit(0, "%s %s --filter '%s'", VERIFY, current->name, cases),
                " passed, 0 failed");
}

int main(int count, char **arguments)
{
    if (count != 4)
        return EXIT_FAILURE;
    bool wrong = strcmp(arguments[1], "wrong") == 0;
    long shard = strtol(arguments[2], NULL, 10), shards = strtol(arguments[3], NULL, 10), seen = 0;
    int failed = 0;
    for (size_t i = 0; (current = specimen_at(i)); i++) {
        if (wrong != (current->explanation != NULL) || seen++ % shards != shard)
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
