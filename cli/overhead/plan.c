/* Puts a run's command line together. It starts nothing, and writes nothing. */
#include "plan.h"

#include "config/source.h"
#include "launch/program.h"
#include "loader/install.h"
#include "meter.h"

#include <sys/stat.h>
#include <unistd.h>

const char *plan_path(struct plan *plan, const char *name)
{
    return pool_printf(&plan->outer.pool, plan->outer.error, "%s/%s", plan->folder, name);
}

static bool add_words(struct plan *plan, word_list *line, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!scope_add_word(&plan->outer, line, words[i]))
            return false;
    }
    return true;
}

static bool enter(struct plan *plan, struct scope *scope, const struct suite *suite,
                  skopa_error *error)
{
    if (!scope_init(scope, suite, error))
        return false;
    const char *output = plan_path(plan, PLAN_OUTPUT);
    const char *log = plan_path(plan, PLAN_LOG);
    return output && log && scope_set(scope, "SKOPA_OUTPUT", output) &&
           scope_set(scope, "SKOPA_LOG", log) && scope_apply(scope, plan->program_entry);
}

/* As for -c, a preset wins over a file of the same name. */
static const char *find_config(struct scope *scope, const struct node *node)
{
    const char *name = scope_text(scope, node);
    const char *preset = name ? source_preset_path(&scope->pool, name, scope->error) : NULL;
    if (!preset)
        return NULL;
    const char *path = scope_path(scope, node);
    bool is_word = !strchr(name, '/');
    return path && is_word && (access(preset, F_OK) == 0 || access(path, F_OK) != 0) ? name : path;
}

/* -o takes a pattern. */
static const char *escape_fields(struct scope *scope, const char *path)
{
    skopa_buffer pattern = {0};
    for (const char *each = path; *each; each++)
        skopa_buffer_printf(&pattern, "%s%c", *each == '%' ? "%" : "", *each);
    return pool_keep(&scope->pool, skopa_buffer_take(&pattern), scope->error);
}

static bool make_skopa_line(struct plan *plan)
{
    struct scope *scope = &plan->inner;
    /* Not /proc/self/exe, which names no file once skopa has been installed anew. */
    char *found = install_path("bin/skopa", scope->error);
    const char *skopa = found ? pool_keep(&scope->pool, found, scope->error) : NULL;
    plan->config = skopa ? find_config(scope, plan->mode_entry->skopa) : NULL;
    const char *output = plan->config ? plan_path(plan, PLAN_OUTPUT) : NULL;
    if (!output)
        return false;
    const char *const start[] = {skopa, "run", "--strict", "-c", plan->config};
    /* The folder comes last, so that it beats an -o among the options. */
    const char *const end[] = {"-o", escape_fields(scope, output), "--"};
    return add_words(plan, &plan->tool, start, SKOPA_COUNT_OF(start)) &&
           scope_add_command(scope, &plan->tool, plan->mode_entry->options) &&
           add_words(plan, &plan->tool, end, SKOPA_COUNT_OF(end));
}

bool plan_make(struct plan *plan, const struct suite *suite, const struct entry *program,
               const struct entry *mode, const char *folder, skopa_error *error)
{
    *plan = (struct plan){.program_entry = program, .mode_entry = mode, .folder = folder};
    struct scope *outer = &plan->outer;
    if (!enter(plan, outer, suite, error) || !enter(plan, &plan->inner, suite, error))
        return false;
    plan->mode_changes = plan->inner.changes.count;
    if (!scope_add_command(outer, &plan->launcher, program->launcher) ||
        !scope_add_command(outer, &plan->program, program->command) ||
        (program->input && !(plan->input = scope_path(outer, program->input))) ||
        !scope_apply(&plan->inner, mode))
        return false;
    return mode->skopa ? make_skopa_line(plan)
                       : scope_add_command(&plan->inner, &plan->tool, mode->command);
}

void plan_free(struct plan *plan)
{
    scope_free(&plan->outer);
    scope_free(&plan->inner);
    SKOPA_ARRAY_FREE(&plan->launcher);
    SKOPA_ARRAY_FREE(&plan->tool);
    SKOPA_ARRAY_FREE(&plan->program);
}

static bool check_command(struct scope *scope, const word_list *words, const struct node *node)
{
    if (words->count == 0 || !*words->items[0])
        return place_fail(&node->place, scope->error, "the command is empty");
    scope->environment.api.command = words->items;
    return program_check(&scope->environment, scope->error) == 0 ||
           place_blame(&node->place, NULL, scope->error);
}

static bool check_config(const struct plan *plan, skopa_error *error)
{
    const struct place *place = &plan->mode_entry->skopa->place;
    struct pool pool = {0};
    bool is_preset;
    /* The first reading blames this file's line for a wrong name. */
    bool good = source_read(&pool, plan->config, place, &is_preset, error) != NULL;
    pool_free(&pool);
    struct config config = {0};
    good = good && config_load(&config, &(struct config_request){.source = plan->config}, error);
    config_free(&config);
    return good;
}

static bool check_input(const char *path, skopa_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return skopa_fail_errno(error, errno, "cannot read %s", path);
    if (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode))
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s is not a file", path);
    return skopa_advise(error, "Every run must read the same, so save the input in a file.");
}

bool plan_check(struct plan *plan)
{
    const struct entry *program = plan->program_entry;
    const struct entry *mode = plan->mode_entry;
    skopa_error *error = plan->outer.error;
    if (plan->input && !check_input(plan->input, error))
        return place_blame(&program->input->place, NULL, error);
    /* A launcher may start the program in a container, or on a host, that alone has it. */
    bool good = plan->launcher.count
                    ? check_command(&plan->outer, &plan->launcher, program->launcher)
                    : true;
    if (good && (!plan->launcher.count || !plan->program.count))
        good = check_command(&plan->inner, &plan->program, program->command);
    if (good && mode->command && (!plan->launcher.count || !plan->tool.count))
        good = check_command(&plan->inner, &plan->tool, mode->command);
    return good && (!plan->config || check_config(plan, error));
}

static bool add_meter(struct plan *plan, const char *name, bool enters_mode, word_list *line)
{
    struct scope *scope = &plan->outer;
    const word_list *changes = &plan->inner.changes;
    char *meter = install_path(INSTALL_SUPPORT "/" METER_NAME, scope->error);
    if (!meter || !scope_add_word(scope, line, pool_keep(&scope->pool, meter, scope->error)) ||
        !scope_add_word(scope, line,
                        pool_printf(&scope->pool, scope->error, "%s/" PLAN_READINGS "/%s.",
                                    plan->folder, name)))
        return false;
    for (size_t i = plan->mode_changes; enters_mode && i < changes->count; i++) {
        if (!scope_add_word(scope, line, changes->items[i]))
            return false;
    }
    return scope_add_word(scope, line, "--");
}

bool plan_add_run(struct plan *plan, bool with_meters, word_list *line)
{
    return (!with_meters || !plan->launcher.count || add_meter(plan, "job", false, line)) &&
           add_words(plan, line, plan->launcher.items, plan->launcher.count) &&
           (!with_meters || add_meter(plan, "whole", true, line)) &&
           add_words(plan, line, plan->tool.items, plan->tool.count) &&
           (!with_meters || !plan_has_inner_meter(plan) ||
            add_meter(plan, "program", false, line)) &&
           add_words(plan, line, plan->program.items, plan->program.count);
}

bool plan_add_script(struct plan *plan, const char *meter, const char *script, word_list *line)
{
    const char *const words[] = {"/bin/sh", "-ec", script};
    return add_meter(plan, meter, true, line) &&
           add_words(plan, line, words, SKOPA_COUNT_OF(words));
}
