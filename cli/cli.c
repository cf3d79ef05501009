/* What the commands share. */
#include "cli.h"

#include "symbols.h"
#include "terminal.h"

#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

const struct host_extension *cli_extensions(void)
{
    static const struct host_extension extensions[] = {
        {SKOPA_EXT_CALLER_STACKS, &symbols_caller_stacks_extension},
        {SKOPA_EXT_LINES, &symbols_lines_extension},
        {SKOPA_EXT_NAMES, &symbols_names_extension},
        {SKOPA_EXT_STACKS, &symbols_stacks_extension},
        {NULL, NULL}};
    return extensions;
}

void cli_print_error(const char *source, const skopa_error *error)
{
    bool has_source = source && *source;
    char cause[sizeof error->what + 80];
    (void)snprintf(cause, sizeof cause, "skopa: %.64s%s%s", has_source ? source : "",
                   has_source ? ": " : "", error->what);
    skopa_buffer message = {0};
    terminal_add_message(&message, stderr, cause, error->remedy);
    /* One write, so that the message is not mixed with the program's own output. */
    if (message.failed)
        fprintf(stderr, "%s%s%s\n", cause, *error->remedy ? "\n  " : "", error->remedy);
    else
        fputs(skopa_buffer_text(&message), stderr);
    skopa_buffer_free(&message);
}

void cli_tell(const char *remedy, const char *format, ...)
{
    skopa_error message = {0};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message.what, sizeof message.what, format, arguments);
    va_end(arguments);
    skopa_advise(&message, "%s", remedy);
    cli_print_error(NULL, &message);
}

sigset_t cli_cancel_on(const int *signals)
{
    sigset_t cancel;
    (void)sigemptyset(&cancel);
    for (struct sigaction action; *signals; signals++) {
        if (sigaction(*signals, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)sigaddset(&cancel, *signals);
    }
    return cancel;
}

void cli_unblock(int signal)
{
    sigset_t one;
    (void)sigemptyset(&one);
    (void)sigaddset(&one, signal);
    (void)sigprocmask(SIG_UNBLOCK, &one, NULL);
}

void cli_die_of_ctrl_c(void)
{
    if (getsid(0) == getpid())
        return;
    (void)fflush(stdout);
    (void)raise(SIGINT);
    cli_unblock(SIGINT);
}

const char *cli_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static uint64_t size_so_far;

static int add_size(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)path, (void)walk;
    if (kind == FTW_F)
        size_so_far += (uint64_t)status->st_size;
    return kind == FTW_DNR || kind == FTW_NS;
}

/* Not with fts_open, which crashes when it gets no memory. */
bool cli_size_of(const char *path, uint64_t *size)
{
    char real[PATH_MAX];
    size_so_far = 0;
    bool is_whole = realpath(path, real) && nftw(real, add_size, 4, FTW_PHYS) == 0;
    *size = size_so_far;
    return is_whole;
}
