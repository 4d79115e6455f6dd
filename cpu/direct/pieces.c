#include "direct/pieces.h"

panel first_panel(const direct_plan *plan, range filters)
{
    const convrig_problem *problem = &plan->problem;
    int64_t lanes = plan->kernels->lanes, left = ceil_div(length(filters), lanes);
    int64_t group_filters = problem->k / problem->groups, group = filters.begin / group_filters;
    /* A vector that spans several groups must read all their channels. It gets a panel of its own,
     * so that no other vector does that extra work. */
    if (group + 1 < problem->groups)
        left = min(left, max(((group + 1) * group_filters - filters.begin) / lanes, 1));
    /* Two panels of medium width are faster than a wide one and a single vector. */
    bool halve = left == plan->panel_vectors + 1 && left > 3 && !plan->stream;
    int64_t vectors = halve ? (left + 1) / 2 : min(left, plan->panel_vectors);
    filters.end = min(filters.end, filters.begin + vectors * lanes);
    int64_t channels = problem->c / problem->groups;
    int64_t values = plan->micro->term_values;
    return (panel){filters,
                   (int)vectors,
                   vectors * lanes,
                   {group * channels / values,
                    ceil_div(ceil_div(filters.end, group_filters) * channels, values)}};
}

static slice slice_from(const direct_plan *plan, range channels, filter_tap first, int64_t term)
{
    int64_t block = plan->micro->block_terms;
    int64_t end = channels.begin % block ? round_up(channels.begin, block)
                                         : channels.begin + plan->slice_channels;
    slice made = {.channels = {channels.begin, min(end, channels.end)},
                  .depths = {first.t, min(first.t + 1, plan->problem.t)},
                  .rows = {first.r, min(first.r + plan->slice_rows, plan->problem.r)},
                  .columns = {first.s, min(first.s + plan->slice_columns, plan->problem.s)}};
    int64_t taps = length(made.depths) * length(made.rows) * length(made.columns);
    made.terms = (range){term, term + length(made.channels) * taps};
    return made;
}

slice first_slice(const direct_plan *plan, range channels)
{
    return slice_from(plan, channels, (filter_tap){0}, 0);
}

/* The depth changes last, since the pixels must be sorted again whenever the window moves. */
slice next_slice(const direct_plan *plan, range channels, const slice *before)
{
    int64_t term = before->terms.end, t = before->depths.begin;
    if (before->columns.end < plan->problem.s)
        return slice_from(plan, before->channels,
                          (filter_tap){t, before->rows.begin, before->columns.end}, term);
    if (before->rows.end < plan->problem.r)
        return slice_from(plan, before->channels, (filter_tap){t, before->rows.end, 0}, term);
    if (before->channels.end < channels.end)
        return slice_from(plan, (range){before->channels.end, channels.end}, (filter_tap){t, 0, 0},
                          term);
    return slice_from(plan, channels, (filter_tap){before->depths.end, 0, 0}, term);
}
