#include "runner/kept.h"

#include "base/file_write.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/interrupt.h"
#include "base/python.h"
#include "runner/elf_file.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

/* Modules share big libraries, such as cuDNN, through hard links. */
typedef struct {
    string_list sources, copies;
} copied_files;

bool kept_exists(const char *folder)
{
    char *manifest = alloc_format("%s/" KEPT_MANIFEST, folder);
    bool exists = access(manifest, F_OK) == 0;
    free(manifest);
    return exists;
}

char *kept_python_file(const char *folder)
{
    char *pointer = alloc_format("%s/" KEPT_PYTHON_MODULE, folder);
    char *relative = file_line_after(pointer, "");
    char *path = relative ? alloc_format("%s/" KEPT_PYTHON "/%s", folder, relative) : NULL;
    free(relative);
    free(pointer);
    return path;
}

static bool keep_file(copied_files *done, const char *source, const char *folder, const char *name,
                      error *err)
{
    char *copy = alloc_format("%s/%s", folder, name);
    bool ok = access(copy, F_OK) == 0;
    for (size_t i = 0; !ok && i < done->sources.count; i++)
        ok = strcmp(done->sources.items[i], source) == 0 && link(done->copies.items[i], copy) == 0;
    ok = ok || (file_copy(source, copy, err) && elf_detach(copy, err));
    string_list_add(&done->sources, source);
    string_list_take(&done->copies, copy);
    return ok;
}

/* A library may load its other parts only when a case needs them, as libcudnn.so.9 does
 * libcudnn_ops.so.9. */
static bool keep_companions(copied_files *done, const char *library, const char *folder, error *err)
{
    const char *name = path_name(library), *suffix = strstr(name, ".so.");
    if (!suffix)
        return true;
    char *scratch = alloc_string(library);
    const char *beside = dirname(scratch);
    size_t length = (size_t)(suffix - name);
    string_list stems = folder_stems(beside, suffix);
    bool ok = true;
    for (size_t i = 0; ok && i < stems.count; i++) {
        if (strncmp(stems.items[i], name, length) != 0 || stems.items[i][length] != '_')
            continue;
        char *companion = alloc_format("%s/%s%s", beside, stems.items[i], suffix);
        ok = access(companion, R_OK) != 0 ||
             keep_file(done, companion, folder, path_name(companion), err);
        free(companion);
    }
    string_list_free(&stems);
    free(scratch);
    return ok;
}

/* The length, with its slash, of the folder that the file imports from: above its package, if any.
 */
static size_t import_root_length(const char *path)
{
    for (size_t length = (size_t)(path_name(path) - path);;) {
        char *marker = alloc_format("%.*s__init__.py", (int)length, path);
        bool in_package = length > 1 && access(marker, F_OK) == 0;
        free(marker);
        if (!in_package)
            return length;
        length = (size_t)((const char *)memrchr(path, '/', length - 1) - path) + 1;
    }
}

static bool keep_python(const loaded_list *files, const char *folder, size_t *count, error *err)
{
    const char *own = files->items[0].path;
    size_t root = import_root_length(own);
    bool ok = true;
    *count = 0;
    for (const loaded_file *each = files->items; ok && each < files->items + files->count; each++) {
        if (strncmp(each->path, own, root) != 0 || loaded_is_python_package(each))
            continue;
        char *copy = alloc_format("%s/" KEPT_PYTHON "/%s", folder, each->path + root);
        char *parent = alloc_string(copy);
        ok = make_folders(dirname(parent), err) && file_copy(each->path, copy, err);
        ++*count;
        free(parent);
        free(copy);
    }
    char *pointer = alloc_format("%s/" KEPT_PYTHON_MODULE, folder);
    ok = ok && file_write(pointer, own + root, err);
    free(pointer);
    return ok;
}

static bool keep_module(copied_files *done, const loaded_list *files, const char *folder,
                        error *err)
{
    char *libraries = alloc_format("%s/" KEPT_LIBRARIES, folder);
    bool ok = make_folders(libraries, err) &&
              keep_file(done, files->items[0].path, folder, KEPT_MODULE, err);
    for (const loaded_file *each = files->items + 1; ok && each < files->items + files->count;
         each++)
        ok = keep_file(done, each->path, libraries, path_name(each->path), err) &&
             keep_companions(done, each->path, libraries, err);
    free(libraries);
    return ok;
}

/* What the backends of one module load, up to and including their first plan. */
static loaded_list files_of_module(backend *first, const backend *end, int threads)
{
    loaded_list files = {0};
    for (backend *each = first; each < end; each++) {
        if (strcmp(first->runner->source, each->runner->source) != 0)
            continue;
        free(backend_prepare_tiny(each, threads));
        loaded_update(&files, each->runner, true);
        runner_restart(each->runner);
    }
    return files;
}

static bool keep_modules(const char *folder, backend_list *backends, int threads,
                         string_list *lines, error *err)
{
    copied_files done = {0};
    backend *end = backends->items + backends->count;
    bool ok = true;
    for (backend *each = backends->items; ok && each < end; each++) {
        const runner *kernel = each->runner;
        if (backend_list_find_source(backends, kernel->source) != each)
            continue;
        short_text name = runner_name(kernel->label);
        char *place = kernel->given_as ? alloc_format("%s/" KEPT_PLUGINS "/%zu-%s", folder,
                                                      lines->count + 1, name.text)
                                       : alloc_format("%s/" KEPT_BUILT_IN "/%s", folder, name.text);
        loaded_list files = files_of_module(each, end, threads);
        bool python = is_python_file(kernel->source);
        size_t count = files.count;
        ok = !count   ? error_fail(err, "%s cannot be loaded", each->runner->label)
             : python ? keep_python(&files, place, &count, err)
                      : keep_module(&done, &files, place, err);
        if (ok)
            string_list_take(lines, alloc_format("%s, with %zu %s",
                                                 kernel->given_as ? kernel->given_as : name.text,
                                                 count - 1,
                                                 python ? count == 2 ? "other file" : "other files"
                                                 : count == 2 ? "library"
                                                              : "libraries"));
        loaded_free(&files);
        free(place);
    }
    string_list_free(&done.sources);
    string_list_free(&done.copies);
    return ok && (!interrupt_requested() || error_fail(err, "interrupted"));
}

/* One that cannot plan would not load all its libraries. */
static bool check_available(backend_list *backends, int threads, error *err)
{
    bool ok = backends->count || error_fail(err, "no backend is available");
    for (backend *each = backends->items; ok && each < backends->items + backends->count; each++) {
        char *cause = each->named ? backend_probe(each, threads) : NULL;
        ok = !cause || error_fail(err, "%s is unavailable: %s", each->runner->label, cause);
        free(cause);
    }
    return ok;
}

static bool write_manifest(const char *folder, const char *label, error *err)
{
    char *path = alloc_format("%s/" KEPT_MANIFEST, folder);
    text_buffer manifest;
    FILE *out = text_buffer_open(&manifest);
    fprintf(out, "format: %d\nconvrig: %s\nkept: %s\nlabel: ", KEPT_FORMAT, CONVRIG_VERSION,
            text_utc(time(NULL)).text);
    text_print(out, label ? label : "");
    fputc('\n', out);
    bool ok = file_write_buffer(path, &manifest, err);
    free(path);
    return ok;
}

bool kept_write(const char *folder, backend_list *backends, int threads, const char *label,
                string_list *lines, error *err)
{
    staged_folder staged;
    if (!check_available(backends, threads, err) || !staged_folder_open(&staged, folder, err))
        return false;
    bool ok = keep_modules(staged.path, backends, threads, lines, err) &&
              write_manifest(staged.path, label, err) && staged_folder_publish(&staged, err);
    staged_folder_close(&staged);
    return ok;
}
