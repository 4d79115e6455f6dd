#include "stored/summaries.h"

bool html_write(const results *latest, const history *past, const char *path, error *err)
{
    (void)latest;
    (void)past;
    return error_fail(err, "cannot write %s: the page is not built yet", path);
}
