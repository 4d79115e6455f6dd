/* Conversion of every 16-bit word, and rounding at and around every tie between two of them. */
#include "unit.h"

typedef struct {
    uint64_t type;
    int mantissa_bits, bias;
    uint16_t infinity;
} format;

static format f16 = {CONVRIG_F16, 10, 15, 0x7c00}, bf16 = {CONVRIG_BF16, 7, 127, 0x7f80};

/* By the definition, with no bit tricks. Infinity's word gives the next power of two. */
static double magnitude_of(const format *of, int word)
{
    int exponent = word >> of->mantissa_bits, mantissa = word % (1 << of->mantissa_bits);
    return exponent
               ? ldexp(mantissa + (1 << of->mantissa_bits), exponent - of->bias - of->mantissa_bits)
               : ldexp(mantissa, 1 - of->bias - of->mantissa_bits);
}

static uint16_t narrow(const format *to, float value)
{
    return to->type == CONVRIG_F16 ? convrig_f32_to_f16(value) : convrig_f32_to_bf16(value);
}

static void every_word_widens_and_comes_back(void **state)
{
    const format *of = *state;
    for (int word = 0; word < 65536; word++) {
        float value =
            (of->type == CONVRIG_F16 ? convrig_f16_to_f32 : convrig_bf16_to_f32)((uint16_t)word);
        int magnitude = word & 0x7fff, quiet = 1 << (of->mantissa_bits - 1);
        assert_int_equal(signbit(value) != 0, word >> 15);
        if (magnitude > of->infinity)
            assert_true(isnan(value));
        else
            assert_true(fabsf(value) ==
                        (magnitude == of->infinity ? INFINITY : magnitude_of(of, magnitude)));
        assert_int_equal(narrow(of, value), magnitude > of->infinity ? word | quiet : word);
    }
}

static void every_tie_goes_to_even_and_its_neighbours_to_nearest(void **state)
{
    const format *to = *state;
    for (int below = 0; below < to->infinity; below++) {
        float tie = (float)((magnitude_of(to, below) + magnitude_of(to, below + 1)) / 2);
        for (int negative = 0; negative < 2; negative++) {
            float sign = negative ? -1 : 1;
            assert_int_equal(narrow(to, sign * tie), negative << 15 | (below + below % 2));
            assert_int_equal(narrow(to, sign * nextafterf(tie, 0)), negative << 15 | below);
            assert_int_equal(narrow(to, sign * nextafterf(tie, INFINITY)),
                             negative << 15 | (below + 1));
        }
    }
}

static void extremes_stay_what_they_are(void **state)
{
    const format *to = *state;
    assert_int_equal(narrow(to, 0x1.fffffep127f), to->infinity);
    assert_int_equal(narrow(to, 0x1p-149f), 0);
    /* A NaN whose payload lies wholly in the bits that are cut must not become infinity. */
    assert_true(narrow(to, convrig_bits_float(0x7f800001)) > to->infinity);
    assert_true((narrow(to, convrig_bits_float(0xffffffff)) & 0x7fff) > to->infinity);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_word_widens_and_comes_back, &f16),
        cmocka_unit_test_prestate(every_word_widens_and_comes_back, &bf16),
        cmocka_unit_test_prestate(every_tie_goes_to_even_and_its_neighbours_to_nearest, &f16),
        cmocka_unit_test_prestate(every_tie_goes_to_even_and_its_neighbours_to_nearest, &bf16),
        cmocka_unit_test_prestate(extremes_stay_what_they_are, &f16),
        cmocka_unit_test_prestate(extremes_stay_what_they_are, &bf16),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
