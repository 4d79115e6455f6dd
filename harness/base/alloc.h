/* Memory for bookkeeping. Running out abandons the command, so no caller has a failure to handle.
 * Tensors and other memory that grows with a case do not come from here. */
#ifndef BASE_ALLOC_H
#define BASE_ALLOC_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Calls `work`. If memory runs out in it, this returns false from there, and what `work` held is
 * not freed. Outside it, running out aborts the program. */
bool alloc_guard(void (*work)(void *context), void *context);

/* An unfinished file or folder, which is removed if memory runs out between these two calls. */
typedef struct unfinished {
    void (*remove)(const char *path);
    const char *path;
    struct unfinished *outer;
} unfinished;

void unfinished_begin(unfinished *self);
void unfinished_end(const unfinished *self);

/* After a library call has failed: it abandons the command if the cause was lack of memory. */
void alloc_check_errno(void);
/* Before a library call that would crash if memory ran out in it. */
void alloc_check_room(size_t bytes);

__attribute__((returns_nonnull)) void *alloc_checked(void *memory);
__attribute__((returns_nonnull)) void *alloc_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) char *alloc_string(const char *string);
__attribute__((returns_nonnull)) void *alloc_copy(const void *items, size_t count, size_t size);
char *alloc_string_or_null(const char *string);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *alloc_format(const char *format, ...);

/* Makes room for one more item in an array that has only ever grown through this function. */
__attribute__((returns_nonnull)) void *alloc_grow(void *items, size_t count, size_t size);

typedef struct {
    char **items;
    size_t count;
} string_list;

/* Adds a copy. */
void string_list_add(string_list *list, const char *string);
/* Adds an allocated string itself. */
void string_list_take(string_list *list, char *string);
void string_list_extend(string_list *list, const string_list *more);
string_list string_list_copy(const string_list *list);
void string_list_free(string_list *list);

#endif
