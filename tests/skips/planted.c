/* A cmocka program with a case for each argument: pass, fail, bare, exit, or a reason to skip. */
#include "shell.h"

#include <stdlib.h>
#include <string.h>

static void obey(void **state)
{
    const char *order = *state;
    if (strcmp(order, "fail") == 0)
        fail();
    else if (strcmp(order, "bare") == 0)
        skip();
    else if (strcmp(order, "exit") == 0)
        exit(77);
    else if (strcmp(order, "pass") != 0)
        skip_because(order);
}

int main(int count, char **arguments)
{
    struct CMUnitTest tests[count - 1];
    for (int i = 1; i < count; i++)
        tests[i - 1] = (struct CMUnitTest)cmocka_unit_test_prestate(obey, arguments[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
