#include "runner/trace/source_lines.h"

#include "base/alloc.h"
#include "base/hash_map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct source_lines {
    int fd;
    Dwarf *dwarf;
    Dwarf_Die unit, function; /* of the last address, which the next is likely to share */
    hash_map numbers;
    string_list names; /* of the files, as they are shown */
};

source_lines *source_lines_open(const char *library)
{
    int fd = open(library, O_RDONLY | O_CLOEXEC);
    Dwarf *dwarf = fd >= 0 ? dwarf_begin(fd, DWARF_C_READ) : NULL;
    if (dwarf)
        return alloc_copy(&(source_lines){fd, dwarf}, 1, sizeof(source_lines));
    if (fd >= 0)
        close(fd);
    return NULL;
}

void source_lines_close(source_lines *self)
{
    if (!self)
        return;
    dwarf_end(self->dwarf);
    close(self->fd);
    hash_map_free(&self->numbers);
    string_list_free(&self->names);
    free(self);
}

/* dwarf_addrdie needs .debug_aranges, which clang leaves out. */
static bool find_unit(source_lines *self, uint64_t address)
{
    if (self->unit.addr && dwarf_haspc(&self->unit, address) > 0)
        return true;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(self->dwarf, unit, &unit, NULL, NULL, &self->unit, NULL) == 0;)
        if (dwarf_haspc(&self->unit, address) > 0)
            return true;
    self->unit = (Dwarf_Die){0};
    return false;
}

static bool is_users(source_line at)
{
    static const char *const headers[] = {"/usr/include/", "/lib/gcc/", "/lib/clang/",
                                          "/include/c++/", "include/convrig/"};
    for (size_t i = 0; at.file && i < COUNT_OF(headers); i++)
        if (strstr(at.file, headers[i]))
            return false;
    return at.file && at.line > 0;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Word value = 0;
    dwarf_formudata(dwarf_attr(entry, name, &(Dwarf_Attribute){0}), &value);
    return value;
}

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    return dwarf_formstring(dwarf_attr(entry, name, &(Dwarf_Attribute){0}));
}

static char *name_to_show(Dwarf_Die *unit, const char *file)
{
    const char *built_in = text_of(unit, DW_AT_comp_dir);
    char *whole =
        *file == '/' || !built_in ? alloc_string(file) : alloc_format("%s/%s", built_in, file);
    char *real = realpath(whole, NULL), *here = getcwd(NULL, 0);
    size_t length = here ? strlen(here) : 0;
    bool below = real && here && strncmp(real, here, length) == 0 && real[length] == '/';
    char *shown = alloc_string(below ? real + length + 1 : real ? real : file);
    free(whole);
    free(real);
    free(here);
    return shown;
}

typedef struct {
    source_lines *source;
    uint64_t address;
    line_visitor *visit;
    void *context;
} line_search;

static void visit_if_users(const line_search *search, source_line at)
{
    source_lines *self = search->source;
    if (!is_users(at))
        return;
    size_t number = hash_map_add(&self->numbers, (uintptr_t)at.file);
    if (number == self->names.count)
        string_list_take(&self->names, name_to_show(&self->unit, at.file));
    search->visit(search->context, (source_line){self->names.items[number], at.line});
}

/* Goes down through the scopes that hold the address, so the innermost call comes last. */
static void visit_calls(const line_search *search, Dwarf_Die *scope, Dwarf_Files *files)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_haspc(&child, search->address) <= 0)
            continue;
        if (dwarf_tag(&child) == DW_TAG_inlined_subroutine)
            visit_if_users(
                search,
                (source_line){dwarf_filesrc(files, number_of(&child, DW_AT_call_file), NULL, NULL),
                              (int)number_of(&child, DW_AT_call_line)});
        visit_calls(search, &child, files);
    }
}

static void visit_row(const line_search *search, Dwarf_Line *row)
{
    source_line at = {row ? dwarf_linesrc(row, NULL, NULL) : NULL};
    bool is_past_the_code = false;
    dwarf_lineendsequence(row, &is_past_the_code);
    if (!is_past_the_code && dwarf_lineno(row, &at.line) == 0)
        visit_if_users(search, at);
}

static Dwarf_Addr address_of_row(Dwarf_Lines *rows, size_t index)
{
    Dwarf_Addr address = UINT64_MAX;
    dwarf_lineaddr(dwarf_onesrcline(rows, index), &address);
    return address;
}

typedef struct {
    uint64_t address;
    Dwarf_Die *found;
} function_search;

static int keep_if_it_holds(Dwarf_Die *function, void *context)
{
    function_search *search = context;
    if (dwarf_haspc(function, search->address) <= 0)
        return DWARF_CB_OK;
    *search->found = *function;
    return DWARF_CB_ABORT;
}

/* The index of the first row after the address. */
static size_t row_after(source_lines *self, uint64_t address, Dwarf_Lines **rows)
{
    size_t low = 0, high = 0;
    *rows = NULL;
    if (!find_unit(self, address) || dwarf_getsrclines(&self->unit, rows, &high) != 0)
        return 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (address_of_row(*rows, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t source_lines_next(source_lines *self, uint64_t address)
{
    Dwarf_Lines *rows;
    size_t index = row_after(self, address, &rows);
    return address_of_row(rows, index);
}

static bool function_holds(source_lines *self, uint64_t address)
{
    return self->function.addr && dwarf_haspc(&self->function, address) > 0;
}

bool source_lines_in_one_function(source_lines *self, uint64_t address, uint64_t other)
{
    if (!function_holds(self, address) && find_unit(self, address))
        dwarf_getfuncs(&self->unit, keep_if_it_holds, &(function_search){address, &self->function},
                       0);
    return function_holds(self, address) && function_holds(self, other);
}

bool source_lines_is_by_gcc(source_lines *self, uint64_t address)
{
    const char *producer = find_unit(self, address) ? text_of(&self->unit, DW_AT_producer) : NULL;
    return producer && strncmp(producer, "GNU", strlen("GNU")) == 0;
}

/* The line of the instruction itself comes last. */
void source_lines_visit(source_lines *self, uint64_t address, line_visitor *visit, void *context)
{
    line_search search = {self, address, visit, context};
    Dwarf_Lines *rows;
    size_t end = row_after(self, address, &rows), first = end;
    if (!end)
        return;
    while (first > 0 && address_of_row(rows, first - 1) == address_of_row(rows, end - 1))
        first--;
    for (size_t i = first; i + 1 < end; i++)
        visit_row(&search, dwarf_onesrcline(rows, i));
    Dwarf_Files *files;
    if (source_lines_in_one_function(self, address, address) &&
        dwarf_getsrcfiles(&self->unit, &files, NULL) == 0)
        visit_calls(&search, &self->function, files);
    visit_row(&search, dwarf_onesrcline(rows, end - 1));
}

static void keep_line(void *kept, source_line line)
{
    *(source_line *)kept = line;
}

source_line source_lines_find(source_lines *self, uint64_t address)
{
    source_line last = {0};
    source_lines_visit(self, address, keep_line, &last);
    return last;
}
