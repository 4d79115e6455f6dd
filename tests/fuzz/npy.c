/* The .npy header, and the copy of the data that it describes into a tensor of each type. */
#include "target.h"

#include "base/numbers.h"
#include "runner/exchange/array_file.h"
#include "runner/exchange/npy.h"

/* The tensor that the file claims to hold, so that reading gets past the check of its shape. */
static tensor tensor_like(const npy_header *header, int64_t elements, uint64_t type)
{
    tensor made = {.type = type, .dims = {1, 1, 1, elements}, .padded = {1, 1}};
    for (int i = 0; i < header->rank && made.rank < (int)COUNT_OF(made.shape); i++)
        if (header->shape[i] != 1)
            made.shape[made.rank++] = header->shape[i];
    made.data = alloc_zeroed(tensor_bytes(&made), 1);
    return made;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    npy_header header;
    error err = {0};
    if (!npy_parse(data, size, &header, &err)) {
        require(*err.message, "a refusal has a cause");
        return 0;
    }
    int64_t elements;
    require(checked_product(header.shape, header.rank, &elements) &&
                header.data_offset + (size_t)(elements * header.item_bytes) == size,
            "the data fills the file");
    short_text path = path_holding(data, size);
    for (const named_value *type = dtype_names; type->name; type++) {
        tensor target = tensor_like(&header, elements, type->value);
        require(array_read(path.text, &target, &err) || *err.message, "a refusal has a cause");
        free(target.data);
    }
    return 0;
}
