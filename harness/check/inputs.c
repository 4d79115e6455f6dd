#include "check/inputs.h"

#include "base/numbers.h"
#include "tensor/poison.h"

static size_t skew_of(const tensor *t, const trial *next)
{
    return next->misaligned ? convrig_type_size(t->type) : 0;
}

bool place_tensor(shared_memory *memory, tensor *t, const trial *next, error *err)
{
    size_t bytes = tensor_bytes(t), skew = skew_of(t, next);
    if (!shared_memory_reserve(memory, placed_span(bytes, skew), err))
        return false;
    t->data = memory->pages + placed_offset(bytes, skew, next->where);
    return true;
}

static bool fill_one(input_set *set, const conv_problem *problem, tensor_id id, const trial *next,
                     int threads, error *err)
{
    tensor *t = &set->tensors[id];
    if (!place_tensor(&set->memory[id], t, next, err))
        return false;
    placed_poison_slack(set->memory[id].pages, tensor_bytes(t), skew_of(t, next), next->where,
                        poison_pattern(POISON_SLACK, t->type));
    fill_tensor(&next->data, problem, id, set->seed, t, threads);
    return true;
}

bool inputs_fill(input_set *set, const conv_problem *problem, convrig_layout layout,
                 const trial *next, uint64_t seed, int threads, error *err)
{
    set->seed = seed;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        uint64_t key = problem_reads(problem, id) ? fill_key(&next->data, problem, id, seed) : 0;
        bool is_there = key == set->keys[id] && next->where == set->places[id] &&
                        set->edits[id] <= next->data.edits[id];
        set->keys[id] = 0;
        if (!key)
            continue;
        if (is_there) {
            fill_edit(&next->data, problem, id, seed, &set->tensors[id], set->edits[id]);
        } else {
            set->tensors[id] = tensor_describe(problem, id, layout);
            if (!fill_one(set, problem, id, next, threads, err))
                return false;
        }
        set->keys[id] = key;
        set->edits[id] = next->data.edits[id];
        set->places[id] = next->where;
    }
    return true;
}

uint64_t inputs_version(const input_set *set, tensor_id id)
{
    return random_at(set->keys[id], (uint64_t)set->edits[id]);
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
