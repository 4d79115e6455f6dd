/* Splits the cases among shards. It follows from the cases alone, so every node finds the same
 * split without talking to the others. A case goes whole to one shard, so that its ratios come from
 * one machine: from the costliest down, by FLOPs and bytes, each to the shard that has least. */
#ifndef SESSION_SHARD_H
#define SESSION_SHARD_H

#include "model/cases.h"

typedef struct {
    int64_t index, count; /* both 0 without --shard */
} shard_choice;

/* Leaves the shard's own cases in `cases`, and returns the others. */
case_list shard_split(shard_choice shard, case_list *cases);

#endif
