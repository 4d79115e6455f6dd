/* The commands. Each prints its own errors and returns the exit code. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/options.h"

exit_code command_plan(const options *given);
exit_code command_backends(const options *given);
/* Both `verify` and `run`. */
exit_code command_verify(const options *given);
exit_code command_fuzz(const options *given);
exit_code command_export(const options *given);
exit_code command_check(const options *given);
exit_code command_keep(const options *given);
exit_code command_compare(const options *given);
exit_code command_merge(const options *given);
exit_code command_report(const options *given);
exit_code command_import(const options *given);

/* Every config and --case, checked in full, then filtered. */
exit_code load_all_shards(const options *given, case_list *cases);
/* Those of them that --shard takes. */
exit_code load_cases(const options *given, case_list *cases);

/* Leaves the shard's own cases in `cases`, and returns the others. */
case_list shard_split(shard_choice shard, case_list *cases);

#endif
