/* Prints every size, offset and constant of ABI 1, as the headers on the include path have them. */
#include <convrig/backend.h>
#include <convrig/layout.h>

#include <stdio.h>

#define VALUE(name) printf("%s: %llu\n", #name, (unsigned long long)(name))
#define FIELD(type, name)                                                                          \
    printf("%s.%s: %zu bytes at %zu\n", #type, #name, sizeof((type *)0)->name, offsetof(type, name))

int main(void)
{
    VALUE(CONVRIG_ABI_VERSION);
    VALUE(CONVRIG_F32);
    VALUE(CONVRIG_F16);
    VALUE(CONVRIG_BF16);
    VALUE(CONVRIG_FORWARD);
    VALUE(CONVRIG_BACKWARD_DATA);
    VALUE(CONVRIG_BACKWARD_WEIGHTS);
    VALUE(CONVRIG_BIAS);
    VALUE(CONVRIG_RELU);
    VALUE(CONVRIG_GROUPS);
    VALUE(CONVRIG_F32_OUTPUT);
    VALUE(CONVRIG_MATH_TF32);
    VALUE(CONVRIG_MATH_LATE_BIAS);
    VALUE(CONVRIG_MATH_NARROW_SUM);
    VALUE(CONVRIG_MATH_TRANSFORM);
    VALUE(CONVRIG_MATH_UNORDERED);
    VALUE(CONVRIG_NC1HWC0);
    VALUE(CONVRIG_NCHW);
    VALUE(CONVRIG_NHWC);
    VALUE(CONVRIG_HOST);
    VALUE(CONVRIG_CUDA);
    VALUE(CONVRIG_OK);
    VALUE(CONVRIG_UNSUPPORTED);
    VALUE(CONVRIG_UNAVAILABLE);
    VALUE(CONVRIG_ERROR);
    VALUE(CONVRIG_C0);

    VALUE(sizeof(convrig_problem));
    FIELD(convrig_problem, needs);
    FIELD(convrig_problem, n);
    FIELD(convrig_problem, c);
    FIELD(convrig_problem, h);
    FIELD(convrig_problem, w);
    FIELD(convrig_problem, k);
    FIELD(convrig_problem, r);
    FIELD(convrig_problem, s);
    FIELD(convrig_problem, p);
    FIELD(convrig_problem, q);
    FIELD(convrig_problem, groups);
    FIELD(convrig_problem, stride_h);
    FIELD(convrig_problem, stride_w);
    FIELD(convrig_problem, dilation_h);
    FIELD(convrig_problem, dilation_w);
    FIELD(convrig_problem, pad_top);
    FIELD(convrig_problem, pad_bottom);
    FIELD(convrig_problem, pad_left);
    FIELD(convrig_problem, pad_right);

    VALUE(sizeof(convrig_call));
    FIELD(convrig_call, problem);
    FIELD(convrig_call, options);
    FIELD(convrig_call, user);
    FIELD(convrig_call, threads);
    FIELD(convrig_call, stream);
    FIELD(convrig_call, x);
    FIELD(convrig_call, w);
    FIELD(convrig_call, bias);
    FIELD(convrig_call, y);
    FIELD(convrig_call, workspace);

    VALUE(sizeof(convrig_plan));
    FIELD(convrig_plan, state);
    FIELD(convrig_plan, workspace_bytes);
    FIELD(convrig_plan, math);
    FIELD(convrig_plan, note);

    VALUE(sizeof(convrig_backend));
    FIELD(convrig_backend, abi_version);
    FIELD(convrig_backend, name);
    FIELD(convrig_backend, takes);
    FIELD(convrig_backend, layout);
    FIELD(convrig_backend, memory);
    FIELD(convrig_backend, prepare);
    FIELD(convrig_backend, pack_weights);
    FIELD(convrig_backend, run);
    FIELD(convrig_backend, release);
    FIELD(convrig_backend, user);
    return 0;
}
