#include "base/alloc.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local jmp_buf *guard;
static unfinished *innermost;

bool alloc_guard(void (*work)(void *context), void *context)
{
    jmp_buf here;
    if (setjmp(here))
        return false;
    guard = &here;
    work(context);
    guard = NULL;
    return true;
}

void unfinished_begin(unfinished *self)
{
    self->outer = innermost;
    innermost = self;
}

void unfinished_end(const unfinished *self)
{
    innermost = self->outer;
}

void alloc_check_errno(void)
{
    if (errno == ENOMEM)
        alloc_checked(NULL);
}

void alloc_check_room(size_t bytes)
{
    void *volatile room = alloc_checked(malloc(bytes));
    free(room);
}

void *alloc_checked(void *memory)
{
    if (memory)
        return memory;
    jmp_buf *target = guard;
    guard = NULL;
    for (const unfinished *each; (each = innermost);) {
        innermost = each->outer;
        each->remove(each->path);
    }
    if (target)
        longjmp(*target, 1);
    abort();
}

void *alloc_zeroed(size_t count, size_t size)
{
    return alloc_checked(calloc(count ? count : 1, size));
}

void *alloc_copy(const void *items, size_t count, size_t size)
{
    void *copy = alloc_zeroed(count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *alloc_string(const char *string)
{
    return alloc_checked(strdup(string));
}

char *alloc_string_or_null(const char *string)
{
    return string ? alloc_string(string) : NULL;
}

char *alloc_format(const char *format, ...)
{
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    return alloc_checked(length < 0 ? NULL : string);
}

void *alloc_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (count & (count - 1))
        return items;
    return alloc_checked(reallocarray(items, count ? 2 * count : 1, size));
}

void string_list_take(string_list *list, char *string)
{
    list->items = alloc_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = string;
}

void string_list_add(string_list *list, const char *string)
{
    string_list_take(list, alloc_string(string));
}

void string_list_extend(string_list *list, const string_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        string_list_add(list, more->items[i]);
}

string_list string_list_copy(const string_list *list)
{
    string_list copy = {0};
    string_list_extend(&copy, list);
    return copy;
}

void string_list_free(string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (string_list){0};
}
