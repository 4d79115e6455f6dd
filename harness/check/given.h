/* Judges the output in a loaded folder against the reference of the tensors beside it. */
#ifndef CHECK_GIVEN_H
#define CHECK_GIVEN_H

#include "check/verify.h"
#include "runner/exchange/folder.h"

outcome check_folder(verifier *judge, const exchange_folder *loaded, uint32_t math);

/* How far neighbouring products share a sign, from 0 (as with random signs) to 1. */
double sign_coherence(const convrig_problem *problem, const tensor tensors[TENSOR_COUNT]);

#endif
