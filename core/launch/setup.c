/* The recorder's work before the program runs. Everything that can be refused is tried before the
 * output folder is touched, so that a mistake neither leaves a folder nor costs an earlier run. */
#include "launch/recorder.h"

#include "base/clock.h"
#include "base/trust.h"
#include "config/effective.h"
#include "export/folder.h"
#include "job/members.h"
#include "launch/facts.h"
#include "launch/job_folder.h"
#include "pipeline/pipeline.h"

#include <sys/stat.h>
#include <unistd.h>

#define MAX_FOLDER_NUMBER 10000

static const struct casualty *find_casualty(const struct recorder *recorder, const char *name)
{
    for (size_t i = 0; i < recorder->casualties->count; i++) {
        if (strcmp(recorder->casualties->items[i].name, name) == 0)
            return &recorder->casualties->items[i];
    }
    return NULL;
}

/* Succeeds with no plugin for one that the run does without. */
static bool load(struct recorder *recorder, const struct config_plugin *entry,
                 const struct plugin **plugin, struct settings **settings, skopa_error *error)
{
    *plugin = NULL;
    const struct casualty *casualty = find_casualty(recorder, entry->name);
    if (casualty) {
        recorder->collectors.any_failed = true;
        collectors_report_skipped(&recorder->collectors, entry->name, &casualty->error);
        return true;
    }
    watch_enter(&recorder->board->watch, entry->name, "loading");
    *plugin = loader_load(recorder->request->config, entry, error);
    watch_leave(&recorder->board->watch);
    if (*plugin)
        return (*settings = settings_bind(&(*plugin)->descriptor, entry, error)) != NULL;
    if (entry->from_preset && !(entry->optional && error->code == SKOPA_ERROR_NOT_FOUND))
        collectors_report_skipped(&recorder->collectors, entry->name, error);
    return entry->from_preset;
}

/* `skipped` is why one could not be loaded, or has code 0. */
static bool refuse_no_collector(const skopa_error *skipped, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_INVALID, "there is no collector to record anything");
    return skopa_advise(error, "%s",
                        skipped->code ? skipped->remedy
                                      : "Add `preset: overview` to the config, or name one under "
                                        "`collectors`.\n`skopa list plugins` shows them.");
}

static bool load_plugins(struct recorder *recorder, skopa_error *error)
{
    const struct config *config = recorder->request->config;
    if (config->exporters.count > MAX_EXPORTERS)
        return skopa_fail(error, SKOPA_ERROR_LIMIT, "a run can have at most %d exporters",
                          MAX_EXPORTERS);
    recorder->collectors.config = config;
    skopa_error skipped = {0};
    for (size_t i = 0; i < config->collectors.count; i++) {
        const struct config_plugin *entry = &config->collectors.items[i];
        const struct plugin *plugin;
        struct settings *settings = NULL;
        if (!load(recorder, entry, &plugin, &settings, error) ||
            (plugin && !collectors_add(&recorder->collectors, entry, plugin, settings,
                                       recorder->request->extensions, error)))
            return false;
        if (!plugin && !entry->optional && !find_casualty(recorder, entry->name))
            skipped = *error;
    }
    for (size_t i = 0; i < config->exporters.count; i++) {
        if (!load(recorder, &config->exporters.items[i], &recorder->exporters[i],
                  &recorder->exporter_settings[i], error))
            return false;
        recorder->board->exporter_loads[i] = recorder->exporters[i] != NULL;
    }
    return collectors_suffice(&recorder->collectors) || recorder->casualties->count > 0 ||
           refuse_no_collector(&skipped, error);
}

/* Only mkdir can tell two runs that start together which of them has a name. */
static bool make_numbered_folder(struct recorder *recorder, skopa_error *error)
{
    char *folder = recorder->board->folder;
    size_t length = strlen(folder);
    for (int number = 2; mkdir(folder, 0777) != 0; number++) {
        if (errno != EEXIST || number > MAX_FOLDER_NUMBER)
            return folder_create(folder, error);
        (void)snprintf(folder + length, PATH_MAX - length, "-%d", number);
    }
    return true;
}

static bool make_folder(struct recorder *recorder, skopa_error *error)
{
    const struct run_request *request = recorder->request;
    char *folder = recorder->board->folder;
    const struct launch *launch = &request->role->launch;
    char longest[PATH_MAX];
    char member[32];
    (void)snprintf(member, sizeof member, RANK_FOLDER_PREFIX "%u", launch->rank);
    (void)snprintf(folder, PATH_MAX, "%s", request->folder);
    if ((launch->has_rank && !folder_join(folder, request->folder, member, error)) ||
        !folder_join(longest, folder, CAPTURE_FILE_NAME, error) ||
        !trust_links(request->folder, error) ||
        (launch->has_rank && !folder_clear_link(folder, request->force, error)) ||
        (!request->force && !request->number_folder &&
         !job_folder_check(request->folder, request->role, error)))
        return false;
    recorder->made_job_folder = launch->has_rank && access(request->folder, F_OK) != 0;
    bool numbered = request->number_folder && !request->force;
    recorder->made_folder = numbered || access(folder, F_OK) != 0;
    return numbered ? make_numbered_folder(recorder, error) : folder_create(folder, error);
}

/* Nothing is removed until it is certain that the run can have all its names. */
static bool clear_folder(const struct recorder *recorder, skopa_error *error)
{
    const char *folder = recorder->board->folder;
    bool force = recorder->request->force;
    if (!force && folder_holds_run(folder))
        return job_folder_refuse(folder, error);
    if (!folder_may_replace(folder, EFFECTIVE_FILE_NAME, false, error))
        return false;
    for (size_t i = 0; i < MAX_EXPORTERS; i++) {
        if (recorder->exporters[i] &&
            !folder_may_replace(folder, recorder->exporters[i]->exporter.output, force, error))
            return false;
    }
    for (size_t i = 0; force && i < MAX_EXPORTERS; i++) {
        if (recorder->exporters[i] &&
            !folder_remove(folder, recorder->exporters[i]->exporter.output, error))
            return false;
    }
    return !force || folder_remove_run(folder, error);
}

static bool take_over_job_folder(const struct run_request *request, skopa_error *error)
{
    const struct role *role = request->role;
    return !role->leads ||
           ((!request->force || job_folder_clear(request->folder, role, error)) &&
            (!role->launch.has_rank || job_folder_claim(request->folder, role, error)));
}

static bool write_effective_config(const struct recorder *recorder, skopa_error *error)
{
    const struct collectors *collectors = &recorder->collectors;
    const struct settings **used = calloc(collectors->all.count + MAX_EXPORTERS, sizeof(void *));
    size_t count = 0;
    if (!used)
        return skopa_fail_memory(error);
    for (size_t i = 0; i < collectors->all.count; i++) {
        if (collectors->all.items[i]->started)
            used[count++] = collectors->all.items[i]->settings;
    }
    for (size_t i = 0; i < MAX_EXPORTERS; i++) {
        if (recorder->exporters[i])
            used[count++] = recorder->exporter_settings[i];
    }
    const char *folder = recorder->board->folder;
    char path[PATH_MAX];
    bool good = folder_join(path, folder, EFFECTIVE_FILE_NAME, error) &&
                folder_claim(folder, EFFECTIVE_FILE_NAME, error) &&
                effective_write(path, recorder->request->config, used, count, error);
    free(used);
    return good;
}

/* Names the program's process and main thread, so that they have names whatever the collectors. */
static void add_program_tracks(struct encoder *encoder, pid_t pid, const char *path,
                               const char *command, bool is_born)
{
    const char *slash = is_born ? strrchr(path, '/') : NULL;
    skopa_track_info track = {.size = sizeof track,
                              .kind = SKOPA_TRACK_PROCESS,
                              .flags = is_born ? SKOPA_TRACK_BORN : 0,
                              .number = (uint64_t)pid,
                              .name = slash ? slash + 1 : path,
                              .command = command};
    track.parent = encoder_track(encoder, &track);
    track.kind = SKOPA_TRACK_THREAD;
    track.command = NULL;
    (void)encoder_track(encoder, &track);
}

static bool write_first_chunk(struct recorder *recorder, skopa_error *error)
{
    const struct target *target = recorder->request->target;
    const char *const *words = recorder->request->config->command;
    pid_t pid = target ? target->pid : recorder->program.pid;
    struct encoder *encoder = capture_writer_encoder(recorder->writer);
    char *command = target ? strdup(target->command) : facts_quote_command(words);
    skopa_buffer names = {0};
    collectors_list(&recorder->collectors, &names);
    if (!command || names.failed) {
        encoder_fail(encoder);
    } else {
        facts_add_start(encoder, command, pid, recorder->origin);
        facts_add_role(encoder, recorder->request->role);
        if (target)
            encoder_number_fact(encoder, "attached", 1);
        encoder_fact(encoder, "collectors", skopa_buffer_text(&names));
        encoder_number_fact(encoder, "program_start_ns", clock_now() - recorder->origin);
        add_program_tracks(encoder, pid, target ? target->name : words[0], command, !target);
    }
    free(command);
    skopa_buffer_free(&names);
    return capture_writer_flush(recorder->writer, error);
}

static bool create_capture(struct recorder *recorder, skopa_error *error)
{
    char path[PATH_MAX];
    if (!folder_join(path, recorder->board->folder, CAPTURE_FILE_NAME, error))
        return false;
    recorder->writer = capture_writer_create(path, error);
    return recorder->writer ||
           (!*error->remedy && skopa_advise(error, "Choose another folder with -o."));
}

/* Undoes the output of a run whose program never ran. */
static void remove_output(struct recorder *recorder)
{
    skopa_error ignored;
    (void)pipeline_finish(recorder->collectors.services.pipeline, &ignored);
    if (recorder->writer)
        (void)folder_remove_run(recorder->board->folder, &ignored);
    if (recorder->made_folder)
        (void)rmdir(recorder->board->folder);
    if (recorder->made_job_folder)
        job_folder_abandon(recorder->request->folder, recorder->request->role);
}

static struct cadence choose_cadence(const struct config *config, const char *folder)
{
    if (config->flush_interval)
        return (struct cadence){config->flush_interval, config->flush_interval};
    for (size_t i = 0; i < config->exporters.count; i++) {
        if (config->exporters.items[i].live)
            return CADENCE_PROMPT;
    }
    return cadence_for_folder(folder);
}

static bool create_output(struct recorder *recorder, skopa_error *error)
{
    atomic_fetch_add(&recorder->board->disk_calls, 1);
    bool good = make_folder(recorder, error) && clear_folder(recorder, error) &&
                take_over_job_folder(recorder->request, error) && create_capture(recorder, error) &&
                write_effective_config(recorder, error) && write_first_chunk(recorder, error);
    atomic_fetch_add(&recorder->board->disk_calls, 1);
    /* It may have given up on the disk meanwhile, and told the user that nothing ran. */
    return good &&
           (getppid() == recorder->supervisor ||
            skopa_fail(error, SKOPA_ERROR_SYSTEM, "skopa was ended before the program began"));
}

static bool open_output(struct recorder *recorder, skopa_error *error)
{
    struct pipeline *pipeline = recorder->collectors.services.pipeline;
    if (!create_output(recorder, error))
        return false;
    pipeline_set_cadence(pipeline,
                         choose_cadence(recorder->request->config, recorder->board->folder));
    if (!pipeline_start(pipeline, recorder->writer, error))
        return false;
    selector_start(&recorder->selector);
    return true;
}

static int begin_recording(struct recorder *recorder, skopa_error *error)
{
    if (!open_output(recorder, error))
        return STATUS_CANNOT_START;
    recorder->board->program = recorder->program.pid;
    /* Pairs with the supervisor's loads of the phase. */
    atomic_store(&recorder->board->phase, PHASE_RELEASED);
    return program_release(&recorder->program, recorder->request->config->command[0], error);
}

/* In the recorder's own environment, once the program's has been copied from it. */
static void tell_plugins_of_neighbours(const struct role *role)
{
    char count[16];
    (void)snprintf(count, sizeof count, "%u", role_count_local_recorders(role));
    (void)setenv(ROLE_LOCAL_RANKS_VARIABLE, count, 0);
}

/* With no delay, `duration` is the length of the whole run, and selects nothing from it. */
static bool attach(struct recorder *recorder, skopa_error *error)
{
    const struct run_request *request = recorder->request;
    struct collectors *collectors = &recorder->collectors;
    tell_plugins_of_neighbours(request->role);
    recorder->selection = request->config->selection;
    uint64_t duration = recorder->selection.delay ? 0 : recorder->selection.duration;
    recorder->selection.duration -= duration;
    if (!load_plugins(recorder, error) || !collectors_prepare(collectors, NULL, error) ||
        !selector_prepare(&recorder->selector, &recorder->selection, collectors, error) ||
        !collectors_start(collectors, request->target->pid, error) ||
        !selector_check(&recorder->selector, error))
        return false;
    inheritance_release_pipes(recorder->inheritance);
    attachment_begin(&recorder->attachment, request->target, recorder->supervisor, duration);
    if (open_output(recorder, error))
        return true;
    remove_output(recorder);
    return false;
}

int recorder_set_up(struct recorder *recorder, skopa_error *error)
{
    if (recorder->request->target)
        return attach(recorder, error) ? 0 : STATUS_CANNOT_START;
    struct environment *environment = &recorder->environment;
    if (!environment_init(environment, recorder->request->config, error))
        return STATUS_CANNOT_START;
    tell_plugins_of_neighbours(recorder->request->role);
    if (!load_plugins(recorder, error))
        return STATUS_CANNOT_START;
    int status = program_check(environment, error);
    if (status)
        return status;
    if (!collectors_prepare(&recorder->collectors, &environment->api, error) ||
        !selector_prepare(&recorder->selector, &recorder->request->config->selection,
                          &recorder->collectors, error) ||
        !collectors_open_arena(&recorder->collectors, &environment->api, error) ||
        !program_fork(&recorder->program, environment, recorder->inheritance, error))
        return STATUS_CANNOT_START;
    witness_begin(&recorder->board->witness, recorder->signals);
    inheritance_release_pipes(recorder->inheritance);
    if (!collectors_start(&recorder->collectors, recorder->program.pid, error) ||
        !selector_check(&recorder->selector, error))
        return STATUS_CANNOT_START;
    status = begin_recording(recorder, error);
    if (status)
        remove_output(recorder);
    return status;
}
