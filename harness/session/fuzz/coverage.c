#include "session/fuzz/coverage.h"

#include "base/files.h"
#include "runner/trace/blocks.h"
#include "runner/trace/source_lines.h"

#include <stdlib.h>

enum { RANGES_SHOWN = 20 };

/* In the order that they win over each other, where one line has several. */
typedef enum { UNKNOWN, START_OF_UNREACHED, WITHIN_REACHED } line_kind;

typedef struct {
    source_line at;
    line_kind kind;
} marked_line;

typedef struct {
    marked_line *items;
    size_t count;
} line_list;

static void add_line(line_list *list, source_line at, line_kind kind)
{
    if (!at.file)
        return;
    list->items = alloc_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = (marked_line){at, kind};
}

static void add_reached_line(void *list, source_line at)
{
    add_line(list, at, WITHIN_REACHED);
}

static void mark_address(line_list *lines, source_lines *source, uint64_t address, line_kind kind)
{
    if (kind == WITHIN_REACHED)
        source_lines_visit(source, address, add_reached_line, lines);
    else
        add_line(lines, source_lines_find(source, address), kind);
}

static int by_line(const void *left, const void *right)
{
    const marked_line *a = left, *b = right;
    int files = strcmp(a->at.file, b->at.file);
    return files                      ? files
           : a->at.line != b->at.line ? a->at.line - b->at.line
                                      : (int)b->kind - (int)a->kind;
}

/* A line is listed if a block that never ran starts on it, and no block that ran has any of its
 * code. Clang leaves some blocks untraced, so there the code after an unreached one may have run.
 */
static line_list mark_lines(const block_list *blocks, source_lines *source)
{
    line_list lines = {0};
    bool function_ran = false;
    for (size_t i = 0; i < blocks->count; i++) {
        const code_block *each = &blocks->items[i];
        uint64_t start = each->address;
        function_ran =
            each->reached ||
            (function_ran && source_lines_in_one_function(source, start, each[-1].address));
        mark_address(&lines, source, start, each->reached ? WITHIN_REACHED : START_OF_UNREACHED);
        if (!each->reached && (!function_ran || source_lines_is_by_gcc(source, start)))
            continue;
        uint64_t end = i + 1 < blocks->count ? each[1].address - blocks->lead_bytes : UINT64_MAX;
        for (uint64_t at = source_lines_next(source, start);
             at < end && source_lines_in_one_function(source, start, at);
             at = source_lines_next(source, at))
            mark_address(&lines, source, at, each->reached ? WITHIN_REACHED : UNKNOWN);
    }
    if (lines.count)
        qsort(lines.items, lines.count, sizeof *lines.items, by_line);
    return lines;
}

/* One copy of an inlined function may have a block on a brace where the copy that ran has no code.
 */
static bool is_only_a_brace(source_line at)
{
    size_t length;
    char *text = file_read(at.file, 16 * MIB, &length, &(error){0});
    const char *line = text;
    for (int number = 1; line && number < at.line; number++)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    bool only = line && line[strspn(line, " \t\r{}")] == '\n';
    free(text);
    return only;
}

static void add_range(string_list *ranges, source_line first, int last)
{
    if (first.line < last)
        string_list_take(ranges, alloc_format("%s:%d-%d", first.file, first.line, last));
    else if (!is_only_a_brace(first))
        string_list_take(ranges, alloc_format("%s:%d", first.file, first.line));
}

static string_list unreached_ranges(const line_list *lines)
{
    string_list ranges = {0};
    source_line first = {0}, last = {0};
    for (size_t i = 0; i <= lines->count; i++) {
        const marked_line *each = i < lines->count ? &lines->items[i] : NULL;
        bool same_file = each && last.file && strcmp(each->at.file, last.file) == 0;
        if (same_file && each->at.line == last.line)
            continue;
        bool unreached = each && each->kind == START_OF_UNREACHED;
        if (first.file && !(unreached && same_file)) {
            add_range(&ranges, first, last.line);
            first.file = NULL;
        }
        if (unreached && !first.file)
            first = each->at;
        if (each)
            last = each->at;
    }
    return ranges;
}

static void add_unreached_lines(session *work, const char *path, const block_list *blocks)
{
    source_lines *source = source_lines_open(path);
    line_list lines = source ? mark_lines(blocks, source) : (line_list){0};
    string_list ranges = unreached_ranges(&lines);
    size_t shown =
        work->given->verbose || ranges.count < RANGES_SHOWN ? ranges.count : RANGES_SHOWN;
    if (!lines.count)
        string_list_add(&work->notes, "  build it with -g to see which lines were never reached");
    else if (!ranges.count)
        string_list_add(&work->notes, "  the others are parts of lines that were reached");
    for (size_t i = 0; i < shown; i++)
        string_list_take(&work->notes, alloc_format("  never reached: %s", ranges.items[i]));
    if (shown < ranges.count)
        string_list_take(&work->notes, alloc_format("  and %zu more ranges; --verbose shows all",
                                                    ranges.count - shown));
    string_list_free(&ranges);
    free(lines.items);
    source_lines_close(source);
}

static size_t library_count(const trace *shared)
{
    return shared ? (size_t)min64(shared->library_count, MOST_TRACED_LIBRARIES) : 0;
}

static void add_blocks(const tracer *from, const char *path, block_list *blocks)
{
    const trace *shared = tracer_trace(from);
    for (size_t i = 0; i < library_count(shared); i++) {
        const traced_library *library = &shared->libraries[i];
        if (strncmp(library->path, path, sizeof library->path) != 0)
            continue;
        blocks_add(blocks, library, shared->listed,
                   (size_t)min64(shared->listed_count, MOST_BLOCKS), false);
        blocks_add(blocks, library, from->places, from->reached.count, true);
    }
}

static void describe_library(explorer *knowledge, const char *path)
{
    session *work = knowledge->work;
    block_list blocks = {0};
    for (size_t i = 0; i < work->backends.count; i++)
        add_blocks(&knowledge->targets[i].tracer, path, &blocks);
    bool complete = blocks_complete(&blocks, path) && blocks.count;
    size_t reached = 0;
    for (size_t i = 0; i < blocks.count; i++)
        reached += blocks.items[i].reached;
    string_list_take(&work->notes,
                     complete ? alloc_format("%s: reached %zu of its %zu traced blocks (%zu%%)",
                                             path_name(path), reached, blocks.count,
                                             100 * reached / blocks.count)
                              : alloc_format("%s: reached %zu traced block%s", path_name(path),
                                             reached, text_plural((int64_t)reached)));
    if (complete && reached < blocks.count)
        add_unreached_lines(work, path, &blocks);
    free(blocks.items);
}

void coverage_add_notes(explorer *knowledge)
{
    size_t count = knowledge->work->backends.count;
    for (size_t i = 0; i < count; i++)
        if (tracer_trace(&knowledge->targets[i].tracer))
            tracer_flush(&knowledge->targets[i].tracer);
    hash_map described = {0};
    for (size_t i = 0; i < count; i++) {
        const trace *shared = tracer_trace(&knowledge->targets[i].tracer);
        for (size_t j = 0; j < library_count(shared); j++) {
            char *path = alloc_format("%.*s", PATH_MAX, shared->libraries[j].path);
            if (hash_map_is_new(&described, hash_text(0, path)))
                describe_library(knowledge, path);
            free(path);
        }
    }
    hash_map_free(&described);
}
