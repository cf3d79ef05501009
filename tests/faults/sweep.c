/* Sweeps, and what holds at every point of one. */
#include "sweep.h"

#include "countdown.h"
#include "export/folder.h"

#include <glob.h>
#include <inttypes.h>
#include <regex.h>

#define MOST_WORDS 48

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define IS_SANITIZED true
#else
#define IS_SANITIZED false
#endif

static const struct {
    const char *part; /* for failing_calls; NULL for failing_malloc */
    int error;
    bool lasts;
    const char *cause;
} faults[] = {[FULL_DISK] = {FOLDER, ENOSPC, true, "no space left on device"},
              [BAD_BLOCK] = {FOLDER, EIO, false, "input/output error"},
              [NO_MEMORY] = {NULL, ENOMEM, true, LACK_OF_MEMORY},
              [ONE_ALLOCATION] = {NULL, ENOMEM, false, LACK_OF_MEMORY},
              [NO_TASKS] = {"<task>", EAGAIN, true, "ulimit -u"},
              [ONE_TASK] = {"<task>", EAGAIN, false, "ulimit -u"}};

bool sweep_is_wide(void)
{
    return getenv("SKOPA_ALL_FAULTS") != NULL;
}

void sweep_needs(enum fault fault)
{
    if (IS_SANITIZED && fault != FULL_DISK && fault != BAD_BLOCK)
        test_skip("a sanitizer needs its own malloc, a thread, and terabytes of address space");
    static bool has_filter;
    if (!faults[fault].part || has_filter)
        return;
    has_filter = RUN(FAILING_CALLS, FOLDER, "0", "1", "true").status != 77;
    if (!has_filter)
        test_skip("this process can have no seccomp filter with a listener");
}

static void remove_tree(const char *path)
{
    skopa_error error;
    REQUIRE_OK(folder_remove_tree(path, &error), &error);
}

static struct outcome run_under(const char *const *injector, const char *const *command)
{
    const char *words[MOST_WORDS] = {NULL};
    size_t count = 0;
    while (*injector)
        words[count++] = *injector++;
    while (*command && count + 1 < MOST_WORDS)
        words[count++] = *command++;
    remove_tree(FOLDER);
    return process_run(words);
}

static struct trial run_at(enum fault fault, uint64_t number, const char *const *command)
{
    const char *when = test_format("%" PRIu64 "%s", number, faults[fault].lasts ? "+" : "");
    struct trial trial = {.cause = faults[fault].cause};
    if (faults[fault].part) {
        const char *error = test_format("%d", faults[fault].error);
        trial.run = run_under(ARGUMENTS(FAILING_CALLS, faults[fault].part, when, error), command);
        trial.point = test_format("call %s (%.200s)", when, test_read_file("failed", NULL));
    } else {
        const char *others = getenv("LD_PRELOAD");
        const char *library = test_stage("tests/workloads/failing_malloc.so");
        trial.run =
            run_under(ARGUMENTS("env", test_format("FAILING_MALLOC=%s", when),
                                test_format("LD_PRELOAD=%s %s", library, others ? others : "")),
                      command);
        trial.point = test_format("allocation %s", when);
    }
    return trial;
}

static bool names_cause(const struct trial *trial)
{
    regex_t cause;
    REQUIRE(regcomp(&cause, trial->cause, REG_EXTENDED | REG_ICASE | REG_NOSUB) == 0);
    bool fits = regexec(&cause, trial->run.err, 0, NULL, 0) == 0;
    regfree(&cause);
    return fits;
}

static void keep_whole(void)
{
    remove_tree("whole");
    REQUIRE(rename(FOLDER, "whole") == 0);
}

uint64_t sweep_count_calls(void)
{
    uint64_t count;
    memcpy(&count, test_read_file(COUNTDOWN_FILE, NULL), sizeof count);
    return count;
}

/* A sanitized skopa is slow to start. */
static bool takes_point(uint64_t number, uint64_t count, uint64_t step)
{
    if (IS_SANITIZED && !sweep_is_wide())
        return number == 1 || number == 2 * count / 3;
    return number == 1 || number == count || (number + step / 2) % step == 0;
}

void sweep(enum fault fault, unsigned points, const char *const *command,
           void (*judge)(const struct trial *trial))
{
    sweep_needs(fault);
    (void)run_at(fault, 0, command);
    keep_whole();
    uint64_t count = sweep_count_calls();
    REQUIRE(count > 0);
    uint64_t step =
        sweep_is_wide() ? 1 : (count / points) | 1; /* odd, to meet each call of a file in turn */
    unsigned runs = 0;
    unsigned named = 0;
    for (uint64_t number = 1; number <= count; number++) {
        if (!takes_point(number, count, step))
            continue;
        struct trial trial = run_at(fault, number, command);
        runs++;
        named += names_cause(&trial);
        judge(&trial);
    }
    CHECK(named > 0);
    printf("%u of %" PRIu64 " points; %u named the cause\n", runs, count, named);
}

void sweep_limit(struct limit limit, const char *const *command,
                 void (*judge)(const struct trial *trial))
{
    sweep_needs(NO_MEMORY);
    (void)run_under(ARGUMENTS("env"), command);
    keep_whole();
    uint64_t step = sweep_is_wide() ? (limit.step + 7) / 8 : limit.step;
    unsigned runs = 0;
    unsigned named = 0;
    for (uint64_t value = limit.from; value <= limit.to; value += step) {
        const char *option = test_format("--%s=%" PRIu64, limit.name, value);
        if (runs == 0 && RUN("prlimit", option, test_stage("bin/skopa"), "--version").status != 0)
            continue;
        struct trial trial = {run_under(ARGUMENTS("prlimit", option), command), limit.cause,
                              option};
        runs++;
        named += names_cause(&trial);
        judge(&trial);
    }
    CHECK(runs > 0);
    printf("%u limits; %u named the cause\n", runs, named);
}

/* The first path that fits, or NULL. */
static const char *find(const char *pattern)
{
    glob_t found;
    const char *path =
        glob(pattern, GLOB_BRACE, NULL, &found) == 0 ? test_format("%s", *found.gl_pathv) : NULL;
    globfree(&found);
    return path;
}

static bool has_all_outputs(void)
{
    glob_t found;
    REQUIRE(glob("whole/{*,rank-0/*}", GLOB_BRACE, NULL, &found) == 0);
    bool has_all = true;
    for (size_t i = 0; i < found.gl_pathc; i++)
        has_all &= test_exists(test_format(FOLDER "%s", found.gl_pathv[i] + strlen("whole")));
    globfree(&found);
    return has_all;
}

void judge_outputs(const struct trial *trial, bool has_started)
{
    const char *capture = find(FOLDER "{,/rank-0}/capture.skopa");
    EXPECT(trial, !strstr(trial->run.err, "plugin's maker"));
    if (!has_started) {
        EXPECT(trial, trial->run.status == 125 && names_cause(trial));
        EXPECT(trial, !capture);
        return;
    }
    if (!EXPECT(trial, capture != NULL))
        return;
    struct outcome report = SKOPA("report", capture);
    EXPECT(trial, report.status == 0);
    EXPECT(trial, names_cause(trial) || (has_all_outputs() && !strstr(report.out, "incomplete")));
}

void judge_recording(const struct trial *trial)
{
    bool has_run = strcmp(trial->run.out, "ran\n") == 0;
    EXPECT(trial, !has_run || trial->run.status == 43);
    judge_outputs(trial, has_run);
}

void judge_export(const struct trial *trial)
{
    EXPECT(trial, !strstr(trial->run.err, "plugin's maker"));
    if (trial->run.status == 0)
        EXPECT(trial, (strstr(trial->run.err, " is left out: ") && names_cause(trial)) ||
                          RUN("diff", "-r", "-x", ".skopa-outputs", "whole", FOLDER).status == 0);
    else
        EXPECT(trial, trial->run.status == 1 && names_cause(trial) && !find(FOLDER "/*"));
}
