// Makes a failed `new`, in Google Benchmark, end the command as any failed allocation does.
extern "C" {
#include "base/alloc.h"
}

#include <new>

__attribute__((constructor)) static void install()
{
    std::set_new_handler([] { alloc_checked(nullptr); });
}
