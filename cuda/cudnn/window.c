#include "cudnn/window.h"

/* cuDNN takes no negative padding, and some of its engines want the same at both ends. It rounds
 * the count of windows down, so up to a stride less one may be added after the last. */
static void mirror_axis(conv_window *window, int axis, int64_t output_padding)
{
    int64_t least = window->after[axis] - output_padding;
    int64_t most = least + window->strides[axis] - 1, even = window->before[axis];
    int64_t after = even < least ? least : even > most ? most : even;
    window->after[axis] = after < 0 ? 0 : after;
    if (after < 0) {
        window->y_extent[axis] += after;
        window->crops_y = true;
        window->is_empty |= window->y_extent[axis] < 1;
    }
}

conv_window window_of(const convrig_problem *problem)
{
    conv_window window = {
        .axes = problem->needs & CONVRIG_3D ? 3 : 2,
        .before = {problem->pad_front, problem->pad_top, problem->pad_left},
        .after = {problem->pad_back, problem->pad_bottom, problem->pad_right},
        .strides = {problem->stride_d, problem->stride_h, problem->stride_w},
        .dilations = {problem->dilation_d, problem->dilation_h, problem->dilation_w},
        .y_extent = {problem->o, problem->p, problem->q},
    };
    if (problem->needs & CONVRIG_TRANSPOSED) {
        mirror_axis(&window, 0, problem->output_padding_d);
        mirror_axis(&window, 1, problem->output_padding_h);
        mirror_axis(&window, 2, problem->output_padding_w);
    }
    return window;
}
