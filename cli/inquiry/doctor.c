/* skopa doctor: the facts of this machine that decide what can be recorded, and each plugin's own
 * verdict. skopa draws none itself: only a plugin knows what it needs. */
#include "doctor_attach.h"
#include "inquiry.h"
#include "list_counters.h"
#include "loader/install.h"
#include "table/escape.h"

#include <skopa/util/file.h>

#include <sys/resource.h>
#include <sys/utsname.h>

struct fact {
    const char *name;
    struct cell value; /* NULL when it cannot be known */
    const char *unit;
};

static struct cell read_kernel_setting(const char *path)
{
    skopa_buffer content = {0};
    skopa_error ignored;
    bool good = skopa_file_read(path, 64, &content, &ignored);
    const char *text = skopa_buffer_text(&content);
    char *end;
    long long value = strtoll(text, &end, 10);
    good = good && end != text;
    skopa_buffer_free(&content);
    return cell_if(good, cell_signed(value));
}

static struct cell read_limit(unsigned resource, bool hard)
{
    struct rlimit limits;
    if (getrlimit(resource, &limits) != 0)
        return cell_null();
    rlim_t limit = hard ? limits.rlim_max : limits.rlim_cur;
    return limit == RLIM_INFINITY ? cell_text("unlimited") : cell_unsigned(limit);
}

static void add_fact(struct inquiry *inquiry, const struct fact *fact)
{
    skopa_buffer *out = &inquiry->out;
    if (inquiry->renderer.format == TABLE_TEXT) {
        skopa_buffer_printf(out, "%-28s", fact->name);
        table_add_readable(out, fact->value, fact->unit);
        skopa_buffer_add_char(out, '\n');
        return;
    }
    skopa_buffer_printf(out, "  \"%s\": ", fact->name);
    table_add_json(out, fact->value);
    skopa_buffer_add_text(out, ",\n");
}

static bool add_folders(struct inquiry *inquiry)
{
    skopa_buffer *out = &inquiry->out;
    bool is_text = inquiry->renderer.format == TABLE_TEXT;
    const char **folders = loader_folders(&inquiry->config, &inquiry->pool, &inquiry->error);
    char *presets = folders ? install_path(INSTALL_PRESETS, &inquiry->error) : NULL;
    if (!presets)
        return false;
    add_fact(inquiry, &(struct fact){"preset_folder", cell_text(presets), NULL});
    free(presets);
    for (size_t i = 0; folders[i]; i++) {
        if (is_text) {
            add_fact(inquiry,
                     &(struct fact){i ? "" : "plugin_folders", cell_text(folders[i]), NULL});
        } else {
            skopa_buffer_add_text(out, i ? ", " : "  \"plugin_folders\": [");
            escape_json(out, folders[i]);
        }
    }
    skopa_buffer_add_text(out, is_text ? "\n" : "]\n},\n\"plugins\": ");
    return true;
}

static bool add_machine(struct inquiry *inquiry)
{
    struct utsname system = {0};
    (void)uname(&system);
    struct attach_limits attach = attach_limits_read();
    const struct fact facts[] = {
        {"skopa_version", cell_text(SKOPA_VERSION), NULL},
        {"kernel", cell_text(system.release), NULL},
        {"architecture", cell_text(system.machine), NULL},
        {"cpu_count", cell_signed(sysconf(_SC_NPROCESSORS_ONLN)), NULL},
        {"user_id", cell_unsigned(geteuid()), NULL},
        {"perf_event_paranoid", read_kernel_setting("/proc/sys/kernel/perf_event_paranoid"), NULL},
        {"perf_event_mlock_kb", read_kernel_setting("/proc/sys/kernel/perf_event_mlock_kb"), NULL},
        {"perf_event_max_sample_rate",
         read_kernel_setting("/proc/sys/kernel/perf_event_max_sample_rate"), NULL},
        {"locked_memory_limit", read_limit(RLIMIT_MEMLOCK, false), "bytes"},
        {"locked_memory_hard_limit", read_limit(RLIMIT_MEMLOCK, true), "bytes"},
        {"descriptor_limit", read_limit(RLIMIT_NOFILE, false), NULL},
        {"descriptor_hard_limit", read_limit(RLIMIT_NOFILE, true), NULL},
        {"yama_ptrace_scope",
         cell_if(attach.yama_scope != YAMA_ABSENT, cell_signed(attach.yama_scope)), NULL},
        {"attach_thread_limit", cell_unsigned(attach_limits_threads(&attach)), NULL},
    };
    if (inquiry->renderer.format == TABLE_JSON)
        skopa_buffer_add_text(&inquiry->out, "{\"machine\": {\n");
    for (size_t i = 0; i < SKOPA_COUNT_OF(facts); i++)
        add_fact(inquiry, &facts[i]);
    return add_folders(inquiry);
}

struct examination {
    struct inquiry *inquiry;
    SKOPA_ARRAY(struct survey *) surveys;
    skopa_buffer cores;
    skopa_buffer explanations;
    skopa_buffer lacking; /* the collectors that were asked for and cannot work */
    bool can_record;
};

static void add_core(struct examination *examination, const char *plugin, const char *name,
                     const char *counters, const char *reason)
{
    skopa_buffer *out = &examination->cores;
    if (examination->inquiry->renderer.format == TABLE_TEXT) {
        skopa_buffer_printf(out, "%s%s treats the core as ", out->size ? "" : "\n", plugin);
        escape_terminal(out, name);
        if (*reason)
            skopa_buffer_add_text(out, "; no counter is usable: ");
        else
            skopa_buffer_printf(out, "; counters usable beside the cycles: %s", counters);
        escape_terminal(out, reason);
        skopa_buffer_add_char(out, '\n');
        return;
    }
    skopa_buffer_printf(out, "%s\n  {\"plugin\": ", out->size ? "," : "");
    escape_json(out, plugin);
    skopa_buffer_add_text(out, ", \"name\": ");
    escape_json(out, name);
    skopa_buffer_printf(out, ", \"counters\": %s, \"reason\": ", counters);
    table_add_json(out, cell_if(*reason, cell_text(reason)));
    skopa_buffer_add_char(out, '}');
}

static void add_cores(struct examination *examination, const struct survey *survey)
{
    for (const char *name = survey->rows; name < survey->rows + survey->size;) {
        const char *counters = name + strlen(name) + 1;
        const char *reason = counters + strlen(counters) + 1;
        add_core(examination, survey->name, name, counters, reason);
        name = reason + strlen(reason) + 1;
    }
}

static bool works(const struct survey *survey)
{
    return survey->is_collector && survey->status < SKOPA_UNAVAILABLE;
}

static bool examine(struct examination *examination, const char *name)
{
    struct inquiry *inquiry = examination->inquiry;
    struct survey **slot = SKOPA_ARRAY_PUSH(&examination->surveys);
    if (!slot)
        return skopa_fail_memory(&inquiry->error);
    *slot = survey_ask(&inquiry->config, name, ask_probe_and_cores, NULL, &inquiry->error);
    if (!*slot)
        return false;
    examination->can_record |= works(*slot);
    add_cores(examination, *slot);
    struct cell cells[SURVEY_MAX_COLUMNS];
    survey_fill_cells(*slot, cells);
    return inquiry->renderer.sink.row(&inquiry->renderer.sink, cells, &inquiry->error);
}

static bool has_stand_in(const struct examination *examination, const struct survey *absent)
{
    for (size_t i = 0; i < examination->surveys.count; i++) {
        const struct survey *other = examination->surveys.items[i];
        if (works(other) && survey_find_entry(&examination->inquiry->config, other->name) &&
            host_may_stand_in(other->subject, absent->subject, &absent->why))
            return true;
    }
    return false;
}

/* With -c, it is as silent as a run would be. */
static void judge(struct examination *examination, const struct survey *survey)
{
    const struct inquiry *inquiry = examination->inquiry;
    const struct config_plugin *entry = survey_find_entry(&inquiry->config, survey->name);
    bool is_absent = survey->is_collector && !works(survey) && entry;
    bool is_made_up = is_absent && entry->from_preset && has_stand_in(examination, survey);
    if (is_absent && !entry->optional && !is_made_up)
        skopa_buffer_printf(&examination->lacking, "%s%s",
                            examination->lacking.size ? ", " : ", but without ", survey->name);
    if (!is_made_up || !inquiry->has_source)
        survey_add_explanation(&examination->explanations, survey);
}

/* The config's plugins, installed or not; and without -c, all the others too. */
static bool examine_all(struct examination *examination)
{
    struct inquiry *inquiry = examination->inquiry;
    const struct config *config = &inquiry->config;
    const char **name = loader_names(config, &inquiry->pool, &inquiry->error);
    bool good = name != NULL;
    for (size_t i = 0; good && i < config->collectors.count; i++)
        good = examine(examination, config->collectors.items[i].name);
    for (size_t i = 0; good && i < config->exporters.count; i++)
        good = examine(examination, config->exporters.items[i].name);
    for (; good && !inquiry->has_source && *name; name++)
        good = survey_find_entry(config, *name) || examine(examination, *name);
    for (size_t i = 0; good && i < examination->surveys.count; i++)
        judge(examination, examination->surveys.items[i]);
    return good;
}

static void add_verdict(skopa_buffer *out, struct examination *examination)
{
    skopa_buffer_printf(out, "%s%s", skopa_buffer_text(&examination->cores),
                        skopa_buffer_text(&examination->explanations));
    struct attach_limits attach = attach_limits_read();
    attach_limits_explain(&attach, out);
    skopa_buffer_add_char(out, '\n');
    if (examination->can_record)
        skopa_buffer_printf(out, "skopa can record here%s.\n",
                            skopa_buffer_text(&examination->lacking));
    else
        skopa_buffer_add_text(out, "skopa cannot record here: no collector works.\n");
}

static int diagnose(struct inquiry *inquiry)
{
    if (inquiry->words[0])
        return cli_usage_error(&doctor_command, "doctor takes no argument such as '%s'",
                               inquiry->words[0]);
    if (inquiry->renderer.format == TABLE_CSV)
        return cli_usage_error(&doctor_command, "doctor's formats are text and json");
    bool is_text = inquiry->renderer.format == TABLE_TEXT;
    const struct table table = {"plugins", survey_columns,
                                is_text ? SURVEY_TEXT_COLUMNS : SURVEY_MAX_COLUMNS, 0};
    struct table_sink *sink = &inquiry->renderer.sink;
    struct examination examination = {.inquiry = inquiry};
    bool good = add_machine(inquiry) && sink->begin(sink, &table, &inquiry->error) &&
                examine_all(&examination) && sink->end(sink, &inquiry->error);
    /* JSON goes on in the line that ends the table. */
    if (good && !is_text)
        inquiry->out.size--;
    if (is_text)
        add_verdict(&inquiry->out, &examination);
    else
        skopa_buffer_printf(&inquiry->out, ",\n\"cores\": [%s],\n\"can_record\": %s}\n",
                            skopa_buffer_text(&examination.cores),
                            examination.can_record ? "true" : "false");
    inquiry->out.failed |=
        examination.explanations.failed || examination.lacking.failed || examination.cores.failed;
    for (size_t i = 0; i < examination.surveys.count; i++)
        survey_free(examination.surveys.items[i]);
    SKOPA_ARRAY_FREE(&examination.surveys);
    skopa_buffer_free(&examination.cores);
    skopa_buffer_free(&examination.lacking);
    skopa_buffer_free(&examination.explanations);
    return good && examination.can_record ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int count, char **arguments)
{
    return inquiry_run(&doctor_command, count, arguments, diagnose);
}

const struct command doctor_command = {
    "doctor", "say what can be recorded on this machine, and why not",
    "usage: skopa doctor [OPTION...]\n\n"
    "Shows the kernel's settings and this user's limits, and asks each plugin whether it works\n"
    "here. For one that does not, it gives the cause and the remedy. With -c, it asks only the\n"
    "plugins of that config.\n\n" INQUIRY_HELP
    "      --format FORMAT       text (default) or json\n\n"
    "Exit status: 0; 1 if no collector works or the config cannot be read; 2 for wrong usage.\n",
    run};
