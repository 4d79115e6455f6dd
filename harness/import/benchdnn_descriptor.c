/* A shape such as mb8_ic64oc64_ih56kh3ph1_n"res2a*3". */
#include "import/benchdnn.h"

#include "base/numbers.h"

#include <ctype.h>
#include <stdlib.h>

/* No tensor has a longer axis, and products of two such numbers fit a wide integer. */
static const int64_t LARGEST_VALUE = INT64_C(1) << 40, UNSET = INT64_MIN;
__extension__ typedef __int128 wide;

typedef struct {
    int64_t input, output, filter, stride, pad, gap; /* a gap of 0 is dense */
    int64_t trailing_pad;
} axis;

enum { DEPTH, HEIGHT, WIDTH, AXES };

typedef struct {
    int64_t groups, batch, in_channels, out_channels;
    axis axes[AXES];
} shape;

static int64_t *field_of(shape *into, const char *key)
{
    const struct {
        const char *key;
        int64_t *field;
    } whole[] = {{"g", &into->groups},
                 {"mb", &into->batch},
                 {"ic", &into->in_channels},
                 {"oc", &into->out_channels}};
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        if (strcasecmp(key, whole[i].key) == 0)
            return whole[i].field;

    static const char sizes[] = "iokspd", axes[] = "dhw";
    const char *size = strlen(key) == 2 ? strchr(sizes, tolower(key[0])) : NULL;
    const char *along = size ? strchr(axes, tolower(key[1])) : NULL;
    if (!along)
        return NULL;
    axis *a = &into->axes[along - axes];
    return (int64_t *[]){
        &a->input, &a->output, &a->filter, &a->stride, &a->pad, &a->gap}[size - sizes];
}

/* Leaves `*text` at the end, or at the n before the name. */
static bool read_pairs(const char **text, shape *into, error *err)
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

static bool is_given(const axis *a)
{
    return a->input || a->output || a->filter || a->gap || a->stride != 1 ||
           (a->pad != UNSET && a->pad != 0);
}

/* A pad that is clamped is still refused as too large, or is still a crop. */
static int64_t clamp(wide value)
{
    return value > LARGEST_VALUE    ? LARGEST_VALUE
           : value < -LARGEST_VALUE ? -LARGEST_VALUE
                                    : (int64_t)value;
}

static bool resolve_axis(axis *a, char letter, error *err)
{
    if (!a->input || !a->filter || !a->stride)
        return error_fail(err, "%c%c is missing or 0",
                          !a->input    ? 'i'
                          : !a->filter ? 'k'
                                       : 's',
                          letter);
    wide reach = (wide)(a->filter - 1) * (a->gap + 1) + 1, output = a->output;
    if (!output) {
        a->pad = a->pad == UNSET ? 0 : a->pad;
        output = (a->input - reach + 2 * a->pad) / a->stride + 1;
        if (output < 1)
            return error_fail(err, "k%c is larger than the padded i%c", letter, letter);
    }
    wide total = (output - 1) * a->stride - a->input + reach;
    a->pad = a->pad == UNSET ? clamp(total / 2) : a->pad;
    /* Cells that the last stride does not reach need no cropping. */
    wide trailing = total - a->pad;
    a->trailing_pad = trailing < 0 && trailing > -a->stride ? 0 : clamp(trailing);
    return true;
}

static bool resolve(shape *given, benchdnn_descriptor *into, error *err)
{
    axis *h = &given->axes[HEIGHT], *w = &given->axes[WIDTH];
    if (is_given(&given->axes[DEPTH])) {
        into->reason = REASON_3D;
        return true;
    }
    if (!given->groups || !given->in_channels || !given->out_channels)
        return error_fail(err, "%s is missing or 0",
                          !given->groups        ? "g"
                          : !given->in_channels ? "ic"
                                                : "oc");
    if (!is_given(h) && is_given(w))
        h->input = h->filter = 1;
    if (!resolve_axis(h, 'h', err))
        return false;
    if (!is_given(w))
        *w = *h;
    else if (!resolve_axis(w, 'w', err))
        return false;
    if (min64(min64(h->pad, h->trailing_pad), min64(w->pad, w->trailing_pad)) < 0)
        into->reason = REASON_CROP;
    into->problem = (conv_problem){
        .n = given->batch,
        .c = given->in_channels,
        .k = given->out_channels,
        .groups = given->groups,
        .height = {h->input, h->filter, 0, h->stride, h->gap + 1, h->pad, h->trailing_pad},
        .width = {w->input, w->filter, 0, w->stride, w->gap + 1, w->pad, w->trailing_pad},
    };
    return true;
}

bool benchdnn_read_descriptor(const char *text, benchdnn_descriptor *descriptor, error *err)
{
    shape given = {.groups = 1, .batch = 2};
    for (int i = 0; i < AXES; i++)
        given.axes[i] = (axis){.stride = 1, .pad = UNSET};
    *descriptor = (benchdnn_descriptor){0};
    if (!read_pairs(&text, &given, err))
        return false;
    read_name(*text ? text + 1 : "", descriptor);
    return resolve(&given, descriptor, err);
}
