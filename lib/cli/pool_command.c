#include "cli/pool_command.h"

#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_VARIABLE = 64 << 10, /* Linux allows twice this for one, and as little for all */
    FIRST_KEPT_FD = 20,          /* past those that scripts redirect */
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

static const int passed_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                     SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

/* A copy of the descriptor that survives exec. */
static int inheritable(int fd, struct error *err)
{
    int copy = fd < 0 ? fd : fcntl(fd, F_DUPFD, FIRST_KEPT_FD);

    if (copy < 0)
        error_set(err, ERROR_UNKNOWN, "no descriptor to pass on: %s", strerror(errno));
    return copy;
}

static bool set_variable(const char *name, const char *value, const char *rival, struct error *err)
{
    return (setenv(name, value, 1) == 0 && unsetenv(rival) == 0) ||
           FAIL(err, "%s: %s", name, strerror(errno));
}

/* A long set goes in a file that has no name but the command's descriptor, so no kill leaves it
 * behind. */
static bool export_set(struct store *store, const struct rset *set, struct error *err)
{
    SCOPED struct buffer text = {0};

    put_rset(store, &text, set);
    if (text.len <= LONGEST_VARIABLE)
        return set_variable("RSET", buffer_string(&text), "RSET_FILE", err);
    int fd = inheritable(memfd_create("rset", MFD_CLOEXEC), err);

    put_char(&text, '\n');
    if (fd < 0 || !write_all(fd, buffer_text(&text), err))
        return false;
    text.len = 0;
    put_format(&text, "/proc/%ld/fd/%d", (long)getpid(), fd);
    return set_variable("RSET_FILE", buffer_string(&text), "RSET", err);
}

static _Noreturn void become(struct store *store, const char *const *argv, const struct rset *set,
                             int keep, struct error *err)
{
    char *const *words;
    int status = STATUS_UNKNOWN;

    /* exec changes no word, though its type does not say so. */
    memcpy((void *)&words, (const void *)&argv, sizeof words);
    if ((keep < 0 || inheritable(keep, err) >= 0) && export_set(store, set, err)) {
        execvp(argv[0], words);
        status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
        error_set(err, ERROR_UNKNOWN, "%s: %s", argv[0], strerror(errno));
    }
    cli_say(err->message);
    _exit(status);
}

static bool attend(pid_t child, const sigset_t *signals, int *ending, struct error *err)
{
    pid_t ended;

    while (!(ended = waitpid(child, ending, WNOHANG))) {
        siginfo_t info;
        int number = sigwaitinfo(signals, &info);

        /* A terminal's keys reach the command by themselves; its hang-up may reach only us. */
        if (number > 0 && number != SIGCHLD && (info.si_code != SI_KERNEL || number == SIGHUP))
            kill(child, number);
    }
    return ended == child || FAIL(err, "lost the command: %s", strerror(errno));
}

bool command_run(const struct cli *cli, const char *const *argv, const struct rset *set, int keep,
                 int *ending, struct error *err)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++)
        sigaddset(&signals, passed_signals[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    pid_t child = fork();

    if (child < 0)
        return FAIL(err, "%s: %s", argv[0], strerror(errno));
    if (child > 0)
        return attend(child, &signals, ending, err);
    process_hand_on(&cli->inherited);
    become(cli->store, argv, set, keep, err);
}

int command_follow(int ending)
{
    sigset_t fatal;

    if (!WIFSIGNALED(ending))
        return WEXITSTATUS(ending);
    /* Our core dump would replace the command's. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)signal(WTERMSIG(ending), SIG_DFL);
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(ending));
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    (void)raise(WTERMSIG(ending));
    return 128 + WTERMSIG(ending);
}
