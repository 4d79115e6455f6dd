/* The options of benchdnn's convolution drivers, and the problems that their lists multiply to. */
#include "import/benchdnn.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_PATTERN = 128 };
enum { FWD = 1, FWD_BIAS = 2, BWD_DATA = 4, BWD_WEIGHTS = 8, BWD_WEIGHTS_BIAS = 16 };
enum { OFF = 1, ON = 2, RELU = 4 };

/* The types of src, wei and dst are three digits in base 4, each an index here. Digit 0 is any
 * type that convrig lacks. */
static const uint64_t TYPES[] = {0, CONVRIG_F32, CONVRIG_F16, CONVRIG_BF16};
enum { TYPE_TRIPLES = 4 * 4 * 4, ALL_F32 = 1 + 4 + 16 };

/* Options that make another problem, unless their value is empty or the neutral one. */
static const struct {
    const char *name, *neutral, *reason;
} attributes[] = {
    {"attr-scales", "", "scales"},
    {"attr-oscale", "none", "scales"},
    {"attr-zero-points", "", "zero points"},
    {"attr-fpmath", "strict", "--attr-fpmath"},
    {"attr-acc-mode", "strict", "--attr-acc-mode"},
    {"strides", "::", "--strides"},
    {"attr-rounding-mode", "", "--attr-rounding-mode"},
    {"attr-dropout", "", "--attr-dropout"},
    {"attr", "", "--attr"},
    {"merge", "none", "--merge"},
};
_Static_assert(COUNT_OF(attributes) <= MOST_ATTRIBUTES, "each has a place in the options");

/* These options choose how a problem is run, and do not change it. */
static const char HARMLESS[] =
    " stag wtag dtag alg impl skip-impl global-impl global-skip-impl engine mode mode-modifier"
    " verbose canonical ctx-init ctx-exe cold-cache cpu-isa-hints fast-ref fast-ref-gpu mem-check"
    " memory-kind stream-kind num-streams max-ms-per-prb fix-times-per-prb repeats-per-prb summary"
    " perf-template allow-enum-tags-only allow-unimpl attr-same-pd-check check-ref-impl"
    " attr-scratchpad attr-deterministic execution-mode ";
static const char OTHER_DRIVERS[] = " binary bnorm brgemm concat eltwise gnorm graph ip lnorm lrn"
                                    " matmul pool prelu reduction reorder resampling rnn shuffle"
                                    " softmax sum zeropad ";

static bool is_among(const char *words, const char *word)
{
    return strcasestr(words, text_short(" %s ", word).text) != NULL;
}

static bool read_direction(const char *item, uint64_t *set, error *err)
{
    static const named_value words[] = {{"FWD_B", FWD_BIAS},
                                        {"FWD_D", FWD},
                                        {"FWD_I", FWD},
                                        {"BWD_D", BWD_DATA},
                                        {"BWD_W", BWD_WEIGHTS},
                                        {"BWD_WB", BWD_WEIGHTS_BIAS},
                                        {NULL, 0}};
    return name_parse(words, "direction", item, set, err);
}

/* Both "bf16:bf16:f32" and the older --cfg's "bf16bf16f32" and "f32_wino". */
static bool read_types(const char *item, uint64_t *set, error *err)
{
    static const char *const known[] = {"f32",     "f16",     "bf16",    "f64", "f8_e5m2",
                                        "f8_e4m3", "f4_e2m1", "f4_e3m0", "s32", "s16",
                                        "s8",      "u8",      "s4",      "u4"};
    int triple = 0, count = 0;
    for (const char *at = item; *at && *at != '_' && count <= 3; at += *at == ':', count++) {
        size_t i = 0;
        while (i < COUNT_OF(known) && strncasecmp(at, known[i], strlen(known[i])) != 0)
            i++;
        if (i == COUNT_OF(known))
            return error_fail(err, "unknown type in '%s'", item);
        at += strlen(known[i]);
        triple = 4 * triple + (i < 3 ? (int)i + 1 : 0);
    }
    if (count == 4 && !(triple >> 6)) /* the oldest configurations name the accumulator too */
        triple = 0, count = 3;
    if (count != 1 && count != 3)
        return error_fail(err, "'%s' must be one type, or three as src:wei:dst", item);
    *set = UINT64_C(1) << (count == 1 ? triple * ALL_F32 : triple);
    return true;
}

static bool read_bias(const char *item, uint64_t *set, error *err)
{
    *set = strcasecmp(item, "undef") == 0 ? OFF : ON;
    return *set == OFF || read_types(item, &(uint64_t){0}, err);
}

/* ReLU's arguments are alpha, beta and a scale. */
static bool is_relu(const char *item)
{
    item += strncasecmp(item, "eltwise_", 8) == 0 ? 8 : 0;
    if (strncasecmp(item, "relu", 4) != 0)
        return false;
    char *rest = (char *)item + 4;
    for (int i = 0; i < 3 && *rest == ':'; i++)
        if (strtod(rest + 1, &rest) != (i == 2))
            return false;
    return *rest == '\0';
}

static bool read_post_ops(const char *item, uint64_t *set, error *err)
{
    (void)err;
    *set = is_relu(item) ? RELU : ON;
    return true;
}

/* The next item of a comma list, without the quotes that a shell would have removed. */
static char *next_item(char **rest)
{
    char *item = strsep(rest, ",");
    if (item) {
        item += strspn(item, "\"'");
        item[strcspn(item, "\"'")] = '\0';
    }
    return item;
}

/* An empty item adds `empty`, and a list with nothing else in it means `unset`. */
static bool read_list(char *items, bool (*read)(const char *, uint64_t *, error *), uint64_t empty,
                      uint64_t unset, uint64_t *set, error *err)
{
    *set = 0;
    for (const char *item; (item = next_item(&items));) {
        uint64_t bit = empty;
        if (*item && !read(item, &bit, err))
            return false;
        *set |= bit;
    }
    *set = *set ? *set : unset;
    return true;
}

static bool read_batches(char *items, benchdnn_options *options, error *err)
{
    options->batch_count = 0;
    for (const char *item; (item = next_item(&items));) {
        int64_t batch = 0;
        if (!*item && (items || options->batch_count))
            continue;
        if (*item && (!text_to_integer(item, &batch) || batch < 0))
            return error_fail(err, "'%s' is not a whole number from 0", item);
        if (options->batch_count == MOST_BATCH_SIZES)
            return error_fail(err, "more than %d sizes, which is the limit", MOST_BATCH_SIZES);
        options->batches[options->batch_count++] = batch;
    }
    return true;
}

static uint64_t read_attribute(char *items, const char *neutral)
{
    uint64_t set = 0;
    for (const char *item; (item = next_item(&items));)
        set |= !*item || strcasecmp(item, neutral) == 0 ? OFF : ON;
    return set;
}

static void drop_match(benchdnn_options *options)
{
    if (options->match)
        regfree(options->match);
    free(options->match);
    options->match = NULL;
}

static bool read_match(char *pattern, benchdnn_options *options, error *err)
{
    drop_match(options);
    size_t length = strlen(pattern);
    if (length >= 2 && strchr("\"'", *pattern) && pattern[length - 1] == *pattern)
        pattern[length - 1] = '\0', pattern++;
    if (length > LONGEST_PATTERN)
        return error_fail(err, "longer than %d characters, which is the limit", LONGEST_PATTERN);
    /* With these, glibc can take time and memory exponential in the pattern's length. */
    for (const char *at = pattern; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (isalnum((unsigned char)at[1]) || strchr("{+?<>`'", at[1]) ||
            strncmp(at, "\\)*", 3) == 0)
            return error_fail(err, "'%.*s' is not supported in a pattern", at[1] == ')' ? 3 : 2,
                              at);
    regex_t *compiled = alloc_zeroed(1, sizeof *compiled);
    int failure = regcomp(compiled, pattern, REG_NOSUB);
    if (!failure) {
        options->match = compiled;
        return true;
    }
    if (failure == REG_ESPACE)
        alloc_checked(NULL);
    regerror(failure, compiled, err->message, sizeof err->message);
    free(compiled);
    return false;
}

void benchdnn_reset(benchdnn_options *options)
{
    drop_match(options);
    *options = (benchdnn_options){.driver = options->driver,
                                  .directions = FWD_BIAS,
                                  .types = UINT64_C(1) << ALL_F32,
                                  .biases = OFF,
                                  .post_ops = OFF,
                                  .batch_count = 1};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        options->attributes[i] = OFF;
}

bool benchdnn_set(benchdnn_options *options, const char *name, char *value, bool *known, error *err)
{
    *known = true;
    if (is_among(" dir ", name))
        return read_list(value, read_direction, 0, FWD_BIAS, &options->directions, err);
    if (is_among(" dt cfg ", name))
        return read_list(value, read_types, 0, UINT64_C(1) << ALL_F32, &options->types, err);
    if (is_among(" bia-dt bia_dt ", name))
        return read_list(value, read_bias, OFF, OFF, &options->biases, err);
    if (is_among(" attr-post-ops ", name))
        return read_list(value, read_post_ops, OFF, OFF, &options->post_ops, err);
    if (is_among(" mb ", name))
        return read_batches(value, options, err);
    if (is_among(" match ", name))
        return read_match(value, options, err);
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (strcasecmp(name, attributes[i].name) == 0) {
            options->attributes[i] = read_attribute(value, attributes[i].neutral);
            return true;
        }
    }
    if (is_among(" reset ", name))
        benchdnn_reset(options);
    else if (is_among(" conv ", name))
        options->driver = DRIVER_CONV;
    else if (is_among(" deconv ", name))
        options->driver = DRIVER_DECONV;
    else if (is_among(OTHER_DRIVERS, name))
        options->driver = DRIVER_OTHER;
    else
        *known = is_among(HARMLESS, name);
    return true;
}

static void add_reason(benchdnn_variants *variants, const char *reason)
{
    for (int i = 0; i < variants->reason_count; i++)
        if (strcmp(variants->reasons[i], reason) == 0)
            return;
    variants->reasons[variants->reason_count++] = reason;
}

static void add_types(benchdnn_variants *variants, uint64_t set, uint64_t direction,
                      uint64_t extras)
{
    for (int triple = 0; triple < TYPE_TRIPLES; triple++) {
        if (!(set >> triple & 1))
            continue;
        const uint64_t types[] = {TYPES[triple / 16], TYPES[triple / 4 % 4], TYPES[triple % 4]};
        uint64_t needs;
        const char *reason = needs_of_types(direction, types, &needs);
        if (reason)
            add_reason(variants, reason);
        else
            variants->needs[variants->count++] = needs | extras;
    }
}

static void add_directions(benchdnn_variants *variants, const benchdnn_options *options,
                           uint64_t post_op)
{
    uint64_t directions = options->directions;
    if (directions & FWD_BIAS || (directions & FWD && options->biases & ON))
        add_types(variants, options->types, CONVRIG_FORWARD, post_op | CONVRIG_BIAS);
    if (directions & FWD && options->biases & OFF)
        add_types(variants, options->types, CONVRIG_FORWARD, post_op);
    if (post_op && directions & ~(FWD | FWD_BIAS))
        add_reason(variants, "post-ops on a backward direction");
    if (!post_op && directions & BWD_DATA)
        add_types(variants, options->types, CONVRIG_BACKWARD_DATA, 0);
    int before = variants->count;
    if (!post_op && directions & (BWD_WEIGHTS | BWD_WEIGHTS_BIAS))
        add_types(variants, options->types, CONVRIG_BACKWARD_WEIGHTS, 0);
    variants->bias_gradient |=
        variants->count > before && (directions & BWD_WEIGHTS_BIAS || options->biases & ON);
}

benchdnn_variants benchdnn_multiply(const benchdnn_options *options)
{
    benchdnn_variants variants = {0};
    bool some_plain = true;
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (options->attributes[i] & ON)
            add_reason(&variants, attributes[i].reason);
        some_plain = some_plain && options->attributes[i] & OFF;
    }
    if (options->post_ops & ON)
        add_reason(&variants, "post-ops other than ReLU");
    if (some_plain && options->post_ops & OFF)
        add_directions(&variants, options, 0);
    if (some_plain && options->post_ops & RELU)
        add_directions(&variants, options, CONVRIG_RELU);
    return variants;
}
