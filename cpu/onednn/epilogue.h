/* Puts the epilogue and the zero points in oneDNN's attributes. oneDNN computes
 *
 *     post-ops(weights' scale * sum + bias) + the output's zero point
 *
 * and has that scale for integers only. So their bias is scaled beforehand, and other types are
 * scaled by a post-op, which their bias then follows. */
#ifndef CPU_ONEDNN_EPILOGUE_H
#define CPU_ONEDNN_EPILOGUE_H

#include <convrig/backend.h>

#include <oneapi/dnnl/dnnl.h>

#include <stdbool.h>

typedef enum { BIAS, SCALE, RESIDUAL, INPUT_ZERO, OUTPUT_ZERO, EPILOGUE_OPERANDS } epilogue_operand;

static inline bool has_integers(uint64_t needs)
{
    return needs & (CONVRIG_S8 | CONVRIG_U8);
}

static inline bool has_scaled_bias(uint64_t needs)
{
    return has_integers(needs) && needs & CONVRIG_BIAS && needs & CONVRIG_SCALE;
}

/* What the primitive calls the operand, or 0 if the problem has none. */
int epilogue_role(const convrig_problem *problem, epilogue_operand operand);

/* The residual is in channels_last(). */
dnnl_status_t describe_epilogue_operand(const convrig_problem *problem, epilogue_operand operand,
                                        dnnl_memory_desc_t *layout);

dnnl_status_t describe_epilogue(const convrig_problem *problem, dnnl_primitive_attr_t attributes);

#endif
