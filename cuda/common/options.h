/* A backend's options: KEY=VALUE, separated by commas. */
#ifndef CUDA_COMMON_OPTIONS_H
#define CUDA_COMMON_OPTIONS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *key;
    char value[320]; /* holds the default, and is overwritten when the option is given */
} backend_option;

/* Fails on an unknown key, and on a value that is missing or too long. */
const char *options_parse(const char *text, backend_option *options, size_t count);

/* The value as a whole number from 1 to 65535. */
const char *option_count(const backend_option *option, int *count);

#ifdef __cplusplus
}
#endif

#endif
