/* A shape such as mb8_ic64oc64_ih56kh3ph1_n"res2a*3". */
#include "import/benchdnn.h"

#include "base/numbers.h"

#include <ctype.h>
#include <stdlib.h>

/* No tensor has a longer axis, and products of two such numbers fit a wide integer. */
static const int64_t LARGEST_VALUE = INT64_C(1) << 40, UNSET = INT64_MIN;
__extension__ typedef __int128 wide;

static int64_t *field_of(conv_problem *p, const char *key)
{
    static const char *const totals[] = {"g", "mb", "ic", "oc"};
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        if (strcasecmp(key, totals[i]) == 0)
            return (int64_t *[]){&p->groups, &p->n, &p->c, &p->k}[i];

    static const char sizes[] = "iokspd", axes[] = "dhw";
    const char *size = strlen(key) == 2 ? strchr(sizes, tolower(key[0])) : NULL;
    const char *along = size ? strchr(axes, tolower(key[1])) : NULL;
    if (!along)
        return NULL;
    conv_axis *a = &p->axes[along - axes];
    return (int64_t *[]){&a->input,  &a->output,     &a->filter,
                         &a->stride, &a->pad_before, &a->dilation}[size - sizes];
}

/* Leaves `*text` at the end, or at the n before the name. */
static bool read_pairs(const char **text, conv_problem *into, error *err)
{
    while (*(*text += strspn(*text, "_")) && tolower((unsigned char)**text) != 'n') {
        const char *number = *text;
        while (isalpha((unsigned char)*number))
            number++;
        short_text key = text_short("%.*s", (int)(number - *text), *text);
        int64_t *field = field_of(into, key.text);
        if (!field)
            return error_fail(err, "'%s' is not a key", *key.text ? key.text : *text);
        bool signed_pad = *number == '-' && tolower(*key.text) == 'p';
        if (!isdigit((unsigned char)number[signed_pad]))
            return error_fail(err, "%s must be followed by a whole number", key.text);
        *field = strtoll(number, (char **)text, 10);
        if (*field > LARGEST_VALUE || *field < -LARGEST_VALUE)
            return error_fail(err, "%s is too large", key.text);
    }
    return true;
}

/* By convention "a*4" runs four times, and "a*5&b*5" is two layers of five. */
static void read_name(const char *text, benchdnn_descriptor *into)
{
    size_t length = strlen(text), first_length = 0;
    if (length >= 2 && *text == '"' && text[length - 1] == '"')
        text++, length -= 2;
    char *parts = alloc_checked(strndup(text, length)), *rest = parts;
    bool counted = false;
    for (char *part; (part = strsep(&rest, "&"));) {
        char *star = strrchr(part, '*');
        int64_t count = 1;
        if (star && text_to_integer(star + 1, &count) && count >= 1 && count <= INT32_MAX)
            counted = true, *star = '\0';
        else
            count = 1;
        first_length = part == parts ? strlen(part) : first_length;
        into->count += count;
    }
    free(parts);
    into->count = counted ? into->count : 1;
    text_set(into->name, sizeof into->name, "%.*s", (int)(counted ? first_length : length), text);
}

static bool is_given(const conv_axis *a)
{
    return a->input || a->output || a->filter || a->dilation || a->stride != 1 ||
           (a->pad_before != UNSET && a->pad_before != 0);
}

/* This hides no error: a clamped pad is still too large, or still negative. */
static int64_t clamp(wide value)
{
    return value > LARGEST_VALUE    ? LARGEST_VALUE
           : value < -LARGEST_VALUE ? -LARGEST_VALUE
                                    : (int64_t)value;
}

/* Cells that the last stride does not reach need no cropping. */
static void set_trailing_pad(conv_axis *a, wide trailing)
{
    a->pad_after = trailing < 0 && trailing > -a->stride ? 0 : clamp(trailing);
}

/* oneDNN has no output padding, and takes it off the trailing pad. This puts it back, so that a
 * layer from a framework has even pads again. */
static void set_trailing_crop(conv_axis *a, wide trailing)
{
    bool even = trailing < a->pad_before && a->pad_before - trailing < a->stride;
    a->pad_after = even ? a->pad_before : max64(clamp(trailing), 0);
    a->output_padding = clamp(a->pad_after - (wide)clamp(trailing));
}

static bool resolve_axis(conv_axis *a, char letter, bool transposed, error *err)
{
    if (!a->input || !a->filter || !a->stride)
        return error_fail(err, "%c%c is missing or 0",
                          !a->input    ? 'i'
                          : !a->filter ? 'k'
                                       : 's',
                          letter);
    a->dilation++; /* benchdnn's 0 is dense */
    wide reach = (wide)(a->filter - 1) * a->dilation + 1, output = a->output;
    wide uncropped = (wide)(a->input - 1) * a->stride + reach;
    if (!output) {
        a->pad_before = a->pad_before == UNSET ? 0 : a->pad_before;
        output = transposed ? uncropped - 2 * a->pad_before
                            : (a->input - reach + 2 * a->pad_before) / a->stride + 1;
        if (output < 1 && transposed)
            return error_fail(err, "p%c leaves no output", letter);
        if (output < 1)
            return error_fail(err, "k%c is larger than the padded i%c", letter, letter);
    }
    wide total = transposed ? uncropped - output : (output - 1) * a->stride - a->input + reach;
    a->pad_before = a->pad_before == UNSET ? clamp(total / 2) : a->pad_before;
    (transposed ? set_trailing_crop : set_trailing_pad)(a, total - a->pad_before);
    return true;
}

/* A depth alone is a cube, a height alone a square, and a width alone 1D. */
static bool resolve(conv_problem *p, error *err)
{
    if (!p->groups || !p->c || !p->k)
        return error_fail(err, "%s is missing or 0", !p->groups ? "g" : !p->c ? "ic" : "oc");
    bool has_d = is_given(&p->depth), has_h = is_given(&p->height), has_w = is_given(&p->width);
    if (has_d && has_h != has_w)
        return error_fail(err, "beside a depth, give both the height and the width, or neither");
    int first = has_d ? 0 : has_h || !has_w ? 1 : 2;
    for (int i = 0; i < SPATIAL_AXES; i++) {
        if (i < first)
            p->axes[i] = UNIT_AXIS;
        else if (i > first && !is_given(&p->axes[i]))
            p->axes[i] = p->axes[first];
        else if (!resolve_axis(&p->axes[i], "dhw"[i], p -> transposed, err))
            return false;
    }
    return true;
}

bool benchdnn_read_descriptor(const char *text, bool transposed, benchdnn_descriptor *descriptor,
                              error *err)
{
    const conv_axis unset = {.stride = 1, .pad_before = UNSET};
    *descriptor = (benchdnn_descriptor){
        {.transposed = transposed, .groups = 1, .n = 2, .axes = {unset, unset, unset}}};
    if (!read_pairs(&text, &descriptor->problem, err) || !resolve(&descriptor->problem, err))
        return false;
    read_name(*text ? text + 1 : "", descriptor);
    return true;
}
