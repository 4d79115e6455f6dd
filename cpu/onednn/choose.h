/* Times oneDNN's implementations and picks one, since its first choice is often not its fastest on
 * a given problem. */
#ifndef CPU_ONEDNN_CHOOSE_H
#define CPU_ONEDNN_CHOOSE_H

#include "onednn/tryout.h"

enum { MAX_CANDIDATES = 6 };

typedef struct {
    convolution winner;
    int tried;
    bool is_faulty;               /* it won for that, and not for its speed */
    char overrun[OVERRUN_LENGTH]; /* what it did, or "". After an overrun it must not run again. */
} choice;

/* `only` is the number of the one candidate to take, from 1, or 0 for the fastest. Problems too
 * small or too large to time get the first. Gives dnnl_last_impl_reached if there are fewer. */
dnnl_status_t convolution_choose(choice *made, const convrig_problem *problem,
                                 dnnl_format_tag_t x_layout, dnnl_format_tag_t y_layout, int only);

#endif
