#include "results/inputs.h"

#include "base/files.h"
#include "base/tree.h"

#include <string.h>

string_list csv_files_in(const char *folder)
{
    string_list paths = {0};
    FTS *tree = tree_open(folder, FTS_PHYSICAL | FTS_COMFOLLOW);
    for (FTSENT *entry; tree && (entry = tree_next(tree));) {
        const char *extension = strrchr(entry->fts_name, '.');
        bool file = entry->fts_info == FTS_F ||
                    (entry->fts_info == FTS_SL && !path_is_folder(entry->fts_path));
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        /* A folder that cannot be opened is listed, so that reading it says why. */
        else if (entry->fts_info == FTS_DNR ||
                 (file && extension && strcasecmp(extension, ".csv") == 0))
            string_list_add(&paths, entry->fts_path);
    }
    if (tree)
        fts_close(tree);
    return paths;
}

bool check_not_an_input(const string_list *inputs, const char *output, error *err)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (file_is_same(output, inputs->items[i]))
            return error_fail(err, "writing %s would destroy results that are being read", output);
    return true;
}
