/* The input is the batch file "self", beside one called "shapes" in a folder of their own. */
#include "round_trip.h"

#include "base/file_write.h"

static char folder[4096];

static void leave_folder(void)
{
    unlink("self");
    unlink("shapes");
    rmdir(folder);
}

static void enter_folder(const char *input_path)
{
    const char *parent = getenv("TMPDIR");
    text_set(folder, sizeof folder, "%s/convrig-fuzz-XXXXXX", parent ? parent : "/tmp");
    require(
        mkdtemp(folder) && chdir(folder) == 0 && symlink(input_path, "self") == 0 &&
            file_write("shapes", "ic3oc4ih8kh3n\"a*2\" --dir=BWD_D g2ic4oc4iw9kw2", &(error){0}),
        "the folder can be made");
    atexit(leave_folder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Without slashes, --batch can name no other file. */
    char *text = alloc_zeroed(size, 1);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(data[i] == '/' ? '.' : data[i]);
    short_text path = path_holding(text, size);
    free(text);
    if (!*folder)
        enter_folder(path.text);
    import_and_print("self", "benchdnn");
    return 0;
}
