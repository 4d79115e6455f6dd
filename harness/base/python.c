#include "base/python.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>

bool is_python_file(const char *path)
{
    const char *extension = strrchr(path, '.');
    return extension && strcasecmp(extension, ".py") == 0;
}

const char *python_chosen(const string_list *variables)
{
    const char *chosen = getenv(PYTHON_VARIABLE);
    for (size_t i = 0; i < variables->count; i++)
        if (strncmp(variables->items[i], PYTHON_VARIABLE "=", sizeof PYTHON_VARIABLE) == 0)
            chosen = variables->items[i] + sizeof PYTHON_VARIABLE;
    return chosen && *chosen ? chosen : NULL;
}

char *python_package_file(const char *name)
{
    return installed_path(text_short(CONVRIG_PACKAGE_DIR "/%s", name).text);
}

bool python_start(const char *python, const char *module, const string_list *arguments,
                  const string_list *variables, int socket, pid_t *pid, error *err)
{
    string_list words = {0};
    string_list_add(&words, "/bin/sh"); /* to search the PATH */
    string_list_add(&words, "-c");
    string_list_add(&words, "command -v \"$0\" >/dev/null || exit 127; exec \"$0\" -u \"$@\"");
    string_list_add(&words, python);
    string_list_take(&words, python_package_file("_launch.py"));
    string_list_add(&words, module);
    string_list_extend(&words, arguments);
    string_list_take(&words, NULL);
    bool ok = process_start(words.items, variables, socket, pid, err);
    string_list_free(&words);
    return ok;
}
