/* What a command inherits from its parent, and hands on to a program that it runs. */
#ifndef RSETS_CLI_PROCESS_H
#define RSETS_CLI_PROCESS_H

#include <signal.h>

struct inheritance {
    sigset_t ignored, blocked;
};

/* Makes the signals and the standard streams behave alike under any parent. */
void process_prepare(struct inheritance *inherited);

/* Call before exec: the program gets the parent's signals, and the default for SIGXFSZ. */
void process_hand_on(const struct inheritance *inherited);

#endif
