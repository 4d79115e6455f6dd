/* What the rows show of a job that could not be done, as `run` judges it for exit code 4. */
#ifndef STORED_UNDONE_H
#define STORED_UNDONE_H

#include "stored/results.h"

/* Adds a sentence for each backend that is unavailable, took no case, or lacked its baseline.
 * Returns whether that, a row that was not judged, or `undone` leaves the job undone. */
bool results_are_undone(const results *all, string_list *causes);

#endif
