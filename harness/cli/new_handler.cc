#include "cli/new_handler.h"

extern "C" {
#include "base/alloc.h"
}

#include <new>

void new_handler_install(void)
{
    std::set_new_handler([] { alloc_checked(nullptr); });
}
