#include "runner/worker/stack.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <unwind.h>

typedef struct {
    int socket, sent;
    bool past_handler;
} walk;

static _Unwind_Reason_Code send_frame(struct _Unwind_Context *context, void *argument)
{
    static stack_frame frame;
    walk *self = argument;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    address -= !interrupted; /* a return address may belong to the line after the call */
    self->past_handler |= interrupted;
    const void *code = (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
    struct link_map *library = NULL;
    if (!self->past_handler || !dladdr1(code, &(Dl_info){0}, (void **)&library, RTLD_DL_LINKMAP) ||
        !*library->l_name)
        return _URC_NO_REASON;
    frame.address = address - library->l_addr;
    strncpy(frame.library, library->l_name, sizeof frame.library - 1);
    bool sent = send(self->socket, &frame, sizeof frame, MSG_NOSIGNAL) > 0;
    return sent && ++self->sent < MOST_STACK_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void stack_send(int socket)
{
    _Unwind_Backtrace(send_frame, &(walk){socket});
}
