/* Which trace belongs to a run or a job, and exporting the one that is not there. */
#include "viewer_trace.h"

#include "capture/format.h"
#include "export/folder.h"
#include "job/members.h"
#include "run_argument.h"
#include "serve.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool advise_export(const char *capture, skopa_error *error)
{
    skopa_buffer word = {0};
    skopa_buffer_add_shell_word(&word, capture);
    skopa_advise(error, "Make one in a folder of yours, and view that:");
    skopa_advise(error, "  skopa export %s -e perfetto -o DIR && skopa view DIR",
                 skopa_buffer_text(&word));
    skopa_buffer_free(&word);
    return false;
}

/* Returns the exit status. */
static int run_export(const char *capture, const struct part_options *part, const char *folder)
{
    skopa_buffer line = {0};
    skopa_buffer_printf(&line, "export%c-qeperfetto%c", 0, 0);
    if (folder)
        skopa_buffer_printf(&line, "--output=%s%c", folder, 0);
    for (size_t i = 0; i < part->count; i += 2)
        skopa_buffer_printf(&line, "--%s=%s%c", part->words[i], part->words[i + 1], 0);
    skopa_buffer_printf(&line, "--%c%s%c", 0, capture, 0);
    char **words = line.failed ? NULL : (char **)calloc(line.size, sizeof *words);
    int count = 0;
    for (size_t at = 0; words && at < line.size; at += strlen(line.data + at) + 1)
        words[count++] = line.data + at;
    optind = 0;
    int status = words ? export_command.run(count, words) : EXIT_FAILURE;
    free((void *)words);
    skopa_buffer_free(&line);
    return status;
}

/* In a child, since the command takes over the signals of its process. Ctrl-C ends only that child,
 * so that the caller can tidy up. `folder` may be NULL. */
static bool export_trace(const char *capture, const struct part_options *part, const char *folder,
                         skopa_error *error)
{
    pid_t child = fork();
    if (child == 0)
        _exit(run_export(capture, part, folder));
    void (*before)(int) = signal(SIGINT, SIG_IGN);
    int status = -1;
    bool has_run = (child > 0 && waitpid(child, &status, 0) == child) ||
                   skopa_fail_errno(error, errno, "cannot run the export");
    (void)signal(SIGINT, before);
    return has_run && (status == 0 || skopa_fail(error, SKOPA_ERROR_NOT_FOUND,
                                                 "there is no trace of %s", capture));
}

static bool export_part(const char *capture, const struct part_options *part, char trace[PATH_MAX],
                        skopa_error *error)
{
    char folder[PATH_MAX];
    if (!folder_join(folder, cli_temporary_folder(), "skopa-view-XXXXXX", error))
        return false;
    if (!mkdtemp(folder)) {
        skopa_fail_errno(error, errno, "cannot make %s", folder);
        return skopa_advise(error, "Set TMPDIR to a folder of yours.");
    }
    fputs("skopa: exporting that part to a temporary file\n", stderr);
    int file = -1;
    if (export_trace(capture, part, folder, error) &&
        folder_join(trace, folder, SERVE_TRACE_NAME, error)) {
        file = open(trace, O_RDONLY | O_CLOEXEC);
        if (file < 0)
            skopa_fail_errno(error, errno, "cannot read %s", trace);
    }
    (void)folder_remove_tree(folder, &(skopa_error){0});
    return file >= 0 && snprintf(trace, PATH_MAX, "/proc/self/fd/%d", file) > 0;
}

static bool has_ending(const char *path, const char *wanted)
{
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, wanted) == 0;
}

/* Where a run's or a job's own outputs are. */
static bool find_home(const char *capture, char folder[PATH_MAX], skopa_error *error)
{
    run_argument_home(capture, folder);
    if (members_are_in(capture) || strcmp(basename(capture), CAPTURE_FILE_NAME) == 0)
        return true;
    /* A trace beside it may well be another run's. */
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s is not a trace, and not a run's %s", capture,
               CAPTURE_FILE_NAME);
    if (has_ending(capture, ".html"))
        return skopa_advise(error, "A report needs no server: open it in a browser.");
    return advise_export(capture, error);
}

static bool find_beside(const char *capture, char trace[PATH_MAX], skopa_error *error)
{
    char folder[PATH_MAX];
    if (!find_home(capture, folder, error) || !folder_join(trace, folder, SERVE_TRACE_NAME, error))
        return false;
    if (access(trace, F_OK) == 0)
        return true;
    if (access(folder, W_OK) == 0) {
        fputs("skopa: the run has no trace yet; exporting it\n", stderr);
        return export_trace(capture, &(struct part_options){0}, NULL, error);
    }
    skopa_fail(error, SKOPA_ERROR_DENIED, "there is no %s, and its folder is not writable", trace);
    return advise_export(capture, error);
}

bool viewer_find_trace(const char *run, const struct part_options *part, char trace[PATH_MAX],
                       skopa_error *error)
{
    if (!folder_join(trace, run, SERVE_TRACE_NAME, error))
        return false;
    /* A folder that `export -o` made has a trace and no capture. */
    if (part->count == 0 && *run && access(trace, F_OK) == 0)
        return true;
    if (has_ending(run, ".pftrace")) {
        if (part->count == 0)
            return snprintf(trace, PATH_MAX, "%s", run) > 0;
        skopa_fail(error, SKOPA_ERROR_INVALID, "--%s cannot cut a finished trace", part->words[0]);
        return skopa_advise(error, "Name the output folder of the run instead.");
    }
    char *capture = reader_locate(run, error);
    bool found = capture && (part->count > 0 ? export_part(capture, part, trace, error)
                                             : find_beside(capture, trace, error));
    free(capture);
    return found;
}

static bool is_newer(const char *path, time_t than)
{
    struct stat status;
    return path && stat(path, &status) == 0 && status.st_mtime > than;
}

static bool has_newer_rank(const char *folder, time_t than)
{
    rank_list ranks = {0};
    bool found = false;
    if (members_list(folder, &ranks, &(skopa_error){0})) {
        for (size_t i = 0; !found && i < ranks.count; i++) {
            char *capture = members_capture(folder, ranks.items[i]);
            found = is_newer(capture, than);
            free(capture);
        }
    }
    SKOPA_ARRAY_FREE(&ranks);
    return found;
}

void viewer_warn_if_stale(const char *trace)
{
    const char *slash = strrchr(trace, '/');
    int length = slash ? (int)(slash + 1 - trace) : 0;
    struct stat made;
    if (strcmp(trace + length, SERVE_TRACE_NAME) != 0 || stat(trace, &made) != 0)
        return;
    char source[PATH_MAX + sizeof CAPTURE_FILE_NAME];
    (void)snprintf(source, sizeof source, "%.*s%s", length, trace, slash ? "" : ".");
    bool is_job = members_are_in(source);
    if (!is_job)
        (void)snprintf(source, sizeof source, "%.*s%s", length, trace, CAPTURE_FILE_NAME);
    if (is_job ? !has_newer_rank(source, made.st_mtime) : !is_newer(source, made.st_mtime))
        return;
    skopa_buffer remedy = {0};
    skopa_buffer_add_text(&remedy, "To make it anew: skopa export ");
    skopa_buffer_add_shell_word(&remedy, source);
    skopa_buffer_add_text(&remedy, " -e perfetto");
    cli_tell(skopa_buffer_text(&remedy), "the trace is older than %s capture, and may lack its end",
             is_job ? "a rank's" : "the");
    skopa_buffer_free(&remedy);
}
