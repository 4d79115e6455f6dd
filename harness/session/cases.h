/* The cases that a command is given. Both print their own errors. */
#ifndef SESSION_CASES_H
#define SESSION_CASES_H

#include "session/invocation.h"

/* Every config and --case, checked in full, then filtered. */
exit_code load_all_shards(const invocation *given, case_list *cases);
/* Those of them that --shard takes. */
exit_code load_cases(const invocation *given, case_list *cases);

#endif
