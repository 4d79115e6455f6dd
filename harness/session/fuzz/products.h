/* Operands that are products of a shape's sizes, such as P*Q, C*R*S or a count of bytes. To reach a
 * given value, several sizes may have to change at once. */
#ifndef SESSION_FUZZ_PRODUCTS_H
#define SESSION_FUZZ_PRODUCTS_H

#include "base/numbers.h"
#include "session/fuzz/parameters.h"

/* A factor is a parameter up to S, or one of these. */
enum { OUTPUT_D = S + 1, OUTPUT_H, OUTPUT_W, FACTOR_COUNT };

/* The parameter that changes it. */
parameter factor_parameter(int factor);
int64_t factor_value(const conv_problem *shape, int factor);

/* `factors` has a bit for each factor of an operand that is `now` at `from`. This shares `wanted`
 * out among them at random, or the next value that they can give. */
bool product_solve(random_stream *random, const conv_problem *from, unsigned factors, int64_t now,
                   int64_t wanted, conv_problem *solved);

#endif
