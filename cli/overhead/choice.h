/* Which programs and modes the command line asks for. */
#ifndef OVERHEAD_CHOICE_H
#define OVERHEAD_CHOICE_H

#include "suite.h"

#include <fnmatch.h>

struct choice {
    const struct suite *suite; /* or NULL; only its labels are chosen */
    const char **programs;     /* a shell's patterns, ending with NULL; none chooses all */
    const char **modes;
    const char *against; /* a mode that is always chosen */
    bool only_latest;    /* batch */
};

static inline bool choice_fits(const char *pattern, const char *label)
{
    return strcmp(pattern, label) == 0 || fnmatch(pattern, label, 0) == 0;
}

static inline bool choice_fits_any(const char *const *patterns, const char *label)
{
    for (const char *const *each = patterns; *each; each++) {
        if (choice_fits(*each, label))
            return true;
    }
    return !*patterns;
}

static inline bool choice_has(const struct choice *choice, const char *program, const char *mode)
{
    const struct suite *suite = choice->suite;
    return (!suite || (suite_find(&suite->programs, program) && suite_find(&suite->modes, mode))) &&
           choice_fits_any(choice->programs, program) &&
           (strcmp(mode, choice->against) == 0 || choice_fits_any(choice->modes, mode));
}

#endif
