/* The answer lies in shared memory, where it survives the child's death and needs no descriptor
 * that a plugin could close or keep open. */
#include "survey.h"

#include "base/clock.h"
#include "base/units.h"
#include "cli.h"
#include "table/escape.h"
#include "terminal.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

const struct column survey_columns[] = {
    {"name", CELL_TEXT, NULL},   {"kind", CELL_TEXT, NULL},        {"version", CELL_TEXT, NULL},
    {"status", CELL_TEXT, NULL}, {"description", CELL_TEXT, NULL}, {"cause", CELL_TEXT, NULL},
    {"remedy", CELL_TEXT, NULL}, {"path", CELL_TEXT, NULL},
};

static const char *const statuses[] = {"available", "degraded", "unavailable", "broken"};

void survey_probe(struct survey *survey, const struct host *host)
{
    survey->step = "probed";
    if (survey->is_collector)
        survey->status = host_probe(host, &survey->why);
}

void survey_add_row(struct survey *survey, const char *const *cells, size_t count)
{
    size_t size = survey->size;
    for (size_t i = 0; i < count; i++) {
        size_t room = sizeof survey->rows - size;
        size_t length = (size_t)snprintf(survey->rows + size, room, "%s", cells[i] ? cells[i] : "");
        if (length + 1 >= room) {
            survey->status = SURVEY_BROKEN;
            skopa_fail(&survey->why, SKOPA_ERROR_LIMIT, "it lists more than %zu bytes",
                       sizeof survey->rows);
            return;
        }
        size += length + 1;
    }
    survey->size = size;
}

const struct config_plugin *survey_find_entry(const struct config *config, const char *name)
{
    const struct config_plugins *const kinds[] = {&config->collectors, &config->exporters};
    for (size_t kind = 0; kind < SKOPA_COUNT_OF(kinds); kind++) {
        for (size_t i = 0; i < kinds[kind]->count; i++) {
            if (strcmp(kinds[kind]->items[i].name, name) == 0)
                return &kinds[kind]->items[i];
        }
    }
    return NULL;
}

static void answer(struct survey *survey, const struct config *config, survey_question *question)
{
    struct pool pool = {0};
    const struct config_plugin *entry = survey_find_entry(config, survey->name);
    const char *path = loader_find(config, survey->name, &pool, &survey->why);
    (void)snprintf(survey->path, sizeof survey->path, "%s", path ? path : "");
    const struct plugin *plugin = entry  ? loader_load(config, entry, &survey->why)
                                  : path ? loader_open(path, &survey->why)
                                         : NULL;
    struct settings *settings = NULL;
    if (plugin) {
        const skopa_plugin *descriptor = &plugin->descriptor;
        survey->is_collector = descriptor->collector != NULL;
        survey->is_exporter = descriptor->exporter != NULL;
        (void)snprintf(survey->version, sizeof survey->version, "%s", descriptor->version);
        (void)snprintf(survey->description, sizeof survey->description, "%s",
                       descriptor->description);
        if (plugin->collector.subject)
            (void)snprintf(survey->subject, sizeof survey->subject, "%s",
                           plugin->collector.subject);
        settings = settings_bind(descriptor, entry, &survey->why);
    }
    if (settings) {
        struct host host;
        host_init(&host, plugin, settings, cli_extensions());
        host_configure(&host, config, entry);
        question(survey, &host);
    } else {
        survey->status = survey->why.code == SKOPA_ERROR_PLUGIN ? SURVEY_BROKEN : SKOPA_UNAVAILABLE;
    }
    settings_free(settings);
    pool_free(&pool);
}

/* What a plugin prints must not end up in a table, nor its crash in a core file. */
_Noreturn static void run_child(struct survey *survey, const struct config *config,
                                survey_question *question)
{
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)dup2(STDERR_FILENO, STDOUT_FILENO);
    answer(survey, config, question);
    survey->step = NULL;
    _exit(EXIT_SUCCESS);
}

/* False if the child outlasted `timeout`. It is then killed but not waited for: it may be stuck in
 * a driver, where no signal reaches. */
static bool await_child(pid_t child, uint64_t timeout, int *status)
{
    for (uint64_t start = clock_now(); clock_now() - start < timeout;) {
        if (waitpid(child, status, WNOHANG) == child)
            return true;
        (void)usleep(1000);
    }
    (void)kill(child, SIGKILL);
    return false;
}

static void blame(struct survey *survey, const char *step, bool ended, int status, uint64_t timeout)
{
    survey->status = SURVEY_BROKEN;
    skopa_buffer what = {0};
    if (!ended) {
        skopa_buffer_add_text(&what, "gave no answer within ");
        units_add_duration(&what, timeout);
    } else if (WIFSIGNALED(status)) {
        skopa_buffer_printf(&what, "crashed (%s)", strsignal(WTERMSIG(status)));
    } else {
        skopa_buffer_printf(&what, "exited with status %d", WEXITSTATUS(status));
    }
    skopa_fail(&survey->why, SKOPA_ERROR_PLUGIN, "it %s when it was %s", skopa_buffer_text(&what),
               step);
    skopa_buffer_free(&what);
    if (!ended)
        skopa_advise(&survey->why, "If it is only slow, allow more: --set plugin_timeout=1min");
    skopa_advise(&survey->why, "Tell its author, or remove %.900s.", survey->path);
}

struct survey *survey_ask(const struct config *config, const char *name, survey_question *question,
                          const char *argument, skopa_error *error)
{
    struct survey *survey = mmap(NULL, sizeof *survey, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (survey == MAP_FAILED) {
        skopa_fail_memory(error);
        return NULL;
    }
    survey->name = name;
    survey->argument = argument;
    survey->step = "loaded";
    /* If the caller ignores SIGCHLD, children vanish without a status. */
    (void)signal(SIGCHLD, SIG_DFL);
    (void)fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        run_child(survey, config, question);
    if (child < 0) {
        skopa_fail_errno(error, errno, "cannot start a process to ask %s", name);
        survey_free(survey);
        return NULL;
    }
    int status = 0;
    bool ended = await_child(child, config->plugin_timeout, &status);
    const char *step = survey->step;
    if (step)
        blame(survey, step, ended, status, config->plugin_timeout);
    if (survey->status == SKOPA_AVAILABLE)
        survey->why = (skopa_error){0};
    return survey;
}

void survey_free(struct survey *survey)
{
    if (survey)
        (void)munmap(survey, sizeof *survey);
}

void survey_fill_cells(const struct survey *survey, struct cell *cells)
{
    const char *kind = survey->is_collector ? "collector" : survey->is_exporter ? "exporter" : "";
    const char *const texts[SURVEY_MAX_COLUMNS] = {survey->name,        kind,
                                                   survey->version,     statuses[survey->status],
                                                   survey->description, survey->why.what,
                                                   survey->why.remedy,  survey->path};
    for (size_t i = 0; i < SURVEY_MAX_COLUMNS; i++)
        cells[i] = cell_if(texts[i][0], cell_text(texts[i]));
}

void survey_add_explanation(skopa_buffer *out, const struct survey *survey)
{
    if (survey->status == SKOPA_AVAILABLE)
        return;
    skopa_buffer_add_char(out, '\n');
    escape_terminal(out, survey->name);
    skopa_buffer_printf(out, " is %s: ", statuses[survey->status]);
    escape_terminal(out, survey->why.what);
    skopa_buffer_add_char(out, '\n');
    terminal_add_lines(out, survey->why.remedy, 2);
}
