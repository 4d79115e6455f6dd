/* The fields have moved between versions, so each is known by its form. */
#include "import/onednn_record.h"

#include "base/numbers.h"
#include "import/benchdnn.h"

#include <ctype.h>

static const char SEPARATORS[] = ", \t\n\\\"`";

static const char KNOWN_ATTRIBUTES[] =
    " attr-scratchpad attr-deterministic attr-scales attr-oscale attr-zero-points ";

/* "src_f32::blocked", "src:f32:a:blocked", or with no type "fsrc:nchw". */
static void read_tensor(span word, onednn_record *into)
{
    static const char *const names[] = {"src", "wei", "dst", "bia"};
    span_skip_prefix(&word, "diff_");
    bool untyped = span_skip_prefix(&word, "f");
    for (int i = 0; i < 4; i++) {
        if (!span_skip_prefix(&word, names[i]) ||
            !(span_skip_prefix(&word, ":") || span_skip_prefix(&word, "_")))
            continue;
        span type = span_take_word(&word, ":");
        into->untyped |= untyped;
        if (i == 3)
            into->bias = !span_is(type, "undef");
        else
            into->types[i] = untyped ? (short_text){"f32"} : span_text(type);
    }
}

static void read_word(span word, onednn_record *into)
{
    if (span_is(word, "exec"))
        into->ran = true;
    else if (span_is(word, "create") ||
             (span_starts_with(word, "create:") && span_holds(word, "cache_")))
        into->created = true;
    else if (span_starts_with(word, "create:"))
        into->considered = true;
    else if (span_starts_with(word, "create_nested:"))
        into->nested = true;
    else if (span_is(word, "convolution") || span_is(word, "deconvolution"))
        into->convolves = true, into->transposed = *word.at == 'd';
    else if (span_skip_prefix(&word, "forward"))
        into->direction = "FWD_D";
    else if (span_is(word, "backward_data") || span_is(word, "backward_weights"))
        into->direction = span_is(word, "backward_data") ? "BWD_D" : "BWD_W";
    else if (span_skip_prefix(&word, "attr-fpmath:"))
        into->fpmath = span_text(word);
    else if (span_holds(word, "ic") && span_holds(word, "oc") && span_holds(word, "mb") &&
             !span_holds(word, ":"))
        into->shape = span_text(word);
    else if (span_holds(word, ":"))
        read_tensor(word, into);
    else
        into->has_prose |= into->direction && isalnum((unsigned char)*word.at);
    /* Before version 2.3 all attributes were one word. */
    if (span_skip_prefix(&word, "attr-post-ops:"))
        into->post_ops = span_text(word);
    else if (span_holds(word, "post_ops:'"))
        into->post_ops = span_text(span_before(span_after(word, "post_ops:'"), ";'"));
    else if (span_starts_with(word, "attr-") &&
             !benchdnn_is_among(KNOWN_ATTRIBUTES, span_text(span_before(word, ":")).text))
        into->other_attribute = span_text(span_before(word, ":"));
    into->scaled |= span_holds(word, "scale:") || span_holds(word, "scales:");
    into->zero_points |= span_holds(word, "zero-points:") || span_holds(word, "zero_points:");
    into->integer_kernel |= span_holds(word, "int8") || span_holds(word, "s8s32");
}

static onednn_record read_fields(span text)
{
    onednn_record found = {0};
    for (span word; !*found.shape.text && span_next_word(&text, SEPARATORS, &word);)
        read_word(word, &found);
    found.timed =
        span_skip_prefix(&text, ",") && text.at < text.end && isdigit((unsigned char)*text.at);
    return found;
}

/* A mail wraps a line at a blank, which is lost. A terminal wraps it anywhere. */
static void append_line(char *joined, size_t size, span line)
{
    static const char *const starts[] = {"src",  "wei",  "bia",  "dst",  "diff_",
                                         "fsrc", "fwei", "fbia", "fdst", "attr-"};
    bool starts_word = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        starts_word |= span_starts_with(line, starts[i]);
    text_append(joined, size, "%s%.*s", starts_word ? " " : "", (int)(line.end - line.at), line.at);
}

/* A wrapped record counts only if it ends with its time and has no prose, so that other output
 * cannot lend it a shape or break up a field. */
onednn_record onednn_read_record(span text)
{
    enum { MOST_LINES = 12, LONGEST_RECORD = 2048 };
    text = span_before(text, "_verbose,");
    const onednn_record first = read_fields(span_before(text, "\n"));
    char joined[LONGEST_RECORD] = "";
    onednn_record found = first;
    for (int i = 0; i < MOST_LINES && !found.timed && text.at < text.end; i++) {
        append_line(joined, sizeof joined, span_before(text, "\n"));
        text = span_after(text, "\n");
        found = read_fields(span_of(joined));
    }
    bool is_mixed = !first.timed && found.timed && found.has_prose;
    if (is_mixed || (!found.timed && !first.convolves && found.convolves))
        found.shape = (short_text){""};
    return found.timed || !first.convolves ? found : first;
}

/* Every version ends the shape with the width's pad. */
bool onednn_is_whole(const onednn_record *given)
{
    const char *pad = strstr(given->shape.text, "pw");
    int64_t value;
    return given->direction && *given->types[0].text && *given->types[1].text &&
           *given->types[2].text && pad && text_to_integer(pad + 2, &value);
}
