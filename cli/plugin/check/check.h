/* What the parts of `skopa plugin check` share.
 *
 * The command loads no plugin. It holds trials, each in a child process, where skopa's own recorder
 * or export worker drives the plugin through guards that note each broken rule on a shared board.
 */
#ifndef CLI_PLUGIN_CHECK_H
#define CLI_PLUGIN_CHECK_H

#include "base/watch.h"
#include "cli.h"

#include <limits.h>

enum { CHECK_MAX_FINDINGS = 128, CHECK_MAX_MODULES = 16 };

#define CHECK_ASAN_PREFIX "LD_PRELOAD=$(cc -print-file-name=libasan.so)"

enum finding_kind {
    FINDING_BROKEN,   /* a rule of the headers */
    FINDING_ADVICE,   /* a convention, or what may be the machine's doing */
    FINDING_UNCHECKED /* what did not run, and why */
};

struct finding {
    atomic_bool is_filled;
    enum finding_kind kind;
    const char *trial; /* that first met it */
    skopa_error text;
};

/* What one trial is to do, and what came of it. Zeroed before each. */
struct trial {
    const char *name;     /* completes "in ..." */
    const char *stop_at;  /* the callback in whose place the guard gives up; or NULL */
    unsigned refuse_call; /* the host fails the Nth call that can fail; or 0 */
    bool is_full;         /* every record is refused */
    bool is_fenced;       /* a record's values end at a page that cannot be touched */
    bool is_unwritable;   /* an exporter's path leads nowhere */
    bool is_live;
    const char *subject; /* the agent module or capture that it is about */

    bool has_refused;
    char unknown_setting[64]; /* the latest name for which `setting` gave NULL */
    bool has_sanitizer_report;
    bool has_loaded;
    bool has_ended_well; /* the process that loaded the plugin came to its own exit */
    atomic_bool has_flushed;
    const char *failed_in; /* the callback that returned a failure; or NULL */
    skopa_error failure;
    skopa_error death; /* from watch_explain */
    enum watch_end death_kind;
};

/* In memory that all the processes share. Pointers are to constants, or were set before a fork. */
struct check {
    const char *path;
    const char *name;
    const char *const *command; /* the user's, or NULL */
    const char *const *assignments;
    uint64_t timeout;
    uint64_t began;
    char folder[PATH_MAX];
    int printed;        /* the file that takes what the plugin prints */
    int program_output; /* and the program */
    off_t printed_seen;
    int interruption; /* the signal that ended the check early */
    struct watch watch;

    bool loads;
    bool is_exporter;
    bool attaches;
    bool has_edges;
    bool is_unavailable;
    char version[64];
    char modules[CHECK_MAX_MODULES][PATH_MAX];
    uint64_t records;
    skopa_error refusal; /* why the check itself cannot go on */

    struct trial trial;
    atomic_uint finding_count;
    struct finding findings[CHECK_MAX_FINDINGS];
    const char *held[32]; /* the names of the trials that ran to their end */
};

extern struct check *check;

/* trial.c */

/* [any thread] Notes a finding, unless an equal one is there. */
SKOPA_PRINTF(3, 4)
void check_find(enum finding_kind kind, const char *remedy, const char *format, ...);
#define BROKEN(...) check_find(FINDING_BROKEN, __VA_ARGS__)
#define ADVISE(...) check_find(FINDING_ADVICE, __VA_ARGS__)
#define UNCHECKED(...) check_find(FINDING_UNCHECKED, __VA_ARGS__)

/* Runs `work` in a child with an empty `check->folder`, and ends it if one call under
 * `check->watch` lasts `limit`. False if the plugin died, or the check cannot go on. */
bool trial_hold(struct trial trial, void (*work)(void), uint64_t limit);

/* Counts the latest trial as run to its end. */
void trial_count(void);

/* A config with this plugin alone, the user's options and `extra`, which ends with NULL. Failure
 * is the check's refusal. */
bool trial_configure(struct config *config, const char *const *command, const char *const *extra);

/* process.c: [the thread that calls the plugin] */

/* Around each call of the plugin's code, to see what it does to the process. */
void process_enter(const char *callback);
void process_leave(void);

/* As those, for a callback that fills `error` when it fails. */
void process_call(const char *callback, skopa_error *error);
bool process_return(bool succeeded, const skopa_error *error);

/* [any thread] The callback under way, or NULL. */
const char *process_callback(void);

/* Reports the threads and descriptors that the plugin still has, and forgets them. */
void process_expect_nothing_left(const char *after);

/* Has that asked at exit, when skopa has closed its own. */
void process_expect_clean_exit(void);

void process_send_output_to(int descriptor);

/* Reports what was printed since the last look. */
void process_look_at_output(const char *when);

/* [any thread] Checks the form of an error or notice. */
void check_message(const skopa_error *message, const char *origin);

/* host.c */

/* Puts guards before the functions of skopa's host and launch, and of all that they give out. */
void guard_host(const skopa_host *host);
void guard_launch(const skopa_launch *launch);
void guard_note_stop(void);

/* For a host or a launch, which is not constant to its owner. */
void *guard_unlock(const void *pointer);

/* [any thread] Tells of a call to `setting`, in either kind of host, that gave NULL. */
void guard_note_unknown_setting(const skopa_plugin *descriptor, const char *name);

/* file.c */

void check_symbols(void);
bool check_descriptor(void);
/* Loads the plugin under the guards. */
const struct plugin *check_load(skopa_error *error);
void check_add_module(const char *path);
void check_modules(void);

/* capture.c */

/* Reports what is wrong with a collector's records, and counts them. */
void capture_inspect(const char *path);

/* oddities.c */

struct encoder;
/* Writes what an exporter may meet and its author may not have thought of. */
void oddities_add(struct encoder *encoder);

/* collector.c and exporter.c */

void check_collector(void);
void check_exporter(void);

#endif
