/* One program in one mode, with all variables put in, as a command line with meters in it:
 *
 *   [meter LAUNCHER]  meter [TOOL [meter]] PROGRAM
 *    "job"            "whole"      "program"
 *
 * The launcher starts all that follows it once for each rank. */
#ifndef OVERHEAD_PLAN_H
#define OVERHEAD_PLAN_H

#include "scope.h"

/* Within a run's folder. */
#define PLAN_OUTPUT "output"
#define PLAN_LOG "log"
#define PLAN_READINGS "readings"

struct plan {
    const struct entry *program_entry;
    const struct entry *mode_entry;
    const char *folder;
    struct scope outer;  /* the program's variables; the launcher gets these */
    struct scope inner;  /* and the mode's on top, which a meter applies, so as to escape them */
    size_t mode_changes; /* where those begin in inner.changes */
    word_list launcher;
    word_list tool;
    word_list program;
    const char *input;  /* or NULL */
    const char *config; /* skopa's, or NULL */
};

/* `folder` is the run's. Free the plan even when this fails. */
bool plan_make(struct plan *plan, const struct suite *suite, const struct entry *program,
               const struct entry *mode, const char *folder, skopa_error *error);
void plan_free(struct plan *plan);

/* Whether the commands and files are there. */
bool plan_check(struct plan *plan);

static inline bool plan_has_inner_meter(const struct plan *plan)
{
    return plan->tool.count > 0 && plan->mode_entry->splits;
}

/* The path of something in the run's folder. */
const char *plan_path(struct plan *plan, const char *name);

/* Each appends to `line`: the run's command, as above or without the meters. */
bool plan_add_run(struct plan *plan, bool with_meters, word_list *line);
/* A shell script of the mode's, under a meter of that name. */
bool plan_add_script(struct plan *plan, const char *meter, const char *script, word_list *line);

#endif
