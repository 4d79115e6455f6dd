#include "runner/worker/protocol.h"

#include <errno.h>
#include <math.h>
#include <sys/socket.h>
#include <unistd.h>

bool reply_fail(reply *answer, reply_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vset(answer->note, sizeof answer->note, format, arguments);
    va_end(arguments);
    answer->status = status;
    return false;
}

#define IS_TEXT(array) (memchr(array, '\0', sizeof(array)) != NULL)
#define IS_FLAG(member) (*(const unsigned char *)&(member) <= 1)

static bool is_amount(double value)
{
    return isfinite(value) && value >= 0;
}

bool reply_is_sound(const reply *answer)
{
    const violation *found = &answer->violation;
    const sample_result *sample = &answer->sample;
    const backend_facts *facts = &answer->facts;
    return (unsigned)answer->status <= REPLY_CRASHED &&
           (unsigned)found->kind <= VIOLATION_WILD_ADDRESS &&
           (unsigned)found->access <= ACCESS_WRITE && (unsigned)found->buffer < BUFFER_COUNT &&
           (unsigned)facts->layout < LAYOUT_COUNT && (unsigned)facts->memory <= CONVRIG_CUDA &&
           IS_TEXT(answer->note) && IS_TEXT(answer->device) && IS_TEXT(answer->versions) &&
           IS_TEXT(facts->name) && IS_FLAG(facts->packs_weights) && IS_FLAG(answer->has_threads) &&
           IS_FLAG(facts->traced) && IS_TEXT(answer->source_line) &&
           IS_FLAG(sample->capture_failed) && IS_FLAG(sample->throttled) &&
           IS_FLAG(sample->output_changed) && is_amount(sample->seconds) &&
           is_amount(sample->checked_seconds) && is_amount(sample->seconds_a_timed) &&
           is_amount(answer->call.seconds) && answer->call.calls >= 0 &&
           answer->call.calls <= INT32_MAX && is_amount(answer->peak);
}

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int[TENSOR_COUNT]))];
} descriptor_space;

/* The socket carries only real descriptors, so the request goes with a mask of which they are. */
bool protocol_send(int socket, const request *message, const int *fds)
{
    int real[TENSOR_COUNT];
    size_t count = 0;
    unsigned mask = 0;
    for (int id = 0; fds && id < TENSOR_COUNT; id++) {
        if (fds[id] >= 0) {
            real[count++] = fds[id];
            mask |= 1u << id;
        }
    }
    descriptor_space space = {0};
    struct iovec parts[] = {{(void *)message, sizeof *message}, {&mask, sizeof mask}};
    struct msghdr header = {.msg_iov = parts, .msg_iovlen = 2};
    if (count) {
        header.msg_control = &space;
        header.msg_controllen = CMSG_SPACE(count * sizeof(int));
        space.header = (struct cmsghdr){.cmsg_len = CMSG_LEN(count * sizeof(int)),
                                        .cmsg_level = SOL_SOCKET,
                                        .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&space.header), real, count * sizeof(int));
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) > 0;
}

bool protocol_receive(int socket, request *message, int fds[TENSOR_COUNT])
{
    unsigned mask = 0;
    descriptor_space space = {0};
    struct iovec parts[] = {{message, sizeof *message}, {&mask, sizeof mask}};
    struct msghdr header = {
        .msg_iov = parts, .msg_iovlen = 2, .msg_control = &space, .msg_controllen = sizeof space};
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC)) <= 0 ||
        header.msg_flags & MSG_CTRUNC)
        return false;
    int real[TENSOR_COUNT];
    memcpy(real, CMSG_DATA(&space.header), sizeof real);
    for (int id = 0, next = 0; id < TENSOR_COUNT; id++)
        fds[id] = mask >> id & 1 ? real[next++] : -1;
    return true;
}
