#include "io/raw.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

enum flow raw_read(struct raw_file *file, struct buffer *out, struct error *err)
{
    RESERVE(*out, READ_CHUNK / 4);
    while (!file->ended) {
        ssize_t got = read(file->fd, out->at + out->len, LESSER(out->cap - out->len, READ_CHUNK));

        if (got > 0) {
            out->len += (size_t)got;
            return FLOW_MORE;
        }
        if (got == 0) {
            file->ended = true;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = file->fd, .events = POLLIN}, 1, -1);
        } else if (errno != EINTR) {
            error_set(err, ERROR_UNKNOWN, "%s", strerror(errno));
            return FLOW_FAILED;
        }
    }
    return FLOW_END;
}
