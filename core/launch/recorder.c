/* The recorder's main thread, which is the collector thread. Whatever goes wrong with the
 * recording, it stays until the program ends: it is the program's parent, and the witness of its
 * signals. A process that ran before it is just left. */
#include "launch/recorder.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/threads.h"
#include "export/folder.h"
#include "launch/facts.h"
#include "pipeline/pipeline.h"

#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define POLL_INTERVAL (100 * SKOPA_MILLISECOND)

static void raise_descriptor_limit(const struct inheritance *inheritance)
{
    /* Collectors need some for each CPU. The program gets the old limit back. */
    struct rlimit limit = {inheritance->descriptors.rlim_max, inheritance->descriptors.rlim_max};
    (void)setrlimit(RLIMIT_NOFILE, &limit);
}

static bool open_services(struct recorder *recorder, skopa_error *error)
{
    struct host_services *services = &recorder->collectors.services;
    sigset_t signals;
    relay_signals(&signals);
    recorder->signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    services->epoll = epoll_create1(EPOLL_CLOEXEC);
    services->next_poll = 0;
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = &recorder->signals};
    if (recorder->signals < 0 || services->epoll < 0 ||
        epoll_ctl(services->epoll, EPOLL_CTL_ADD, recorder->signals, &event) != 0)
        return skopa_fail_errno(error, errno, "cannot wait for signals");
    if (!recorder->request->create_resolver(&recorder->resolver, error))
        return false;
    struct bounds bounds = bounds_for(threads_count_cpus(), memory_limit());
    services->pipeline =
        pipeline_create(recorder->origin, &recorder->resolver, bounds.budget, error);
    if (!services->pipeline)
        return false;
    pipeline_set_backlog(services->pipeline, bounds.backlog);
    pipeline_count_writes(services->pipeline, &recorder->board->disk_calls);
    return true;
}

static void look_at_target(struct recorder *recorder)
{
    struct attachment *attachment = &recorder->attachment;
    struct host_services *services = &recorder->collectors.services;
    if (atomic_load(&recorder->board->wants_detachment))
        attachment_end(attachment, DETACHED_BY_SIGNAL, &recorder->board->ending);
    attachment_look(attachment, &recorder->board->ending);
    if (attachment->deadline < services->next_poll)
        services->next_poll = attachment->deadline;
}

/* A plugin may take a SIGCHLD that was ours, so it also looks now and then without one. */
static void look_at_children(struct recorder *recorder, bool was_signalled, uint64_t now)
{
    struct board *board = recorder->board;
    if (!was_signalled && now < recorder->next_look)
        return;
    recorder->next_look = now + POLL_INTERVAL;
    witness_look(&board->witness, recorder->signals);
    for (pid_t child; (child = child_find_ended()) > 0;)
        child_reap(child, board->program, &board->ending);
}

/* Waits for a watched descriptor, a signal or the next poll. Returns whether the program runs on.
 */
static bool wait_for_work(struct recorder *recorder)
{
    struct host_services *services = &recorder->collectors.services;
    uint64_t regular = clock_now() + POLL_INTERVAL;
    uint64_t deadline = services->next_poll < regular ? services->next_poll : regular;
    struct epoll_event events[256];
    int count =
        epoll_wait(services->epoll, events, SKOPA_COUNT_OF(events), clock_timeout_until(deadline));
    bool was_signalled = false;
    for (int i = 0; i < count; i++)
        was_signalled |= events[i].data.ptr == &recorder->signals;
    uint64_t now = clock_now();
    if (now >= services->next_poll)
        services->next_poll = UINT64_MAX;
    if (recorder->request->target)
        look_at_target(recorder);
    look_at_children(recorder, was_signalled, now);
    return !atomic_load(&recorder->board->ending.ended);
}

/* Asked once the program has ended. Its orphans are our children. */
static bool children_run_on(const struct recorder *recorder)
{
    struct board *board = recorder->board;
    if (!recorder->request->config->wait_for_children)
        return false;
    board->ending.time = clock_now();
    return atomic_load(&board->awaits_children) && child_find_ended() >= 0;
}

static void note_survivors(struct pipeline *pipeline, bool were_awaited)
{
    if (child_find_ended() < 0)
        return;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "the program left processes running, and the recording ended %s",
               were_awaited ? "before them" : "with it");
    if (!were_awaited)
        skopa_advise(&notice, "To record them to their end, add --wait-for-children.");
    pipeline_notice(pipeline, "", &notice);
}

/* Until the program ends, `duration` is over or the recording fails. */
static void collect(struct recorder *recorder)
{
    struct board *board = recorder->board;
    struct collectors *collectors = &recorder->collectors;
    struct pipeline *pipeline = collectors->services.pipeline;
    pipeline_flush(pipeline);
    while (pipeline_is_sound(pipeline) && (wait_for_work(recorder) || children_run_on(recorder)) &&
           selector_answer(&recorder->selector)) {
        collectors_poll(collectors);
        selector_report(&recorder->selector);
        uint64_t due = pipeline_end_round(pipeline);
        if (due < collectors->services.next_poll)
            collectors->services.next_poll = due;
    }
    if (recorder->request->target)
        attachment_end(&recorder->attachment,
                       pipeline_is_sound(pipeline) ? DETACHED_BY_DURATION : DETACHED_BY_FAILURE,
                       &board->ending);
    bool has_ended = atomic_load(&board->ending.ended);
    selector_finish(&recorder->selector, has_ended ? board->ending.time : clock_now());
    if (has_ended)
        note_survivors(pipeline, recorder->request->config->wait_for_children);
    collectors_stop(collectors, recorder->request->config->plugin_timeout / 2);
    board->is_flawed = collectors->any_failed;
}

static void await_program(struct recorder *recorder)
{
    if (atomic_load(&recorder->board->ending.ended))
        return;
    /* Their events would slow the program for nothing. */
    collectors_free(&recorder->collectors);
    while (wait_for_work(recorder))
        ;
}

/* Another run with --force has the folder now. Its capture must neither be touched nor be taken for
 * ours. */
static bool take_refuge(struct recorder *recorder, skopa_error *error)
{
    struct board *board = recorder->board;
    char name[32];
    char path[PATH_MAX];
    (void)snprintf(name, sizeof name, "displaced-%d", recorder->supervisor);
    if (!folder_join(board->refuge, board->folder, name, error) ||
        !folder_join(path, board->refuge, CAPTURE_FILE_NAME, error) ||
        !folder_create(board->refuge, error) ||
        !capture_writer_restore(recorder->writer, path, error))
        return false;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK,
               "the capture was replaced during the run, so this run is in %.900s", board->refuge);
    skopa_advise(&notice, "Give each run a folder of its own: -o NAME-%%p");
    recorder->request->tell("", &notice);
    return true;
}

/* A program may clear away the output folder, as `make clean` or `git clean` would, and the working
 * folder with it. */
static bool keep_capture_in_place(struct recorder *recorder, skopa_error *error)
{
    const char *folder = recorder->board->folder;
    char path[PATH_MAX];
    if (!folder_join(path, folder, CAPTURE_FILE_NAME, error))
        return false;
    const char *start = inheritance_lost_folder(recorder->inheritance);
    if (start && *folder != '/' && access(path, F_OK) != 0 && folder_create(start, error))
        (void)!chdir(start);
    if (capture_writer_is_displaced(recorder->writer))
        return take_refuge(recorder, error);
    if (access(path, F_OK) == 0 || errno != ENOENT)
        return true;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "the capture was removed during the run, and is put back");
    skopa_advise(&notice, "Other files in its folder are not. With -o, choose one that stays.");
    encoder_notice(capture_writer_encoder(recorder->writer), "", &notice);
    return folder_create(folder, error) && capture_writer_restore(recorder->writer, path, error);
}

/* Readers will find the damage, but under --quiet nobody reads. */
static void check_capture_size(struct recorder *recorder)
{
    if (!capture_writer_is_cut(recorder->writer))
        return;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "something cut the capture short during the run");
    skopa_advise(&notice,
                 "What it held by then is lost. With -o, choose a folder that is left alone.");
    recorder->request->tell("", &notice);
    recorder->board->is_flawed = true;
}

static bool finish_capture(struct recorder *recorder, skopa_error *error)
{
    struct board *board = recorder->board;
    facts_add_end(capture_writer_encoder(recorder->writer), &board->ending, recorder->origin,
                  !board->is_flawed);
    atomic_fetch_add(&board->disk_calls, 1);
    check_capture_size(recorder);
    bool good =
        keep_capture_in_place(recorder, error) && capture_writer_finish(recorder->writer, error);
    atomic_fetch_add(&board->disk_calls, 1);
    return good;
}

static void record(struct recorder *recorder)
{
    struct board *board = recorder->board;
    struct pipeline *pipeline = recorder->collectors.services.pipeline;
    collect(recorder);
    /* However long the disk takes, the program must be reaped when it ends. */
    while (!pipeline_close(pipeline) && !atomic_load(&board->ending.ended))
        (void)wait_for_work(recorder);
    skopa_error error;
    if (pipeline_finish(pipeline, &error)) {
        await_program(recorder);
        board->capture_finished = finish_capture(recorder, &error);
    }
    if (board->capture_finished)
        return;
    skopa_fail(&board->failure, error.code, "the recording stopped: %.900s", error.what);
    skopa_advise(&board->failure, "%s", error.remedy);
    recorder->request->tell("", &board->failure);
    board->has_told = true;
    await_program(recorder);
}

static void clear_up(struct recorder *recorder)
{
    selector_free(&recorder->selector);
    collectors_free(&recorder->collectors);
    pipeline_destroy(recorder->collectors.services.pipeline);
    if (recorder->resolver.self)
        recorder->request->destroy_resolver(&recorder->resolver);
    capture_writer_destroy(recorder->writer);
    attachment_free(&recorder->attachment);
    environment_free(&recorder->environment);
    for (size_t i = 0; i < MAX_EXPORTERS; i++)
        settings_free(recorder->exporter_settings[i]);
}

/* What keeps a collector from starting is mostly so for every rank. The job's report names them. */
static void leave_to_leader(const char *source, const skopa_error *message)
{
    (void)source, (void)message;
}

void recorder_run(struct recorder *recorder)
{
    struct board *board = recorder->board;
    witness_disguise();
    watch_crashes(&board->watch);
    raise_descriptor_limit(recorder->inheritance);
    /* Orphans stay below us, where their CPU time is counted and Yama lets us read their stacks. */
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    recorder->collectors.watch = &board->watch;
    recorder->collectors.tell =
        recorder->request->role->leads ? recorder->request->tell : leave_to_leader;

    skopa_error error;
    int status =
        open_services(recorder, &error) ? recorder_set_up(recorder, &error) : STATUS_CANNOT_START;
    if (status == 0) {
        atomic_store(&board->phase, PHASE_RUNNING);
        recorder->collectors.tell = recorder->request->tell;
        record(recorder);
    } else {
        program_abandon(&recorder->program);
        const char *culprit = recorder->collectors.culprit;
        (void)snprintf(board->failure_source, sizeof board->failure_source, "%s",
                       culprit ? culprit : "");
        board->failure = error;
        board->refusal_status = status;
        atomic_store(&board->phase, PHASE_REFUSED);
    }
    clear_up(recorder);
}
