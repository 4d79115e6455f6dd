/* Finds what a backend's failures need, for the line "every failing case has ...". */
#ifndef SESSION_TRAITS_NAME_TRAITS_H
#define SESSION_TRAITS_NAME_TRAITS_H

#include "check/verify.h"
#include "render/failures.h"
#include "session/invocation.h"

/* Sets `failures->traits`. */
void name_traits(const invocation *given, verifier *verifying, runner *kernel,
                 failure_list *failures);

#endif
