/* NaNs for memory that a kernel must not read. Each kind has its own payload, which arithmetic
 * carries along, so a NaN in the output tells where it came from.
 *
 * Those for the output and the slack are signalling: `+=` then changes their bits. */
#ifndef TENSOR_POISON_H
#define TENSOR_POISON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { POISON_NONE, POISON_OUTPUT, POISON_SLACK, POISON_WORKSPACE } poison_kind;

/* Four bytes, to be repeated. The workspace's is a NaN in every type. */
uint32_t poison_pattern(poison_kind kind, uint64_t type);

/* A ReLU may turn a NaN into a zero that is right. This is large and positive in every type. */
#define POSITIVE_POISON UINT32_C(0x7b537b53)

/* No integer is a NaN. So an integer output starts as this in one placement, and as its
 * poison_pattern in the other, and an unwritten element cannot be right in both. */
#define OTHER_INTEGER_POISON UINT32_C(0xa6a6a6a6)

bool is_value_of_pattern(double value, uint32_t pattern, uint64_t type);

/* `phase` is how far `memory` lies past a multiple of four bytes. */
void poison_fill(void *memory, size_t bytes, uint32_t pattern, size_t phase);

/* The offset of the first byte that differs, or `bytes`. */
size_t poison_find_change(const void *memory, size_t bytes, uint32_t pattern, size_t phase);

/* The poison whose payload a value carries, and whether it is still signalling. */
poison_kind poison_in(float value, bool *untouched);

#endif
