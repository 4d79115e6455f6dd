/* Times oneDNN's implementations and picks one, since its first choice is often not its fastest on
 * a given problem. */
#ifndef CPU_ONEDNN_CHOOSE_H
#define CPU_ONEDNN_CHOOSE_H

#include "onednn/convolution.h"

/* With `tune` false, and for problems too small or too large to time, it takes the first. `tried`
 * gets the number that were timed. */
dnnl_status_t convolution_choose(convolution *chosen, const convrig_problem *problem,
                                 dnnl_format_tag_t x_layout, dnnl_format_tag_t y_layout, bool tune,
                                 int *tried);

#endif
