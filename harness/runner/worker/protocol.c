#include "runner/worker/protocol.h"

#include "base/numbers.h"
#include "tensor/poison.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HOST_ALIGNMENT = 64 };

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

size_t placed_span(size_t bytes)
{
    return round_up(bytes, (size_t)getpagesize());
}

size_t placed_offset(size_t bytes, placement where)
{
    return where == AGAINST_LOWER ? 0 : placed_span(bytes) - round_up(bytes, HOST_ALIGNMENT);
}

void placed_poison_slack(void *pages, size_t bytes, placement where, uint32_t pattern)
{
    size_t start = placed_offset(bytes, where), end = start + bytes;
    poison_fill(pages, start, pattern, 0);
    poison_fill((char *)pages + end, placed_span(bytes) - end, pattern, end);
}
