/* Google Benchmark's JSON reporter from C. One reporter takes the whole run, since each of the
 * library's own runs would start its file afresh. */
#ifndef RENDER_JSON_SHIM_H
#define RENDER_JSON_SHIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct json_reporter json_reporter;

/* Text must be UTF-8 without control characters, which the reporter does not escape. */
typedef struct {
    const char *name, *label;
    const char *failure;   /* or NULL */
    const double *samples; /* seconds a call */
    int sample_count;      /* 0 if it was not timed */
    int64_t calls;         /* in each sample */
    double flops, bytes;   /* of one call */
} json_entry;

/* `context` is keys and values in turn, then NULL. */
json_reporter *json_reporter_open(const char *const *context);
void json_reporter_add(json_reporter *self, const json_entry *entry);
/* Returns the text, for the caller to free. */
char *json_reporter_close(json_reporter *self);

#ifdef __cplusplus
}
#endif

#endif
