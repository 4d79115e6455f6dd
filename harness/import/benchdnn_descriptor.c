/* A shape such as mb8_ic64oc64_ih56kh3ph1_n"res2a*3". */
#include "import/benchdnn.h"

#include "base/numbers.h"

#include <ctype.h>
#include <stdlib.h>

/* No tensor has a longer axis, and products of two such numbers fit a wide integer. */
static const int64_t LARGEST_VALUE = INT64_C(1) << 40, UNSET = INT64_MIN;
__extension__ typedef __int128 wide;

/* As the descriptor states it. Until resolve_axis, a dilation is benchdnn's, in which 0 is dense.
 */
typedef struct {
    conv_problem problem;
    conv_axis depth;
} shape;

static int64_t *field_of(shape *into, const char *key)
{
    static const char *const totals[] = {"g", "mb", "ic", "oc"};
    conv_problem *p = &into->problem;
    for (size_t i = 0; i < COUNT_OF(totals); i++)
        if (strcasecmp(key, totals[i]) == 0)
            return (int64_t *[]){&p->groups, &p->n, &p->c, &p->k}[i];

    static const char sizes[] = "iokspd", axes[] = "dhw";
    const char *size = strlen(key) == 2 ? strchr(sizes, tolower(key[0])) : NULL;
    const char *along = size ? strchr(axes, tolower(key[1])) : NULL;
    if (!along)
        return NULL;
    conv_axis *a = (conv_axis *[]){&into->depth, &p->height, &p->width}[along - axes];
    return (int64_t *[]){&a->input,  &a->output,     &a->filter,
                         &a->stride, &a->pad_before, &a->dilation}[size - sizes];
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

static bool resolve_axis(conv_axis *a, char letter, error *err)
{
    if (!a->input || !a->filter || !a->stride)
        return error_fail(err, "%c%c is missing or 0",
                          !a->input    ? 'i'
                          : !a->filter ? 'k'
                                       : 's',
                          letter);
    a->dilation++;
    wide reach = (wide)(a->filter - 1) * a->dilation + 1, output = a->output;
    if (!output) {
        a->pad_before = a->pad_before == UNSET ? 0 : a->pad_before;
        output = (a->input - reach + 2 * a->pad_before) / a->stride + 1;
        if (output < 1)
            return error_fail(err, "k%c is larger than the padded i%c", letter, letter);
    }
    wide total = (output - 1) * a->stride - a->input + reach;
    a->pad_before = a->pad_before == UNSET ? clamp(total / 2) : a->pad_before;
    /* Cells that the last stride does not reach need no cropping. */
    wide trailing = total - a->pad_before;
    a->pad_after = trailing < 0 && trailing > -a->stride ? 0 : clamp(trailing);
    return true;
}

static bool resolve(shape *given, benchdnn_descriptor *into, error *err)
{
    conv_problem *p = &given->problem;
    conv_axis *h = &p->height, *w = &p->width;
    if (is_given(&given->depth)) {
        into->reason = REASON_3D;
        return true;
    }
    if (!p->groups || !p->c || !p->k)
        return error_fail(err, "%s is missing or 0", !p->groups ? "g" : !p->c ? "ic" : "oc");
    if (!is_given(h) && is_given(w))
        h->input = h->filter = 1;
    if (!resolve_axis(h, 'h', err))
        return false;
    if (!is_given(w))
        *w = *h;
    else if (!resolve_axis(w, 'w', err))
        return false;
    if (min64(min64(h->pad_before, h->pad_after), min64(w->pad_before, w->pad_after)) < 0)
        into->reason = REASON_CROP;
    into->problem = *p;
    return true;
}

bool benchdnn_read_descriptor(const char *text, benchdnn_descriptor *descriptor, error *err)
{
    const conv_axis unset = {.stride = 1, .pad_before = UNSET};
    shape given = {{.groups = 1, .n = 2, .axes = {UNIT_AXIS, unset, unset}}, unset};
    *descriptor = (benchdnn_descriptor){0};
    if (!read_pairs(&text, &given, err))
        return false;
    read_name(*text ? text + 1 : "", descriptor);
    return resolve(&given, descriptor, err);
}
