/* The options of benchdnn's convolution drivers. */
#include "import/benchdnn.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_PATTERN = 128 };

static const named_value type_words[] = {{"f32", CONVRIG_F32},
                                         {"f16", CONVRIG_F16},
                                         {"bf16", CONVRIG_BF16},
                                         {"s8", CONVRIG_S8},
                                         {"u8", CONVRIG_U8},
                                         {"s32", CONVRIG_S32},
                                         {"f8_e4m3", CONVRIG_E4M3},
                                         {"f8_e5m2", CONVRIG_E5M2},
                                         {"f64", 0},
                                         {"f4_e2m1", 0},
                                         {"f4_e3m0", 0},
                                         {"s16", 0},
                                         {"s4", 0},
                                         {"u4", 0},
                                         {NULL, 0}};

static const struct {
    const char *name;
    const char *(*read)(char *item, benchdnn_epilogue *into);
} epilogue_options[EPILOGUE_LISTS] = {
    [POST_OPS] = {"attr-post-ops", benchdnn_read_post_ops},
    [SCALES] = {"attr-scales", benchdnn_read_scales},
    [OUTPUT_SCALES] = {"attr-oscale", benchdnn_read_output_scale},
    [ZERO_POINTS] = {"attr-zero-points", benchdnn_read_zero_points},
};

/* Options that make another problem, unless their value is empty or the neutral one. */
static const struct {
    const char *name, *neutral, *reason;
} attributes[] = {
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

bool benchdnn_is_among(const char *words, const char *word)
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

uint64_t benchdnn_type(const char *name)
{
    return name_value(type_words, name);
}

/* Both "bf16:bf16:f32" and the older --cfg's "bf16bf16f32" and "f32_wino". */
static bool read_types(const char *item, uint64_t types[3], error *err)
{
    uint64_t found[4] = {0};
    int count = 0;
    for (const char *at = item; *at && *at != '_' && count <= 3; at += *at == ':') {
        const named_value *each = type_words;
        while (each->name && strncasecmp(at, each->name, strlen(each->name)) != 0)
            each++;
        if (!each->name)
            return error_fail(err, "unknown type in '%s'", item);
        at += strlen(each->name);
        found[count++] = each->value;
    }
    /* The oldest configurations of integers name the accumulator too. */
    if (count == 4 && !(found[0] & (CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16)))
        count = 3;
    if (count != 1 && count != 3)
        return error_fail(err, "'%s' must be one type, or three as src:wei:dst", item);
    for (int i = 0; i < 3; i++)
        types[i] = found[i % count];
    return true;
}

static bool read_bias(const char *item, uint64_t *set, error *err)
{
    *set = strcasecmp(item, "undef") == 0 ? OFF : ON;
    return *set == OFF || read_types(item, (uint64_t[3]){0}, err);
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
        if (options->batch_count == MOST_IN_A_LIST)
            return error_fail(err, "more than %d sizes, which is the limit", MOST_IN_A_LIST);
        options->batches[options->batch_count++] = batch;
    }
    return true;
}

static bool has_room(int count, error *err)
{
    return count < MOST_IN_A_LIST ||
           error_fail(err, "more than %d items, which is the limit", MOST_IN_A_LIST);
}

static bool read_type_list(char *items, benchdnn_options *options, error *err)
{
    options->type_count = 0;
    for (const char *item; (item = next_item(&items));) {
        if (!*item && (items || options->type_count))
            continue;
        if (!has_room(options->type_count, err) ||
            !read_types(*item ? item : "f32", options->types[options->type_count++], err))
            return false;
    }
    return true;
}

static bool read_epilogues(char *items, int which, benchdnn_list *list, error *err)
{
    list->count = list->reason_count = 0;
    for (char *item; (item = next_item(&items));) {
        if (!has_room(list->count + list->reason_count, err))
            return false;
        benchdnn_epilogue epilogue = {0};
        const char *reason = *item ? epilogue_options[which].read(item, &epilogue) : NULL;
        if (reason)
            list->reasons[list->reason_count++] = reason;
        else
            list->items[list->count++] = epilogue;
    }
    return true;
}

static void read_attribute(char *items, size_t which, benchdnn_options *options)
{
    options->attribute_reasons[which] = NULL;
    options->never_neutral[which] = true;
    for (const char *item; (item = next_item(&items));) {
        if (!*item || strcasecmp(item, attributes[which].neutral) == 0)
            options->never_neutral[which] = false;
        else
            options->attribute_reasons[which] = attributes[which].reason;
    }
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
                                  .types = {{CONVRIG_F32, CONVRIG_F32, CONVRIG_F32}},
                                  .type_count = 1,
                                  .biases = OFF,
                                  .batch_count = 1};
    for (int i = 0; i < EPILOGUE_LISTS; i++)
        options->epilogues[i].count = 1;
}

bool benchdnn_set(benchdnn_options *options, const char *name, char *value, bool *known, error *err)
{
    *known = true;
    if (benchdnn_is_among(" dir ", name))
        return read_list(value, read_direction, 0, FWD_BIAS, &options->directions, err);
    if (benchdnn_is_among(" dt cfg ", name))
        return read_type_list(value, options, err);
    if (benchdnn_is_among(" bia-dt bia_dt ", name))
        return read_list(value, read_bias, OFF, OFF, &options->biases, err);
    for (int i = 0; i < EPILOGUE_LISTS; i++)
        if (strcasecmp(name, epilogue_options[i].name) == 0)
            return read_epilogues(value, i, &options->epilogues[i], err);
    if (benchdnn_is_among(" mb ", name))
        return read_batches(value, options, err);
    if (benchdnn_is_among(" match ", name))
        return read_match(value, options, err);
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (strcasecmp(name, attributes[i].name) == 0) {
            read_attribute(value, i, options);
            return true;
        }
    }
    if (benchdnn_is_among(" reset ", name))
        benchdnn_reset(options);
    else if (benchdnn_is_among(" conv ", name))
        options->driver = DRIVER_CONV;
    else if (benchdnn_is_among(" deconv ", name))
        options->driver = DRIVER_DECONV;
    else if (benchdnn_is_among(OTHER_DRIVERS, name))
        options->driver = DRIVER_OTHER;
    else
        *known = benchdnn_is_among(HARMLESS, name);
    return true;
}
