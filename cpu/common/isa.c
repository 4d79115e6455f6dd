#include "common/isa.h"

#include "common/options.h"

#include <string.h>

static const char *const settings[] = {"isa=portable", "isa=avx2", "isa=avx512",
                                       "isa=avx512-shapes"};

static bool processor_has(isa set)
{
    bool avx2 = false, avx512 = false;
#ifdef __x86_64__
    /* Every processor with these two has F16C as well. */
    avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    avx512 = avx2 && __builtin_cpu_supports("avx512f");
#endif
    return set == ISA_AVX2 ? avx2 : set == ISA_AVX512 ? avx512 : true;
}

bool isa_choose(const char *options, isa *chosen, convrig_plan *plan)
{
    *chosen = processor_has(ISA_AVX512) ? ISA_AVX512
              : processor_has(ISA_AVX2) ? ISA_AVX2
                                        : ISA_PORTABLE;
    for (isa set = ISA_PORTABLE; set <= ISA_AVX512_SHAPES; set++)
        if (option_is_set(options, settings[set]))
            *chosen = set;
    if (processor_has(*chosen))
        return true;
    plan_note(plan, CONVRIG_UNAVAILABLE, "this processor lacks %s", isa_name(*chosen));
    return false;
}

const char *isa_name(isa set)
{
    return settings[set] + strlen("isa=");
}
