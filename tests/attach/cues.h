/* A workload and its test take turns: the test makes a file, and the workload answers on stdout. */
#ifndef CUES_H
#define CUES_H

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* A workload whose test has failed must not stay for ever. */
#define LIFE_SECONDS 170

static inline bool has_cue(const char *name)
{
    return access(name, F_OK) == 0;
}

static inline void await_cue(const char *name)
{
    while (!has_cue(name))
        usleep(5000);
}

static inline void say(const char *word, double number)
{
    printf("%s %f\n", word, number);
    fflush(stdout);
}

#endif
