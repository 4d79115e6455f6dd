#include "round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"onednn", "cudnn", "torch-error", "cutlass", "akg"};
    short_text path = path_holding(data, size);
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        import_and_print(path.text, formats[i]);
    return 0;
}
