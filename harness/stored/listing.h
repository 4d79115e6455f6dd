/* Stored rows on the terminal. */
#ifndef STORED_LISTING_H
#define STORED_LISTING_H

#include "stored/results.h"

/* The rows that failed or have a verdict other than `same`, or with `verbose` all that ran, the
 * worst first. Then the notes, and the counts in the colour of `code`. */
void listing_print(const results *all, bool verbose, exit_code code);

#endif
