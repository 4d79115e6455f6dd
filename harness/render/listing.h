/* Stored rows on the terminal. */
#ifndef RENDER_LISTING_H
#define RENDER_LISTING_H

#include "results/results.h"

/* The rows that failed or have a verdict other than `same`, or with `verbose` all that ran, the
 * worst first. Then the notes, and the counts. */
void listing_print(const results *all, bool verbose);

#endif
