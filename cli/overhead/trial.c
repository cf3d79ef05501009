/* Starts the run and then the mode's scripts, and works the measures out from the meters' readings.
 * Over the ranks of a job, CPU times add up, and of the rest the largest counts. */
#include "trial.h"

#include "base/units.h"
#include "base/watch.h"
#include "capture/reader.h"
#include "export/folder.h"
#include "facts.h"
#include "meter.h"
#include "profile.h"
#include "run_argument.h"
#include "table/escape.h"

#include <skopa/util/file.h>

#include <ctype.h>
#include <dirent.h>
#include <math.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define LOG_TAIL 700

struct total {
    size_t count;
    struct reading sum; /* the status is that of any one that failed */
};

static uint64_t larger(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

static void add_reading(struct total *total, const struct reading *reading)
{
    struct reading *sum = &total->sum;
    total->count++;
    sum->wall = larger(sum->wall, reading->wall);
    sum->cpu += reading->cpu;
    sum->peak = larger(sum->peak, reading->peak);
    sum->peak_above = larger(sum->peak_above, reading->peak_above);
    if (reading->wait_status)
        sum->wait_status = reading->wait_status;
}

static struct total read_meters(struct plan *plan, const char *name)
{
    struct total total = {0};
    const char *path = plan_path(plan, PLAN_READINGS);
    DIR *folder = path ? opendir(path) : NULL;
    if (!folder)
        return total;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        int file = strncmp(entry->d_name, name, strlen(name)) == 0
                       ? openat(dirfd(folder), entry->d_name, O_RDONLY | O_CLOEXEC)
                       : -1;
        if (file < 0)
            continue;
        struct reading reading;
        if (read(file, &reading, sizeof reading) == sizeof reading)
            add_reading(&total, &reading);
        (void)close(file);
    }
    (void)closedir(folder);
    return total;
}

/* Adds the file's last lines to the remedy. */
static void quote_end(const char *path, skopa_error *trouble)
{
    int file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    char tail[LOG_TAIL + 1] = "";
    off_t start = lseek(file, 0, SEEK_END) - LOG_TAIL;
    ssize_t size = pread(file, tail, LOG_TAIL, start > 0 ? start : 0);
    (void)close(file);
    char *rest = start > 0 && strchr(tail, '\n') ? strchr(tail, '\n') : tail;
    for (const char *line; size > 0 && (line = strsep(&rest, "\n"));) {
        skopa_buffer safe = {0};
        escape_terminal(&safe, line);
        if (*line)
            skopa_advise(trouble, "| %s", skopa_buffer_text(&safe));
        skopa_buffer_free(&safe);
    }
}

/* Each of the judges below leaves an earlier verdict as it is. */
static void judge_status(struct trial *trial, const char *who, int status)
{
    if (trial->status != TRIAL_OK || status == 0)
        return;
    trial->status = TRIAL_FAILED;
    if (WIFSIGNALED(status))
        skopa_fail(&trial->trouble, SKOPA_ERROR_SYSTEM, "%s was ended by %s", who,
                   signal_name(WTERMSIG(status)));
    else
        skopa_fail(&trial->trouble, SKOPA_ERROR_SYSTEM, "%s exited with %d", who,
                   WEXITSTATUS(status));
}

static void judge_end(struct trial *trial, const char *who, const struct child *child,
                      const struct children *children)
{
    if (child->end == CHILD_WANTED_TERMINAL) {
        trial->status = TRIAL_FAILED;
        skopa_fail(&trial->trouble, SKOPA_ERROR_INVALID, "%s tried to use the terminal", who);
        skopa_advise(&trial->trouble, "Nobody answers a measured run. Give its input with the key "
                                      "stdin, and ssh or sudo a way in that needs no password.");
    }
    if (child->end != CHILD_TIMED_OUT)
        return;
    skopa_buffer limit = {0};
    units_add_duration(&limit, children->timeout);
    trial->status = TRIAL_TIMEOUT;
    skopa_fail(&trial->trouble, SKOPA_ERROR_LIMIT, "%s was stopped at the timeout of %s", who,
               skopa_buffer_text(&limit));
    skopa_buffer_free(&limit);
}

static void judge_presence(struct trial *trial, bool is_there, const char *who)
{
    if (trial->status != TRIAL_OK || is_there)
        return;
    trial->status = TRIAL_FAILED;
    skopa_fail(&trial->trouble, SKOPA_ERROR_SYSTEM,
               "%s ended without running the program to its end", who);
    skopa_advise(&trial->trouble, "It must start the command that follows it, and wait for that.");
}

static void split(struct trial *trial, const struct reading *whole, const struct reading *program)
{
    double *values = trial->values;
    values[MEASURE_PROGRAM_WALL] = (double)program->wall;
    values[MEASURE_PROGRAM_CPU] = (double)program->cpu;
    values[MEASURE_PROGRAM_PEAK] = (double)program->peak;
    if (whole == program)
        return;
    /* The tool had the program started by a process that is not below it. */
    if (whole->cpu < program->cpu) {
        values[MEASURE_CPU] = values[MEASURE_PEAK] = NAN;
        return;
    }
    values[MEASURE_PROFILER_CPU] = (double)(whole->cpu - program->cpu);
    /* The kernel keeps one peak for a family, so a larger program hides the profiler's. */
    bool is_hidden = whole->peak <= program->peak;
    if (!is_hidden || program->peak_above) {
        values[MEASURE_PROFILER_PEAK] = (double)(is_hidden ? program->peak_above : whole->peak);
        trial->profiler_peak_is_floor = is_hidden;
    }
}

static void judge_run(struct trial *trial, struct plan *plan, const struct child *child)
{
    struct total job = read_meters(plan, "job.");
    struct total whole = read_meters(plan, "whole.");
    struct total program = read_meters(plan, "program.");
    const char *tool = plan->config ? "skopa" : plan->tool.count ? "the tool" : "the program";
    judge_status(trial, "the program", (int)program.sum.wait_status);
    judge_status(trial, tool, (int)whole.sum.wait_status);
    judge_status(trial, "the launcher", (int)job.sum.wait_status);
    judge_status(trial, METER_NAME, child->wait_status);
    judge_presence(trial, whole.count > 0, "the launcher");
    judge_presence(trial, !plan_has_inner_meter(plan) || program.count >= whole.count, tool);
    trial->values[MEASURE_WALL] = (double)(job.count ? job : whole).sum.wall;
    trial->values[MEASURE_CPU] = (double)whole.sum.cpu;
    trial->values[MEASURE_PEAK] = (double)whole.sum.peak;
    if (plan_has_inner_meter(plan) || !plan->tool.count)
        split(trial, &whole.sum, plan->tool.count ? &program.sum : &whole.sum);
}

static void count_capture(struct trial *trial, const char *folder)
{
    char *path = reader_locate(folder, &trial->trouble);
    struct reader *reader =
        path ? reader_open(path, &(struct read_options){0}, &trial->trouble) : NULL;
    free(path);
    if (!reader)
        return;
    struct profile profile = profile_make(reader_catalog(reader));
    if (run_argument_read(reader, &profile, &trial->trouble)) {
        trial->values[MEASURE_SAMPLES] = (double)profile.samples.count;
        trial->values[MEASURE_LOST] = 0;
        for (uint32_t id = 1; id <= skopa_map_count(&profile.losses); id++) {
            const struct loss *loss = skopa_map_value(&profile.losses, id);
            trial->values[MEASURE_LOST] += (double)loss->count;
        }
    }
    profile_free(&profile);
    reader_close(reader);
}

static bool run_script(struct plan *plan, struct children *children, const struct node *script,
                       struct child *child)
{
    word_list line = {0};
    bool good =
        child->output && child->errors && plan_add_script(plan, script->key, script->text, &line);
    child->command = line.items;
    child->environment = plan->outer.environment.entries.items;
    good = good && child_run(children, child, plan->outer.error);
    SKOPA_ARRAY_FREE(&line);
    return good;
}

static bool follow_up(struct trial *trial, struct plan *plan, struct children *children)
{
    const struct node *script = plan->mode_entry->after;
    if (!script || trial->status != TRIAL_OK || children->interruption)
        return true;
    const char *log = plan_path(plan, PLAN_LOG);
    struct child child = {.output = log, .errors = log};
    if (!run_script(plan, children, script, &child))
        return false;
    judge_end(trial, "the script `after`", &child, children);
    judge_status(trial, "the script `after`", child.wait_status);
    struct total after = read_meters(plan, "after.");
    trial->values[MEASURE_AFTER_WALL] = (double)after.sum.wall;
    trial->values[MEASURE_AFTER_CPU] = (double)after.sum.cpu;
    trial->values[MEASURE_AFTER_PEAK] = (double)after.sum.peak;
    return true;
}

static double read_count(const char *path)
{
    skopa_buffer content = {0};
    skopa_error ignored;
    bool good = skopa_file_read(path, 64, &content, &ignored);
    while (content.size && isspace((unsigned char)content.data[content.size - 1]))
        content.size--;
    const char *text = skopa_buffer_text(&content);
    uint64_t number;
    good = good && facts_parse_number(text + strspn(text, " \t\n"), &number);
    skopa_buffer_free(&content);
    return good ? (double)number : NAN;
}

static bool has_content(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

/* Its status is not asked, since `grep -c` fails when it counts none. And `TOOL | wc -l` succeeds
 * with 0 when the tool fails, which only a complaint gives away. */
static bool count(struct trial *trial, struct plan *plan, struct children *children,
                  const struct node *script, size_t measure)
{
    if (!script || trial->status != TRIAL_OK || children->interruption)
        return true;
    const char *answer = plan_path(plan, script->key);
    struct child child = {
        .output = answer,
        .errors =
            answer ? pool_printf(&plan->outer.pool, plan->outer.error, "%s.errors", answer) : NULL};
    if (!run_script(plan, children, script, &child))
        return false;
    judge_end(trial, "a script that counts", &child, children);
    double number = read_count(answer);
    bool is_doubtful = number == 0 && has_content(child.errors);
    trial->values[measure] = is_doubtful ? NAN : number;
    if (isnan(trial->values[measure]) && !trial->trouble.code) {
        skopa_fail(&trial->trouble, SKOPA_ERROR_INVALID, "`%s` %s, so that count is missing",
                   script->key,
                   is_doubtful ? "printed 0 and an error" : "did not print one whole number");
        quote_end(answer, &trial->trouble);
        quote_end(child.errors, &trial->trouble);
    }
    return true;
}

static void forget_values(struct trial *trial)
{
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        trial->values[i] = NAN;
    trial->profiler_peak_is_floor = false;
}

void trial_void(struct trial *trial, const char *reason)
{
    if (trial->status != TRIAL_OK)
        return;
    trial->status = TRIAL_FAILED;
    skopa_fail(&trial->trouble, SKOPA_ERROR_INVALID, "%s", reason);
    forget_values(trial);
}

bool trial_run(struct trial *trial, struct plan *plan, struct children *children)
{
    *trial = (struct trial){0};
    forget_values(trial);
    skopa_error *error = plan->outer.error;
    const char *output = plan_path(plan, PLAN_OUTPUT);
    const char *readings = plan_path(plan, PLAN_READINGS);
    struct child child = {.environment = plan->outer.environment.entries.items,
                          .input = plan->input,
                          .errors = plan_path(plan, PLAN_LOG)};
    word_list line = {0};
    bool good = output && readings && child.errors && folder_create(output, error) &&
                folder_create(readings, error) && plan_add_run(plan, true, &line);
    child.command = line.items;
    good = good && child_run(children, &child, error);
    SKOPA_ARRAY_FREE(&line);
    if (!good || children->interruption)
        return good;
    judge_end(trial, "the run", &child, children);
    judge_run(trial, plan, &child);
    uint64_t size;
    trial->values[MEASURE_OUTPUT] = cli_size_of(output, &size) ? (double)size : NAN;
    if (plan->config && trial->status == TRIAL_OK)
        count_capture(trial, output);
    good = follow_up(trial, plan, children) &&
           count(trial, plan, children, plan->mode_entry->samples, MEASURE_SAMPLES) &&
           count(trial, plan, children, plan->mode_entry->lost, MEASURE_LOST);
    if (trial->status != TRIAL_OK) {
        forget_values(trial);
        quote_end(child.errors, &trial->trouble);
    } else if (child.left_processes && !trial->trouble.code) {
        skopa_fail(&trial->trouble, SKOPA_ERROR_INVALID,
                   "the run left processes behind, which were ended and are not counted");
        skopa_advise(&trial->trouble,
                     "If they do a part of the work, have the command wait for them.");
    }
    return good && folder_remove_tree(readings, error);
}
