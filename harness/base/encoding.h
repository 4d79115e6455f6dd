/* A user's file as text. */
#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include "base/error.h"

/* Takes UTF-8, and the UTF-16 or UTF-32 that a byte-order mark announces. Returns UTF-8 without the
 * mark, ending in its only NUL: the caller's to free. A code page such as Windows-1252 cannot be
 * told from its neighbours, so it is refused, as binary files are; the error starts with `name`.
 *
 * Bytes that end within a character are an error too, unless `cut_off` is there to say so. */
char *encoding_to_utf8(const char *name, const char *bytes, size_t length, bool *cut_off,
                       error *err);

#endif
