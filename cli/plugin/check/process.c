/* What a plugin's code does to the process that it runs in. The process is looked at before and
 * after each call, and what is new is the plugin's. */
#include "check.h"

#include "base/clock.h"

#include <skopa/util/proc.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A thread that was joined stays in /proc for a moment. */
#define THREAD_PATIENCE SKOPA_SECOND
#define LONG_POLL SKOPA_SECOND

struct look {
    skopa_proc_ids descriptors;
    skopa_proc_ids threads;
    uintptr_t handlers[NSIG];
    sigset_t mask;
    struct stat folder;
    uint64_t environment; /* a hash */
    uint64_t time;
};

struct holding {
    int id; /* of a descriptor or a thread; -1 once reported */
    bool is_thread;
    const char *since;
    char target[256];
};

static struct look before, after;
static SKOPA_ARRAY(struct holding) holdings;
static _Atomic(const char *) current;
static pid_t owner;

static void take_look(struct look *look)
{
    look->descriptors.count = look->threads.count = 0;
    skopa_proc_list_folder("/proc/self/fd", &look->descriptors);
    skopa_proc_list_folder("/proc/self/task", &look->threads);
    /* The listing has its own descriptor among them. */
    for (size_t i = 0; i < look->descriptors.count; i++) {
        if (fcntl(look->descriptors.items[i], F_GETFD) < 0)
            look->descriptors.items[i] = STDIN_FILENO;
    }
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action = {0};
        (void)sigaction(number, NULL, &action);
        look->handlers[number] = (uintptr_t)action.sa_handler;
    }
    (void)pthread_sigmask(SIG_BLOCK, NULL, &look->mask);
    (void)stat(".", &look->folder);
    look->environment = 0;
    for (char **entry = environ; entry && *entry; entry++) {
        for (const char *at = *entry; *at; at++)
            look->environment = look->environment * 31 + (unsigned char)*at;
    }
    look->time = clock_now();
}

static void name_descriptor(int descriptor, char *target, size_t size)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(path, target, size - 1);
    target[length > 0 ? length : 0] = '\0';
}

/* Without what differs from one trial to the next: an inode, or the scratch folder. */
static const char *tidy(char *target)
{
    char *inode = strstr(target, ":[");
    if (inode && inode[2] >= '0' && inode[2] <= '9')
        *inode = '\0';
    return strncmp(target, check->folder, strlen(check->folder)) == 0 ? basename(target) : target;
}

static void hold_new(const skopa_proc_ids *old, const skopa_proc_ids *now, bool is_thread,
                     const char *callback)
{
    for (size_t i = 0; i < now->count; i++) {
        size_t at = i < old->count && old->items[i] == now->items[i] ? i : 0;
        while (at < old->count && old->items[at] != now->items[i])
            at++;
        if (at < old->count || now->items[i] == STDIN_FILENO)
            continue;
        struct holding *holding = SKOPA_ARRAY_PUSH(&holdings);
        if (!holding)
            return;
        *holding = (struct holding){.id = now->items[i], .is_thread = is_thread, .since = callback};
        if (is_thread)
            continue;
        name_descriptor(holding->id, holding->target, sizeof holding->target);
        /* Once the program runs, a new descriptor may be one of the pipeline's threads'. */
        int flags = fcntl(holding->id, F_GETFD);
        struct holding copy = *holding;
        if (!check->is_exporter && before.threads.count == 1 && flags >= 0 && !(flags & FD_CLOEXEC))
            BROKEN("Open it with O_CLOEXEC, or the program inherits it.",
                   "a descriptor from %s stays open across exec: %s", callback, tidy(copy.target));
    }
}

static void compare_settings(const char *callback)
{
    const char *remedy = "The process is not the plugin's own: leave its signals as they are.";
    bool has_same_mask = true;
    for (int number = 1; number < NSIG; number++) {
        if (before.handlers[number] != after.handlers[number])
            BROKEN(remedy, "it changed the action of %s in %s", signal_name(number), callback);
        has_same_mask &= sigismember(&before.mask, number) == sigismember(&after.mask, number);
    }
    if (!has_same_mask)
        BROKEN(remedy, "it changed the signal mask in %s", callback);
    if (before.folder.st_ino != after.folder.st_ino || before.folder.st_dev != after.folder.st_dev)
        BROKEN("Use absolute paths, or openat.", "it changed the working directory in %s",
               callback);
    if (before.environment != after.environment)
        BROKEN("To give the program a variable, use the launch's `set_variable` in `prepare`.",
               "it changed the environment in %s", callback);
}

void process_send_output_to(int descriptor)
{
    (void)dup2(descriptor, STDOUT_FILENO);
    (void)dup2(descriptor, STDERR_FILENO);
}

static void report_output(const char *line, const char *when)
{
    skopa_error advice = {0};
    skopa_advise(&advice, "It began: %s", line);
    if (strstr(line, "ASan runtime does not come first")) {
        skopa_fail(&check->refusal, SKOPA_ERROR_UNSUPPORTED,
                   "%s is built with AddressSanitizer, which must be loaded first", check->name);
        skopa_advise(&check->refusal, "Put this before the command: " CHECK_ASAN_PREFIX);
    } else if (strstr(line, "Sanitizer:")) {
        check->trial.has_sanitizer_report = true;
        skopa_advise(&advice, "`skopa run` prints the whole report.");
        BROKEN(advice.remedy, "a sanitizer found a fault");
    } else {
        skopa_advise(&advice, "The terminal is the program's. Fill the skopa_error, or use the "
                              "host's `notice`.");
        BROKEN(advice.remedy, "it printed %s", when);
    }
}

void process_look_at_output(const char *when)
{
    char text[200];
    ssize_t length = pread(check->printed, text, sizeof text - 1, check->printed_seen);
    if (length <= 0)
        return;
    check->printed_seen = lseek(check->printed, 0, SEEK_END);
    text[length] = '\0';
    char *line = text + strspn(text, "=\n");
    line[strcspn(line, "\n")] = '\0';
    report_output(line, when);
}

void process_enter(const char *callback)
{
    (void)fflush(stdout);
    process_look_at_output("between callbacks");
    take_look(&before);
    check->trial.has_loaded = true;
    /* Elsewhere the recorder or the worker keeps the watch. */
    if (getpid() == getpgrp())
        watch_enter(&check->watch, check->name, callback);
    current = callback;
}

void process_leave(void)
{
    const char *callback = atomic_exchange(&current, NULL);
    if (getpid() == getpgrp())
        watch_leave(&check->watch);
    char when[64];
    (void)snprintf(when, sizeof when, "in %s", callback);
    (void)fflush(stdout);
    process_look_at_output(when);
    take_look(&after);
    hold_new(&before.descriptors, &after.descriptors, false, callback);
    hold_new(&before.threads, &after.threads, true, callback);
    compare_settings(callback);
    if (strcmp(callback, "poll") == 0 && after.time - before.time > LONG_POLL)
        ADVISE("All collectors share the thread. Do slow work on one of your own.",
               "its poll took more than a second");
}

const char *process_callback(void)
{
    return current;
}

void check_message(const skopa_error *message, const char *origin)
{
    const char *remedy = "Fill it with skopa_fail, and put the rest in the remedy: skopa_advise.";
    if (!memchr(message->what, 0, sizeof message->what) ||
        !memchr(message->remedy, 0, sizeof message->remedy))
        BROKEN(remedy, "the text of %s has no end", origin);
    else if (!*message->what || strchr(message->what, '\n'))
        BROKEN(remedy, "the cause in %s is not one line", origin);
    else if (message->what[strlen(message->what) - 1] == '.')
        ADVISE("skopa builds sentences around it: use lower case and no full stop.",
               "the cause in %s ends with a full stop", origin);
}

void process_call(const char *callback, skopa_error *error)
{
    *error = (skopa_error){.code = SKOPA_OK};
    process_enter(callback);
}

bool process_return(bool succeeded, const skopa_error *error)
{
    const char *callback = current;
    process_leave();
    if (succeeded)
        return true;
    char origin[64];
    (void)snprintf(origin, sizeof origin, "the error of its %s", callback);
    if (!error->code && !*error->what)
        BROKEN("Say what happened and what to do: skopa_fail, then skopa_advise.",
               "its %s failed without filling the error", callback);
    else
        check_message(error, origin);
    if (!check->trial.failed_in) {
        check->trial.failed_in = callback;
        skopa_fail(&check->trial.failure, error->code, "%.1000s",
                   *error->what ? error->what : "it gave no reason");
        skopa_advise(&check->trial.failure, "%.1000s", error->remedy);
    }
    return false;
}

static bool thread_runs_on(int thread, uint64_t deadline)
{
    while (tgkill(getpid(), thread, 0) == 0) {
        if (clock_now() > deadline)
            return true;
        (void)nanosleep(&(struct timespec){.tv_nsec = SKOPA_MILLISECOND}, NULL);
    }
    return false;
}

void process_expect_nothing_left(const char *after_what)
{
    uint64_t deadline = clock_now() + THREAD_PATIENCE;
    for (size_t i = 0; i < holdings.count; i++) {
        struct holding *holding = &holdings.items[i];
        char target[sizeof holding->target] = "";
        if (holding->is_thread && thread_runs_on(holding->id, deadline))
            BROKEN("Have it end, and join it.", "a thread from %s still runs after %s",
                   holding->since, after_what);
        if (!holding->is_thread)
            name_descriptor(holding->id, target, sizeof target);
        if (*target && strcmp(target, holding->target) == 0)
            BROKEN("Close it, also when a callback fails half way.",
                   "a descriptor from %s is still open after %s: %s", holding->since, after_what,
                   tidy(target));
    }
    holdings.count = 0;
}

static void note_exit(void)
{
    if (getpid() != owner || gettid() != owner || current)
        return;
    process_expect_nothing_left("its last callback");
    check->trial.has_ended_well = true;
}

void process_expect_clean_exit(void)
{
    owner = getpid();
    (void)atexit(note_exit);
}
