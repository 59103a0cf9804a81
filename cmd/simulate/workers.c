#include "simulate/workers.h"

#include "cli/cli.h"
#include "io/codec.h"
#include "io/file.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* MOST_WORKERS leaves room under the usual limit of 1,024 open files. */
enum { CHUNK = 1 << 20, HELD_PER_WORKER = 32 << 20, MOST_WORKERS = 512, MOST_CPUS = 1 << 16 };

enum message_kind { MESSAGE_OUTPUT, MESSAGE_PROGRESS, MESSAGE_WARNING, MESSAGE_FAILURE };

struct message_header {
    size_t kind, len;
};

/* Without its parent, a child has nobody to tell of a failure. */
static void send_message(const struct worker *worker, enum message_kind kind, struct text bytes)
{
    const struct message_header header = {kind, bytes.len};
    struct error ignored;

    if (!write_all(worker->fd, BYTES_OF(header), &ignored) ||
        !write_all(worker->fd, bytes, &ignored))
        _exit(STATUS_UNKNOWN);
}

static void send_output(struct worker *worker)
{
    SCOPED struct buffer frame = {0};

    if (!worker->out.len)
        return;
    put_frame(&codec_zstd, &frame, buffer_text(&worker->out));
    send_message(worker, MESSAGE_OUTPUT, buffer_text(&frame));
    worker->out.len = 0;
}

void worker_drain(struct worker *worker)
{
    if (worker->out.len >= CHUNK)
        send_output(worker);
}

void worker_progress(struct worker *worker, double share)
{
    const unsigned thousandths = (unsigned)(share * 1000);

    if (thousandths == worker->thousandths)
        return;
    worker->thousandths = thousandths;
    send_message(worker, MESSAGE_PROGRESS, BYTES_OF(share));
}

static void send_warning(void *worker, const char *message)
{
    send_message(worker, MESSAGE_WARNING, text_of(message));
}

static _Noreturn void work(const struct tasks *tasks, size_t task, int fd, pid_t parent)
{
    struct worker worker = {.fd = fd};
    struct error err = {.warn = send_warning, .context = &worker};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(STATUS_UNKNOWN);
    if (!tasks->run(tasks->context, task, &worker, &err)) {
        send_message(&worker, MESSAGE_FAILURE, text_of(err.message));
        _exit(STATUS_UNKNOWN);
    }
    send_output(&worker);
    _exit(STATUS_YES);
}

struct child {
    pid_t pid;
    int fd;
    size_t task;
    double share;
};

struct parent {
    struct tasks *tasks;
    struct output *output;
    size_t workers;
    VECTOR(struct child) children; /* by task */
    size_t started, head;          /* the head's output is the one that is being written */
    struct buffer *held;           /* by task: its zstd frames */
    size_t held_bytes;
    struct buffer message;
    void *decoder;
};

static size_t count_cpus(void)
{
    const size_t size = CPU_ALLOC_SIZE(MOST_CPUS);
    SCOPED cpu_set_t *mask = memory_array(1, size);

    if (sched_getaffinity(0, size, mask) != 0)
        return 1;
    return (size_t)CPU_COUNT_S(size, mask);
}

static bool is_full(const struct parent *parent)
{
    return parent->held_bytes >= parent->workers * HELD_PER_WORKER;
}

static bool start_child(struct parent *parent, struct error *err)
{
    const pid_t own = getpid();
    int ends[2];

    if (pipe(ends) != 0)
        return FAIL(err, "cannot start a process: %s", strerror(errno));
    const pid_t pid = fork();

    if (pid == 0)
        work(parent->tasks, parent->started, ends[1], own);
    if (pid < 0) {
        error_set(err, ERROR_UNKNOWN, "cannot start a process: %s", strerror(errno));
        close(ends[0]);
    } else {
        PUSH(parent->children, (struct child){pid, ends[0], parent->started++, 0});
    }
    close(ends[1]);
    return pid > 0;
}

/* Where a limit on processes or files allows fewer children than there are CPUs, those serve. */
static bool start_children(struct parent *parent, struct error *err)
{
    while (parent->started < parent->tasks->count && parent->children.len < parent->workers &&
           !is_full(parent))
        if (!start_child(parent, err))
            return parent->children.len > 0;
    return true;
}

static bool read_exactly(int fd, void *bytes, size_t len)
{
    for (size_t done = 0; done < len;) {
        const ssize_t got = read(fd, (char *)bytes + done, len - done);

        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

/* False at the child's end. */
static bool read_message(int fd, struct message_header *header, struct buffer *message)
{
    if (!read_exactly(fd, header, sizeof *header))
        return false;
    message->len = 0;
    RESERVE(*message, header->len + 1);
    message->len = header->len;
    return read_exactly(fd, message->at, header->len);
}

static int wait_for(struct child *child)
{
    int status = 0;

    close(child->fd);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
    return status;
}

static bool end_child(struct child *child, struct error *err)
{
    const int status = wait_for(child);

    if (WIFSIGNALED(status))
        return FAIL(err, "its process was ended by a signal (%s)", strsignal(WTERMSIG(status)));
    return status == 0 || FAIL(err, "its process failed");
}

static bool hear(struct parent *parent, struct child *child, struct error *err)
{
    const struct tasks *tasks = parent->tasks;
    struct buffer *message = &parent->message;
    struct message_header header;

    if (!read_message(child->fd, &header, message))
        return end_child(child, err);
    switch ((enum message_kind)header.kind) {
    case MESSAGE_OUTPUT:
        put_text(&parent->held[child->task], buffer_text(message));
        parent->held_bytes += message->len;
        break;
    case MESSAGE_PROGRESS:
        memcpy(&child->share, message->at, sizeof child->share);
        break;
    case MESSAGE_WARNING:
        tasks->warn(tasks->context, child->task, buffer_string(message));
        break;
    case MESSAGE_FAILURE:
        return FAIL(err, "%s", buffer_string(message));
    }
    return true;
}

/* Takes a message from each child that has one. The first child is the head, and is always heard.
 */
static bool hear_children(struct parent *parent, struct error *err)
{
    const size_t count = is_full(parent) ? 1 : parent->children.len;
    struct pollfd polls[MOST_WORKERS];
    size_t kept = 0;

    for (size_t i = 0; i < count; i++)
        polls[i] = (struct pollfd){.fd = parent->children.at[i].fd, .events = POLLIN};
    if (poll(polls, count, 1000) < 0 && errno != EINTR)
        return FAIL(err, "cannot wait for a process: %s", strerror(errno));
    for (size_t i = 0; i < count; i++) {
        if (polls[i].revents && !hear(parent, &parent->children.at[i], err)) {
            parent->tasks->failed = parent->children.at[i].task;
            return false;
        }
    }
    VECTOR_EACH (const struct child, child, parent->children)
        if (child->pid)
            parent->children.at[kept++] = *child;
    parent->children.len = kept;
    return true;
}

static bool write_held(struct parent *parent, struct buffer *held, struct error *err)
{
    struct text rest = buffer_text(held);
    enum decoded decoded = DECODED_FRAME;

    while (rest.len || decoded == DECODED_SOME) {
        if (decoded == DECODED_FRAME)
            codec_zstd.reset(parent->decoder);
        decoded = codec_zstd.decode(parent->decoder, &rest, output_buffer(parent->output), err);
        if (decoded == DECODED_FAULT)
            return false;
        /* Only a frame's end is surely the end of a record. */
        if (decoded == DECODED_FRAME && !output_drain(parent->output, err))
            return false;
    }
    parent->held_bytes -= held->len;
    free(held->at);
    *held = (struct buffer){0};
    return true;
}

static bool write_due(struct parent *parent, struct error *err)
{
    for (; parent->head < parent->started; parent->head++) {
        if (!write_held(parent, &parent->held[parent->head], err))
            return false;
        if (parent->children.len && parent->children.at[0].task == parent->head)
            break;
    }
    return true;
}

static bool step(struct parent *parent, struct error *err)
{
    if (!start_children(parent, err) || !hear_children(parent, err) || !write_due(parent, err))
        return false;
    double done = (double)(parent->started - parent->children.len);

    VECTOR_EACH (const struct child, child, parent->children)
        done += child->share;
    parent->tasks->progress(parent->tasks->context, done);
    return true;
}

bool tasks_run(struct tasks *tasks, struct output *output, struct error *err)
{
    const size_t cpus = count_cpus();
    struct parent parent = {.tasks = tasks,
                            .output = output,
                            .workers = LESSER(cpus, MOST_WORKERS),
                            .held = memory_array(tasks->count, sizeof *parent.held),
                            .decoder = codec_zstd.create()};
    bool ok = true;

    tasks->failed = tasks->count;
    while (ok && parent.head < tasks->count)
        ok = step(&parent, err);
    VECTOR_EACH (struct child, child, parent.children) {
        if (!child->pid)
            continue;
        kill(child->pid, SIGKILL);
        wait_for(child);
    }
    for (size_t i = 0; i < tasks->count; i++)
        free(parent.held[i].at);
    free(parent.held);
    free(parent.children.at);
    free(parent.message.at);
    codec_zstd.destroy(parent.decoder);
    return ok;
}
