/* A dispatch table as a header for C99 and C++, which needs no header of convrig's. */
#include "render/dispatch/entries.h"

#include "model/abi.h"

#include <ctype.h>
#include <stdlib.h>

#define FIELD(name)                                                                                \
    {                                                                                              \
#name, offsetof(convrig_problem, name)                                                     \
    }

/* With `needs`, these tell problems apart but for alpha and the values of the zero points. */
static const struct {
    const char *name;
    size_t offset;
} sizes[] = {FIELD(n),
             FIELD(c),
             FIELD(h),
             FIELD(w),
             FIELD(k),
             FIELD(r),
             FIELD(s),
             FIELD(groups),
             FIELD(stride_h),
             FIELD(stride_w),
             FIELD(dilation_h),
             FIELD(dilation_w),
             FIELD(pad_top),
             FIELD(pad_bottom),
             FIELD(pad_left),
             FIELD(pad_right),
             FIELD(d),
             FIELD(t),
             FIELD(stride_d),
             FIELD(dilation_d),
             FIELD(pad_front),
             FIELD(pad_back),
             FIELD(output_padding_d),
             FIELD(output_padding_h),
             FIELD(output_padding_w)};

/* An option as a member of the entries' struct. */
typedef struct {
    const char *key;
    char *name;
    bool is_text;
} member;

/* One backend's part of the header. */
typedef struct {
    const char *backend;
    char *name;
    member *members;
    size_t member_count;
} section;

/* The prefix keeps it from being a keyword or a macro, or starting with a digit. */
static char *new_identifier(const char *prefix, const char *text, hash_map *taken)
{
    char *stem = alloc_format("%s%s", prefix, text);
    for (char *at = stem; *at; at++)
        *at = isascii(*at) && isalnum(*at) ? *at : '_';
    char *name = alloc_string(stem);
    for (int copy = 2; !hash_map_is_new(taken, hash_ignoring_case(0, name)); copy++) {
        free(name);
        name = alloc_format("%s_%d", stem, copy);
    }
    free(stem);
    return name;
}

/* A question mark could start a trigraph. */
static void print_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (; *text; text++)
        if (*text >= ' ' && *text <= '~' && !strchr("\"\\?", *text))
            fputc(*text, out);
        else
            fprintf(out, "\\%03o", (unsigned char)*text);
    fputc('"', out);
}

/* NULL if it is no whole number or truth value. */
static const char *as_integer(const char *value)
{
    return !value || strcasecmp(value, "false") == 0 ? "0"
           : strcasecmp(value, "true") == 0          ? "1"
           : value_is_integer(value)                 ? value
                                                     : NULL;
}

/* The members follow from every combination that won somewhere. */
static void find_members(section *self, const entry_list *entries)
{
    hash_map keys = {0}, names = {0};
    for (const dispatch_entry *each = entries->items; each < entries->items + entries->count;
         each++) {
        for (size_t i = 0; strcmp(each->backend, self->backend) == 0 && i < each->option_count;
             i++) {
            const char *key = each->options[i].key;
            size_t index = hash_map_add(&keys, hash_text(0, key));
            if (!self->members || index == self->member_count) {
                self->members = alloc_grow(self->members, index, sizeof *self->members);
                self->members[self->member_count++] =
                    (member){key, new_identifier("option_", key, &names)};
            }
            self->members[index].is_text |= !as_integer(each->options[i].value);
        }
    }
    hash_map_free(&keys);
    hash_map_free(&names);
}

static void print_types(FILE *out, const section *self)
{
    fputs("typedef struct {\n    uint64_t needs; /* type, direction and epilogue, as bits */\n",
          out);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        fprintf(out, "%s%s%s", i % 4 ? " " : "    int64_t ", sizes[i].name,
                i % 4 == 3 || i + 1 == COUNT_OF(sizes) ? ";\n" : ",");
    fprintf(out,
            "} %s_shape;\n\ntypedef struct {\n"
            "    const char *layer, *options;\n"
            "    int is_winner; /* 0 if another was too close to tell from it */\n",
            self->name);
    for (const member *each = self->members; each < self->members + self->member_count; each++)
        fprintf(out, "    %s%s;\n", each->is_text ? "const char *" : "int64_t ", each->name);
    fprintf(out, "    %s_shape shape;\n} %s_entry;\n\n", self->name, self->name);
}

static void print_entry(FILE *out, const section *self, const dispatch_entry *entry)
{
    fputs("    {", out);
    print_string(out, row_text(entry->layer->best, COLUMN_CASE));
    fputs(", ", out);
    print_string(out, row_options(entry->layer->best));
    fprintf(out, ", %d,", !entry->layer->ties);
    for (const member *each = self->members; each < self->members + self->member_count; each++) {
        const char *value = entry_value(entry, each->key);
        fputc(' ', out);
        if (each->is_text && value)
            print_string(out, value);
        else
            fputs(each->is_text ? "NULL" : as_integer(value), out);
        fputc(',', out);
    }
    convrig_problem problem = abi_problem(&entry->problem);
    fprintf(out, "\n     {0x%" PRIx64 "u", problem.needs);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        fprintf(out, ", %" PRId64, *(const int64_t *)((const char *)&problem + sizes[i].offset));
    fputs("}},\n", out);
}

static void print_lookup(FILE *out, const char *name, const char *macro)
{
    fprintf(out, "static inline const %s_entry *%s_find(uint64_t needs", name, name);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        fprintf(out, ",%sint64_t %s", i % 4 ? " " : "\n    ", sizes[i].name);
    fprintf(out,
            ")\n{\n    for (size_t i = 0; i < sizeof %s_table / sizeof %s_table[0]; i++) {\n"
            "        const %s_shape *is = &%s_table[i].shape;\n        if (is->needs == needs",
            name, name, name, name);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        fprintf(out, " &&%sis->%s == %s", i % 2 ? " " : "\n            ", sizes[i].name,
                sizes[i].name);
    fprintf(
        out,
        ")\n            return &%s_table[i];\n    }\n    return NULL;\n}\n\n"
        "/* For a pointer to a convrig_problem or a %s_shape, which it evaluates many times. */\n"
        "#define %s(problem) \\\n    %s_find((problem)->needs",
        name, name, macro, name);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        fprintf(out, ",%s(problem)->%s", i % 3 ? " " : " \\\n        ", sizes[i].name);
    fputs(")\n", out);
}

static void print_section(FILE *out, const char *backend, const entry_list *entries,
                          hash_map *names)
{
    section self = {backend, new_identifier("tuned_", backend, names)};
    find_members(&self, entries);
    char *macro = alloc_string(self.name);
    for (char *at = macro; *at; at++)
        *at = (char)toupper(*at);
    fprintf(out,
            "\n/* %s(call->problem) gives the entry, or NULL for a problem that was not tuned. */\n"
            "#ifndef %s\n\n",
            macro, macro);
    print_types(out, &self);
    fprintf(out, "static const %s_entry %s_table[] = {\n", self.name, self.name);
    for (size_t i = 0; i < entries->count; i++)
        if (strcmp(entries->items[i].backend, backend) == 0)
            print_entry(out, &self, &entries->items[i]);
    fputs("};\n\n", out);
    print_lookup(out, self.name, macro);
    fputs("\n#endif\n", out);
    for (size_t i = 0; i < self.member_count; i++)
        free(self.members[i].name);
    free(self.members);
    free(self.name);
    free(macro);
}

void dispatch_print_header(FILE *out, const entry_list *entries)
{
    fputs("/* The fastest options for each problem, written by convrig " CONVRIG_VERSION ".\n"
          " * The shapes' members are those of convrig_problem in convrig/backend.h. */\n"
          "#include <stddef.h>\n#include <stdint.h>\n",
          out);
    hash_map backends = {0}, names = {0};
    for (size_t i = 0; i < entries->count; i++)
        if (hash_map_is_new(&backends, hash_text(0, entries->items[i].backend)))
            print_section(out, entries->items[i].backend, entries, &names);
    hash_map_free(&backends);
    hash_map_free(&names);
}
