/* A round runs each program in each mode once. One program's runs follow each other, so that those
 * which are compared meet the machine in much the same state. */
#include "batch.h"

#include "base/clock.h"
#include "cli.h"
#include "config/path.h"
#include "export/folder.h"
#include "launch/facts.h"
#include "table/escape.h"
#include "table/number.h"
#include "terminal.h"

#include <skopa/util/random.h>

#include <dirent.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Stands for a run's folder in what must be the same for every run. */
#define ANY_RUN "RUN"

static bool describe(struct batch *batch, struct contender *contender, struct plan *plan,
                     skopa_error *error)
{
    const struct contender *before = contender > batch->contenders.items ? contender - 1 : NULL;
    contender->program_hash = before && before->program == contender->program
                                  ? before->program_hash
                                  : fingerprint_program(plan);
    contender->glance = fingerprint_glance(plan);
    word_list line = {0};
    bool good =
        plan_add_run(plan, false, &line) && fingerprint_mode(plan, &contender->mode_hash) &&
        (contender->command = pool_keep(&batch->pool, facts_quote_command(line.items), error));
    SKOPA_ARRAY_FREE(&line);
    return good;
}

static bool enlist(struct batch *batch, const struct entry *program, const struct entry *mode,
                   skopa_error *error)
{
    struct contender *contender = SKOPA_ARRAY_PUSH(&batch->contenders);
    if (!contender)
        return skopa_fail_memory(error);
    *contender = (struct contender){.program = program, .mode = mode};
    struct plan plan;
    bool good =
        plan_make(&plan, batch->choice->suite, program, mode, ANY_RUN, error) && plan_check(&plan);
    plan_free(&plan);
    return good;
}

bool batch_check(struct batch *batch, skopa_error *error)
{
    const struct suite *suite = batch->choice->suite;
    for (size_t i = 0; i < suite->programs.count; i++) {
        for (size_t j = 0; j < suite->modes.count; j++) {
            const struct entry *program = &suite->programs.items[i];
            const struct entry *mode = &suite->modes.items[j];
            if (choice_has(batch->choice, program->label, mode->label) &&
                !enlist(batch, program, mode, error))
                return false;
        }
    }
    return true;
}

/* Not before the turn to measure has come, since files may change during the wait. */
static bool describe_all(struct batch *batch, skopa_error *error)
{
    bool good = true;
    for (size_t i = 0; good && i < batch->contenders.count; i++) {
        struct contender *each = &batch->contenders.items[i];
        struct plan plan;
        good = plan_make(&plan, batch->choice->suite, each->program, each->mode, ANY_RUN, error) &&
               describe(batch, each, &plan, error);
        plan_free(&plan);
    }
    return good;
}

void batch_free(struct batch *batch)
{
    SKOPA_ARRAY_FREE(&batch->contenders);
    pool_free(&batch->pool);
}

static bool is_empty_folder(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    const struct dirent *entry;
    do
        entry = readdir(folder);
    while (entry && (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0));
    bool is_empty = !entry;
    (void)closedir(folder);
    return is_empty;
}

static bool make_kept_folder(struct batch *batch, skopa_error *error)
{
    batch->folder = path_resolve(&batch->pool, NULL, batch->keep, error);
    if (!batch->folder)
        return false;
    if (access(batch->folder, F_OK) != 0 || is_empty_folder(batch->folder))
        return folder_create(batch->folder, error);
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s exists already", batch->keep);
    return skopa_advise(error,
                        "Give --keep a new folder, so that every run starts with an empty one.");
}

static bool make_scratch_folder(struct batch *batch, skopa_error *error)
{
    const struct suite *suite = batch->choice->suite;
    struct scope scope;
    const char *parent = NULL;
    if (scope_init(&scope, suite, error))
        parent = suite->scratch ? scope_path(&scope, suite->scratch)
                                : path_resolve(&scope.pool, NULL, cli_temporary_folder(), error);
    char *folder =
        parent ? pool_printf(&batch->pool, error, "%s/skopa-overhead-XXXXXX", parent) : NULL;
    bool good = folder && folder_create(parent, error) &&
                (mkdtemp(folder) || skopa_fail_errno(error, errno, "cannot write in %s", parent));
    scope_free(&scope);
    batch->folder = folder;
    return good;
}

static void clear_progress(const struct batch *batch)
{
    if (!batch->is_quiet && isatty(STDERR_FILENO))
        fputs("\r\x1b[K", stderr);
}

/* A terminal gets one line that changes before each run, and a log one line for each round. */
static void show_progress(const struct batch *batch, const struct contender *next, unsigned step)
{
    const struct suite *suite = batch->choice->suite;
    bool on_terminal = isatty(STDERR_FILENO);
    if (batch->is_quiet || (!on_terminal && batch->done % batch->contenders.count != 0))
        return;
    skopa_buffer line = {0};
    if (step <= suite->warmups)
        skopa_buffer_printf(&line, "warm-up %u of %u", step, suite->warmups);
    else
        skopa_buffer_printf(&line, "round %u of %u", step - suite->warmups, suite->repeats);
    if (batch->done >= batch->contenders.count) {
        size_t left = (suite->warmups + suite->repeats) * batch->contenders.count - batch->done;
        uint64_t time = number_scale(clock_now() - batch->start, left, batch->done);
        skopa_buffer_printf(&line, ", about %" PRIu64 " s left", time / SKOPA_SECOND + 1);
    }
    skopa_buffer shown = {0};
    if (on_terminal) {
        skopa_buffer_add_text(&line, ": ");
        escape_terminal(&line, next->program->label);
        skopa_buffer_add_text(&line, ", ");
        escape_terminal(&line, next->mode->label);
    }
    size_t width = on_terminal ? terminal_of(stderr).width : 0;
    (void)escape_add_fitted(&shown, skopa_buffer_text(&line), width > 8 ? width - 1 : line.size);
    fprintf(stderr, on_terminal ? "\r%s\x1b[K" : "%s\n", skopa_buffer_text(&shown));
    skopa_buffer_free(&shown);
    skopa_buffer_free(&line);
}

/* What failed once would fail again, or hang for as long. Without the mode that the others are
 * compared with, nothing is left to learn of that program. */
static void drop(struct batch *batch, const struct contender *failed)
{
    bool is_base = strcmp(failed->mode->label, batch->choice->against) == 0;
    for (size_t i = 0; i < batch->contenders.count; i++) {
        struct contender *each = &batch->contenders.items[i];
        each->is_dropped |= each == failed || (is_base && each->program == failed->program);
    }
    batch->has_failure = true;
}

static void tell(const struct batch *batch, const struct contender *contender,
                 const struct trial *trial)
{
    skopa_error message;
    skopa_fail(&message, trial->trouble.code, "%s, %s: %.800s", contender->program->label,
               contender->mode->label, trial->trouble.what);
    skopa_advise(&message, "%s", trial->trouble.remedy);
    if (trial->status == TRIAL_TIMEOUT)
        skopa_advise(&message, "If it needs longer, raise the key timeout.");
    clear_progress(batch);
    cli_print_error(NULL, &message);
}

static bool record(struct batch *batch, struct ledger *ledger, struct contender *contender,
                   unsigned round, const struct trial *trial, skopa_error *error)
{
    bool is_ok = trial->status == TRIAL_OK;
    if (!is_ok || (trial->trouble.code && !contender->has_warned))
        tell(batch, contender, trial);
    contender->has_warned |= trial->trouble.code != SKOPA_OK;
    if (!is_ok)
        drop(batch, contender);
    if (is_ok && round == 0)
        return true;
    struct subject subject = {contender->program->label, contender->program_hash.digits,
                              contender->mode->label, contender->mode_hash.digits,
                              contender->command};
    batch->added++;
    return ledger_add(ledger, &subject, round, trial, error);
}

/* `step` counts the warm-ups and then the rounds, from 1. */
static bool run_once(struct batch *batch, struct ledger *ledger, struct contender *contender,
                     unsigned step, skopa_error *error)
{
    const struct suite *suite = batch->choice->suite;
    unsigned round = step > suite->warmups ? step - suite->warmups : 0;
    struct pool pool = {0};
    /* Paths of one length give every mode an environment of one size, and so a like stack. */
    const char *folder = batch->keep
                             ? pool_printf(&pool, error, "%s/%s/%s/%u", batch->folder,
                                           contender->program->label, contender->mode->label, round)
                             : pool_printf(&pool, error, "%s/%010zu", batch->folder, batch->done);
    struct plan plan = {0};
    struct trial trial;
    bool good = folder &&
                plan_make(&plan, suite, contender->program, contender->mode, folder, error) &&
                trial_run(&trial, &plan, &batch->children);
    if (good && fingerprint_glance(&plan) != contender->glance)
        trial_void(&trial, "the program or the tool was rebuilt while it was being measured");
    plan_free(&plan);
    bool is_cut = batch->children.interruption != 0;
    good = good && (is_cut || record(batch, ledger, contender, round, &trial, error));
    if (good && (!batch->keep || is_cut || (round == 0 && trial.status == TRIAL_OK)))
        good = folder_remove_tree(folder, error);
    pool_free(&pool);
    return good;
}

static int compare_order(const void *one, const void *other)
{
    uint64_t first = ((const struct contender *)one)->order;
    uint64_t second = ((const struct contender *)other)->order;
    return (first > second) - (first < second);
}

/* The upper half of a key is the program's. */
static void shuffle(struct batch *batch, uint64_t seed)
{
    const struct entries *programs = &batch->choice->suite->programs;
    for (size_t i = 0; i < batch->contenders.count; i++) {
        struct contender *each = &batch->contenders.items[i];
        each->order = skopa_random_at(seed, (uint64_t)(each->program - programs->items)) << 32 |
                      skopa_random_at(seed, programs->count + i) >> 32;
    }
    SKOPA_ARRAY_SORT(&batch->contenders, compare_order);
}

static bool run_rounds(struct batch *batch, struct ledger *ledger, skopa_error *error)
{
    const struct suite *suite = batch->choice->suite;
    batch->start = clock_now();
    for (unsigned step = 1; step <= suite->warmups + suite->repeats; step++) {
        shuffle(batch, skopa_random_at(batch->start, step));
        size_t left = 0;
        for (size_t i = 0; i < batch->contenders.count; i++)
            left += !batch->contenders.items[i].is_dropped;
        for (size_t i = 0; left && i < batch->contenders.count; i++, batch->done++) {
            struct contender *contender = &batch->contenders.items[i];
            if (batch->children.interruption)
                return true;
            show_progress(batch, contender, step);
            if (!contender->is_dropped && !run_once(batch, ledger, contender, step, error))
                return false;
        }
    }
    return true;
}

bool batch_run(struct batch *batch, struct ledger *ledger, skopa_error *error)
{
    if (!describe_all(batch, error))
        return false;
    children_begin(&batch->children, batch->choice->suite->timeout);
    bool has_folder = (batch->keep ? make_kept_folder : make_scratch_folder)(batch, error);
    bool good = has_folder && run_rounds(batch, ledger, error);
    clear_progress(batch);
    skopa_error ignored;
    if (has_folder && !batch->keep)
        (void)folder_remove_tree(batch->folder, &ignored);
    children_end(&batch->children);
    batch->interruption = batch->children.interruption;
    return good;
}
