#include "round_trip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    import_and_print(path_holding(data, size).text, "miopen");
    return 0;
}
