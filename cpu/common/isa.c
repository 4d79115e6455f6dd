#include "common/isa.h"

#include "common/options.h"

#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

static const char *const settings[] = {"isa=portable", "isa=avx2", "isa=avx512", "isa=neon",
                                       "isa=avx512-shapes"};

static bool processor_has(isa set)
{
    bool avx2 = false, avx512 = false, neon = false;
#ifdef __x86_64__
    /* Every processor with these two has F16C as well. */
    avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
#elif defined(__aarch64__)
    neon = true;
#endif
    return set == ISA_AVX2 ? avx2 : set == ISA_AVX512 ? avx512 : set == ISA_NEON ? neon : true;
}

bool isa_choose(const char *options, isa *chosen, convrig_plan *plan)
{
    *chosen = processor_has(ISA_AVX512) ? ISA_AVX512
              : processor_has(ISA_AVX2) ? ISA_AVX2
              : processor_has(ISA_NEON) ? ISA_NEON
                                        : ISA_PORTABLE;
    for (isa set = ISA_PORTABLE; set <= ISA_AVX512_SHAPES; set++)
        if (option_is_set(options, settings[set]))
            *chosen = set;
    if (processor_has(*chosen))
        return true;
    plan_note(plan, CONVRIG_UNAVAILABLE, "this processor lacks %s", isa_name(*chosen));
    return false;
}

uint64_t isa_dot_products(const char *options, isa set)
{
    bool wanted = option_is_set(options, "dot=on") ||
                  !(option_is_set(options, "dot=off") || option_is_set(options, settings[set]));
    bool vnni = set == ISA_AVX512_SHAPES, bf16 = vnni;
#ifdef __x86_64__
    unsigned features = 0, unused;
    __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
    vnni |= set == ISA_AVX512 ? __builtin_cpu_supports("avx512vnni") != 0
                              : set == ISA_AVX2 && features & bit_AVXVNNI;
    bf16 |= set == ISA_AVX512 && features & bit_AVX512BF16;
#elif defined(__aarch64__)
    vnni |= set == ISA_NEON && getauxval(AT_HWCAP2) & HWCAP2_I8MM;
#endif
    return (wanted && vnni ? CONVRIG_S8 | CONVRIG_U8 : 0) | (wanted && bf16 ? CONVRIG_BF16 : 0);
}

const char *isa_name(isa set)
{
    return settings[set] + strlen("isa=");
}
