#include "runner/loaded.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/text_buffer.h"
#include "runner/elf_file.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool belongs_to_the_machine(const char *path)
{
    static const char *const names[] = {
        "ld-linux*",   "ld64.so*",       "linux-vdso*",    "libc.so*",
        "libm.so*",    "libmvec.so*",    "libdl.so*",      "librt.so*",
        "libutil.so*", "libpthread.so*", "libresolv.so*",  "libnss_*",
        "libcuda.so*", "libnvidia-*",    "lib[at]san.so*", "libubsan.so*"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (fnmatch(names[i], path_name(path), 0) == 0)
            return true;
    return false;
}

/* Of a Python kernel's sources and data. */
static uint64_t hash_contents(const char *path)
{
    size_t length = 0;
    char *contents = file_read(path, 1024 * (size_t)MIB, &length, &(error){0});
    uint64_t hash = contents ? hash_bytes(0, contents, length) : 0;
    free(contents);
    return hash;
}

static void add_once(loaded_list *list, const char *path)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].path, path) == 0)
            return;
    loaded_file added = {alloc_string(path), 0};
    if (!elf_code_hash(path, &added.hash, &(error){0}))
        added.hash = hash_contents(path);
    list->items = alloc_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = added;
}

void loaded_update(loaded_list *list, runner *source, bool start)
{
    if (!runner_is_resident(source))
        return;
    string_list paths = source->kind->list_files(source, start);
    for (size_t i = 0; i < paths.count; i++)
        if (i == 0 || !belongs_to_the_machine(paths.items[i]))
            add_once(list, paths.items[i]);
    string_list_free(&paths);
}

uint64_t loaded_hash(const loaded_list *list)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < list->count; i++)
        sum += list->items[i].hash;
    return sum;
}

/* An empty file may have the hash of one that cannot be read. */
static bool is_hashed(const loaded_file *file)
{
    struct stat status;
    return file->hash || (stat(file->path, &status) == 0 && !status.st_size);
}

static bool has_twin(const loaded_list *list, const loaded_file *wanted)
{
    for (const loaded_file *each = list->items + 1; each < list->items + list->count; each++)
        if (each->hash == wanted->hash && is_hashed(each) &&
            strcmp(path_name(each->path), path_name(wanted->path)) == 0)
            return true;
    return false;
}

bool loaded_are_equal(const loaded_list *a, const loaded_list *b)
{
    bool equal = a->count && a->count == b->count && a->items[0].hash &&
                 a->items[0].hash == b->items[0].hash;
    for (size_t i = 1; equal && i < a->count; i++)
        equal = has_twin(b, &a->items[i]) && has_twin(a, &b->items[i]);
    return equal;
}

const loaded_file *loaded_namesake(const loaded_list *list, const loaded_file *wanted)
{
    const loaded_file *found = NULL;
    for (const loaded_file *each = list->items + 1; each < list->items + list->count; each++) {
        if (strcmp(each->path, wanted->path) == 0)
            return each;
        if (!found && strcmp(path_name(each->path), path_name(wanted->path)) == 0)
            found = each;
    }
    return found;
}

bool loaded_is_python_package(const loaded_file *file)
{
    return text_has_suffix(file->path, ".dist-info/RECORD");
}

char *loaded_describe_new(loaded_list *list)
{
    text_buffer text;
    FILE *out = text_buffer_open(&text);
    for (size_t i = list->described; i < list->count; i++)
        fprintf(out, "%s%s %s", i > list->described ? "; " : "", list->items[i].path,
                hash_name(list->items[i].hash).text);
    list->described = list->count;
    return text_buffer_close(&text);
}

void loaded_free(loaded_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i].path);
    free(list->items);
    *list = (loaded_list){0};
}
