/* Stands in for cuda/ptx/ptx.cuh, which says what each function does. */
#ifndef EMU_PTX_CUH
#define EMU_PTX_CUH

#include "common/element.cuh"

#include <cmath>
#include <type_traits>

#pragma GCC visibility push(default)
namespace emu
{
void copy_async(uint32_t to, const void *from, int bytes, bool valid);
void copy_wait(int pending);
void mma(bool is_bf16, float *sums, const uint32_t *a, uint32_t b0, uint32_t b1);
void mma(bool a_is_signed, int32_t *sums, const uint32_t *a, uint32_t b0, uint32_t b1);
} // namespace emu

namespace ptx
{
uint32_t shared_base();
void spin(uint64_t duration_ns);
uint2 load_shared_8(uint32_t address);
void copy_commit();
void load_matrices(uint32_t (&matrices)[4], uint32_t row_address);
} // namespace ptx
#pragma GCC visibility pop

namespace ptx
{

inline void store_16(void *to, uint4 value)
{
    *static_cast<uint4 *>(to) = value;
}

inline void store_8(void *to, uint2 value)
{
    *static_cast<uint2 *>(to) = value;
}

/* These two err by all that they may, and in opposite ways, so that the errors add in a sigmoid. */
inline float power_of_two(float exponent)
{
    float power = exp2f(exponent);
    if (std::isnormal(power))
        return nextafterf(nextafterf(power, INFINITY), INFINITY);
    return power < 1 ? 0 : power;
}

inline float reciprocal(float value)
{
    float result = 1 / value;
    if (std::isnormal(result))
        return nextafterf(result, 0);
    return fabsf(result) < 1 ? 0 : result;
}

template <int Bytes>
void copy_async(uint32_t to, const void *from, bool valid)
{
    static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16);
    emu::copy_async(to, from, Bytes, valid);
}

inline void copy_async_past_l1(uint32_t to, const void *from, bool valid)
{
    emu::copy_async(to, from, 16, valid);
}

template <int Pending>
void copy_wait()
{
    emu::copy_wait(Pending);
}

template <typename T>
void mma(float *sums, const uint32_t (&a)[4], uint32_t b0, uint32_t b1)
{
    emu::mma(std::is_same_v<T, bf16>, sums, a, b0, b1);
}

template <typename T>
void mma(int32_t *sums, const uint32_t (&a)[4], uint32_t b0, uint32_t b1)
{
    emu::mma(std::is_signed_v<T>, sums, a, b0, b1);
}

} // namespace ptx

#endif
