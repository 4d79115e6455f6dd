/* For the tests that run paced.c. */
#ifndef TESTS_SUPPORT_PACED_H
#define TESTS_SUPPORT_PACED_H

#include "shell.h"

/* Starts a command whose workers run on the virtual clock. A sanitizer wants to be loaded first. */
#define PACED                                                                                      \
    "export LD_PRELOAD=$PLUGINS/virtual-clock.so "                                                 \
    "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0; "

/* Also writes c.yaml, with the cases a, b and c at batches 2, 3 and 4. */
static inline void build_paced(const char *library, const char *flags)
{
    write_file("c.yaml",
               "defaults: {input: [-1, 2, 4, 4], filter: [2, 2, 3, 3]}\n"
               "cases: [{name: a, batch: 2}, {name: b, batch: 3}, {name: c, batch: 4}]\n");
    expect_exit(0, "cc -shared -fPIC -I$SOURCE/include $SOURCE/tests/plugins/paced.c -o %s %s",
                library, flags);
}

#endif
