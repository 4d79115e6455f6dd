#include "runner/worker/gpu_hold.h"

#include "base/files.h"
#include "base/text.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

static void open_if_gpu(const char *link)
{
    char *path = path_real(link);
    /* A failure costs only time. */
    if (path && fnmatch("nvidia+([0-9])", path_name(path), FNM_EXTMATCH) == 0)
        open(path, O_RDONLY | O_CLOEXEC);
    free(path);
}

void gpu_hold(pid_t worker)
{
    static bool held;
    if (held)
        return;
    held = true;
    short_text folder = text_short("/proc/%d/fd", (int)worker);
    string_list files = folder_stems(folder.text, "");
    for (size_t i = 0; i < files.count; i++)
        open_if_gpu(text_short("%s/%s", folder.text, files.items[i]).text);
    string_list_free(&files);
}
