/* The faults that the test plugins can be told to have. */
#ifndef MISBEHAVE_H
#define MISBEHAVE_H

#include <skopa/error.h>
#include <skopa/options.h>

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const misbehave_faults[] = {"fail", "crash", "crash_a_thread", "abort", "exit",
                                               "hang", NULL};

#define MISBEHAVE_OPTIONS                                                                          \
    {"in", SKOPA_OPTION_TEXT, NULL, "the callback that misbehaves", 0, 0, NULL},                   \
        {"fault", SKOPA_OPTION_CHOICE, "fail", "how", 0, 0, misbehave_faults},                     \
    {                                                                                              \
        "once", SKOPA_OPTION_TEXT, NULL, "not before this file exists", 0, 0, NULL                 \
    }

static inline bool misbehave_is_due(const skopa_setting *in, const skopa_setting *once,
                                    const char *callback)
{
    return in->present && strcmp(in->text, callback) == 0 &&
           (!once->present || access(once->text, F_OK) == 0);
}

/* A real fault in the plugin's own code, and one that no sanitizer intercepts. */
static inline void misbehave_crash(void)
{
    __builtin_trap();
}

static inline bool misbehave(const char *fault, skopa_error *error)
{
    if (strcmp(fault, "crash") == 0)
        misbehave_crash();
    if (strcmp(fault, "abort") == 0)
        abort();
    if (strcmp(fault, "exit") == 0)
        _exit(3);
    while (strcmp(fault, "hang") == 0)
        pause();
    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "the clockwork is jammed");
    return skopa_advise(error, "Oil it.");
}

#endif
