#include "common/options.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *next_setting(const char *list)
{
    list += strcspn(list, ",");
    return *list ? list + 1 : list;
}

/* Whether a setting in `list` starts with `text`, followed by `then` or by the end of the list. */
static bool lists(const char *list, const char *text, size_t size, char then)
{
    for (; *list; list = next_setting(list))
        if (strncmp(list, text, size) == 0 && (!list[size] || list[size] == then))
            return true;
    return false;
}

bool option_is_set(const char *options, const char *setting)
{
    return lists(options, setting, strlen(setting), ',');
}

bool options_check(const char *options, const char *known, convrig_plan *plan)
{
    for (; *options; options = next_setting(options)) {
        size_t size = strcspn(options, ","), key = strcspn(options, "=,");
        if (!lists(known, options, size, ',')) {
            plan_note(plan, CONVRIG_ERROR, "unknown option '%.*s'; the options are %s",
                      size < 64 ? (int)size : 64, options, known);
            return false;
        }
        if (lists(next_setting(options), options, key, '=')) {
            plan_note(plan, CONVRIG_ERROR, "the option '%.*s' is given twice", (int)key, options);
            return false;
        }
    }
    return true;
}

int candidate_asked_for(const char *options, int most)
{
    for (int number = 1; number <= most; number++) {
        char setting[32];
        snprintf(setting, sizeof setting, "candidate=%d", number);
        if (option_is_set(options, setting))
            return number;
    }
    return option_is_set(options, "tune=off");
}

convrig_status plan_note(convrig_plan *plan, convrig_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(plan->note, sizeof plan->note, format, arguments);
    va_end(arguments);
    return status;
}
