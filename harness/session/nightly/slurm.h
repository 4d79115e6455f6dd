/* The steps of a night as Slurm jobs. The installed slurm.sh submits them, and these wait for it.
 * Both print their own errors, and cancel the jobs if the program is interrupted. */
#ifndef SESSION_NIGHTLY_SLURM_H
#define SESSION_NIGHTLY_SLURM_H

#include "session/invocation.h"
#include "session/nightly/folder.h"

/* On a node, since the machine that submits may have no GPU. `logs` is a new folder. */
exit_code slurm_keep(const invocation *night, const nightly_folder *folder, const char *logs,
                     const char *out);

/* The rows end up in merged.csv, in the new folder `shards`. */
exit_code slurm_run(const invocation *night, const nightly_folder *folder, const char *shards,
                    const char *baseline);

#endif
