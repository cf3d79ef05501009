/* The arguments that choose a run and a part of it, for the commands that read one. A function
 * with no `error` complains itself about wrong usage. */
#ifndef CLI_RUN_ARGUMENT_H
#define CLI_RUN_ARGUMENT_H

#include "capture/reader.h"
#include "command_line.h"

#include <limits.h>

/* The one argument that is left after the options, or NULL. */
const char *run_argument_take(const struct command *command, int count, char **arguments);

/* The options that choose a part of the run, for a command's getopt table and its help. */
enum {
    RUN_OPTION_FROM = 1024,
    RUN_OPTION_TO,
    RUN_OPTION_RANKS,
    RUN_OPTION_PROCESS,
    RUN_OPTION_THREAD,
    RUN_OPTION_REGION,
    RUN_OPTION_SCOPE
};

// clang-format off
#define RUN_ARGUMENT_OPTIONS                                  \
    {"from", required_argument, NULL, RUN_OPTION_FROM},       \
    {"to", required_argument, NULL, RUN_OPTION_TO},           \
    {"ranks", required_argument, NULL, RUN_OPTION_RANKS},     \
    {"process", required_argument, NULL, RUN_OPTION_PROCESS}, \
    {"thread", required_argument, NULL, RUN_OPTION_THREAD},   \
    {"region", required_argument, NULL, RUN_OPTION_REGION},   \
    {"region-scope", required_argument, NULL, RUN_OPTION_SCOPE}
// clang-format on

#define RUN_ARGUMENT_HELP                                                                          \
    "Only a part of the run (a NAME may be a shell's pattern; repeat an option for more):\n"       \
    "  --from TIME           leave out what came before, counted from the start: 1.5s, 200ms\n"    \
    "  --to TIME             leave out what came after\n"                                          \
    "  --ranks LIST          of a job, only these ranks: 0,8-15\n"                                 \
    "  --process PID|NAME    only this process\n"                                                  \
    "  --thread TID|NAME     only this thread\n"                                                   \
    "  --region NAME         only what a thread did inside this marked region\n"                   \
    "  --region-scope SCOPE  thread (default); process or run add the other threads meanwhile\n"

static inline bool run_argument_is_option(int option)
{
    return option >= RUN_OPTION_FROM && option <= RUN_OPTION_SCOPE;
}

/* Takes one of those options into `part`, which begins as all zero and borrows `value`. */
bool run_argument_parse(const struct command *command, int option, const char *value,
                        struct read_options *part);

/* After the last option: refuses those that lack another. */
bool run_argument_check(const struct command *command, const struct read_options *part);

/* Refuses a --from past the end of a run that has been read to its end. */
bool run_argument_check_from(const skopa_catalog *catalog, uint64_t from, skopa_error *error);

struct profile;
/* Reads a capture to its end, with that check. */
bool run_argument_read(struct reader *reader, struct profile *profile, skopa_error *error);

/* The folder of a run's or a job's own outputs. `capture` is as reader_locate gives it. */
void run_argument_home(const char *capture, char folder[PATH_MAX]);

#endif
