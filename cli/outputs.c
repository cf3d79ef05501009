/* Waiting for the exporters, and saying what they wrote. */
#include "outputs.h"

#include "base/clock.h"
#include "cli.h"
#include "table/table.h"

#include <sys/stat.h>
#include <unistd.h>

/* A quick export should not flicker. */
#define PROGRESS_DELAY (500 * SKOPA_MILLISECOND)

static uint64_t progress_from; /* when to begin showing it; UINT64_MAX for never */
static bool progress_shown;

struct stall_guard outputs_make_guard(const struct exports *exports, int status)
{
    return (struct stall_guard){.folder = exports->request.folder,
                                .patience = exports->request.config->plugin_timeout,
                                .pulse = &exports->rounds,
                                .minds_caller = true,
                                .status = status,
                                .tell = cli_print_error,
                                .quit = _exit};
}

static void show_progress(double progress)
{
    if (clock_now() < progress_from)
        return;
    fprintf(stderr, "\rskopa: exporting, %3.0f%%", 100 * progress);
    progress_shown = true;
}

/* An exporter does not know where the capture is, so its commands say RUN. */
static void print_notice(const char *source, skopa_error notice, const char *capture)
{
    static const char command[] = "skopa export ";
    const char *found = strstr(notice.remedy, "skopa export RUN ");
    skopa_buffer remedy = {0};
    if (found) {
        const char *run = found + strlen(command);
        skopa_buffer_append(&remedy, notice.remedy, (size_t)(run - notice.remedy));
        skopa_buffer_add_shell_word(&remedy, capture);
        skopa_buffer_add_text(&remedy, run + strlen("RUN"));
    }
    if (found && !remedy.failed && remedy.size < sizeof notice.remedy)
        memcpy(notice.remedy, skopa_buffer_text(&remedy), remedy.size + 1);
    skopa_buffer_free(&remedy);
    cli_print_error(source, &notice);
}

static void print_outcome(const struct export_job *job, const char *capture)
{
    const struct export_board *board = job->board;
    for (unsigned i = 0; i < board->notice_count && i < MAX_EXPORT_NOTICES; i++)
        print_notice(job->entry->name, board->notices[i], capture);
    if (board->outcome != EXPORT_WRITTEN)
        cli_print_error(job->entry->name, &board->error);
}

bool outputs_await(struct exports *exports, const sigset_t *cancel, bool quiet)
{
    /* A background job that wrote to the terminal might be stopped for it. */
    bool on_terminal = tcgetpgrp(STDERR_FILENO) == getpgrp();
    progress_from = on_terminal && !quiet ? clock_now() + PROGRESS_DELAY : UINT64_MAX;
    exports_wait(exports, cancel, show_progress);
    if (progress_shown)
        fprintf(stderr, "\r%24s\r", "");
    bool all_written = true;
    for (size_t i = 0; i < exports->jobs.count; i++) {
        print_outcome(&exports->jobs.items[i], exports->request.capture);
        all_written &= exports->jobs.items[i].board->outcome != EXPORT_FAILED;
    }
    return all_written;
}

static bool list_output(struct table_sink *sink, const char *path, skopa_error *error)
{
    char shown[PATH_MAX + 1];
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    (void)snprintf(shown, sizeof shown, "%s%s", path, is_folder ? "/" : "");
    uint64_t size;
    const struct cell cells[] = {cell_text(shown),
                                 cli_size_of(path, &size) ? cell_unsigned(size) : cell_null()};
    return sink->row(sink, cells, error);
}

void outputs_list(const struct exports *exports, const char *capture, FILE *stream)
{
    static const struct column columns[] = {{"path", CELL_TEXT, NULL},
                                            {"size", CELL_UNSIGNED, "bytes"}};
    static const struct table table = TABLE("outputs", columns);
    skopa_buffer text = {0};
    struct table_renderer renderer = table_renderer_make(TABLE_TEXT, &text);
    renderer.indent = 2;
    renderer.hides_headings = true;
    struct table_sink *sink = &renderer.sink;
    skopa_error error;
    bool good =
        sink->begin(sink, &table, &error) && (!capture || list_output(sink, capture, &error));
    for (size_t i = 0; good && i < exports->jobs.count; i++) {
        const struct export_board *board = exports->jobs.items[i].board;
        good = board->outcome != EXPORT_WRITTEN || list_output(sink, board->path, &error);
    }
    if (!good || !sink->end(sink, &error))
        cli_print_error(NULL, &error);
    else if (renderer.row_count > 0)
        fprintf(stream, "Wrote\n%s", skopa_buffer_text(&text));
    table_renderer_free(&renderer);
    skopa_buffer_free(&text);
}
