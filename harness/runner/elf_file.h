/* The two things that convrig does to a shared library's file. */
#ifndef RUNNER_ELF_FILE_H
#define RUNNER_ELF_FILE_H

#include "base/error.h"

#include <stdint.h>

/* Of the code and data that get loaded. Debug information, the build id and what elf_detach edits
 * are left out. */
bool elf_code_hash(const char *path, uint64_t *hash, error *err);

/* Edits a copy so that LD_LIBRARY_PATH decides where its libraries come from: neither an RPATH nor
 * a library that was linked by its path may lead back to where it was built. */
bool elf_detach(const char *path, error *err);

#endif
