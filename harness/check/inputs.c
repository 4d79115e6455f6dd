#include "check/inputs.h"

#include "tensor/poison.h"

bool place_tensor(shared_memory *memory, tensor *t, placement where, error *err)
{
    if (!shared_memory_reserve(memory, placed_span(tensor_bytes(t)), err))
        return false;
    t->data = memory->pages + placed_offset(tensor_bytes(t), where);
    return true;
}

bool inputs_fill(input_set *set, const conv_problem *problem, convrig_layout layout,
                 const trial *next, uint64_t seed, int threads, error *err)
{
    set->seed = seed;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        uint64_t key = problem_reads(problem, id) ? fill_key(&next->data, problem, id, seed) : 0;
        if (key == set->keys[id] && next->where == set->places[id])
            continue;
        set->keys[id] = 0;
        if (!key)
            continue;
        tensor *t = &set->tensors[id];
        *t = tensor_describe(problem, id, layout);
        if (!place_tensor(&set->memory[id], t, next->where, err))
            return false;
        placed_poison_slack(set->memory[id].pages, tensor_bytes(t), next->where,
                            poison_pattern(POISON_SLACK, t->type));
        fill_tensor(&next->data, problem, id, seed, t, threads);
        set->keys[id] = key;
        set->places[id] = next->where;
    }
    return true;
}

void inputs_trim(input_set *set)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        shared_memory_trim(&set->memory[id]);
        set->keys[id] = 0;
    }
}

void inputs_free(input_set *set)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        shared_memory_free(&set->memory[id]);
    *set = (input_set){0};
}
