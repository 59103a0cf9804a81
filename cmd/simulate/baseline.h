/* Sets the recorded schedule beside its baseline: the replay of the unchanged trace on the
 * unchanged machine, under the first scenario's rules. */
#ifndef RSETS_SIMULATE_BASELINE_H
#define RSETS_SIMULATE_BASELINE_H

#include "simulate/replays.h"

/* As scenarios_replay, and then reports the agreement if the settings or the site ask for it. */
bool replay_and_compare(struct cli *cli, const struct settings *settings,
                        const struct scenarios *scenarios, const struct replay_input *input,
                        struct error *err);

#endif
