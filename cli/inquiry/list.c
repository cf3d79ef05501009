/* skopa list: what is installed, and what of it works here. */
#include "base/suggest.h"
#include "config/option.h"
#include "config/source.h"
#include "inquiry.h"
#include "list_counters.h"
#include "table/escape.h"

#include <skopa/util/array.h>
#include <skopa/util/map.h>

#include <fnmatch.h>
#include <strings.h>

struct listing;

struct subject {
    const char *name;
    const struct column *columns;
    size_t column_count;
    size_t text_column_count;
    bool (*list)(struct listing *listing);
    survey_question *question;
};

/* As text, a reason is given once for all the events that it keeps from being counted. */
struct reason {
    const char *first_event;
    size_t count;
};

/* A plugin that was not asked for by name, and has nothing to count on this machine. */
struct absence {
    const char *plugin;
    skopa_error why;
};

struct listing {
    const struct subject *subject;
    struct inquiry *inquiry;
    skopa_error *error;
    const char *plugin;  /* or NULL for all */
    const char *pattern; /* or NULL */
    size_t row_count;
    struct suggestion passed_over;
    skopa_buffer notes; /* to follow a table in text */
    skopa_map reasons;
    SKOPA_ARRAY(struct absence) absences;
};

static const struct column preset_columns[] = {
    {"name", CELL_TEXT, NULL},      {"collectors", CELL_TEXT, NULL},
    {"exporters", CELL_TEXT, NULL}, {"description", CELL_TEXT, NULL},
    {"path", CELL_TEXT, NULL},
};

static const struct column option_columns[] = {
    {"plugin", CELL_TEXT, NULL},  {"name", CELL_TEXT, NULL},    {"type", CELL_TEXT, NULL},
    {"default", CELL_TEXT, NULL}, {"allowed", CELL_TEXT, NULL}, {"help", CELL_TEXT, NULL},
    {"value", CELL_TEXT, NULL},
};

static bool is_wanted(struct listing *listing, const char *name)
{
    const char *pattern = listing->pattern;
    if (!pattern || (strpbrk(pattern, "*?[") ? fnmatch(pattern, name, FNM_CASEFOLD) == 0
                                             : strcasestr(name, pattern) != NULL))
        return true;
    suggest_consider(&listing->passed_over, name);
    return false;
}

static bool add_row(struct listing *listing, const struct cell *cells)
{
    struct table_sink *sink = &listing->inquiry->renderer.sink;
    listing->row_count++;
    return sink->row(sink, cells, listing->error);
}

static void add_names(skopa_buffer *text, const struct config_plugins *plugins)
{
    for (size_t i = 0; i < plugins->count; i++)
        skopa_buffer_printf(text, "%s%s", i ? ", " : "", plugins->items[i].name);
}

static bool list_preset(struct listing *listing, const char *name)
{
    struct pool *pool = &listing->inquiry->pool;
    const char *path = source_preset_path(pool, name, listing->error);
    const char *description = path ? source_describe(pool, path, listing->error) : NULL;
    struct config config;
    skopa_error fault;
    const struct config_request request = {.source = name,
                                           .plugin_path = listing->inquiry->config.plugin_path};
    if (!config_load(&config, &request, &fault))
        cli_print_error(name, &fault);
    skopa_buffer collectors = {0};
    skopa_buffer exporters = {0};
    add_names(&collectors, &config.collectors);
    add_names(&exporters, &config.exporters);
    const struct cell cells[] = {cell_text(name), cell_text(skopa_buffer_text(&collectors)),
                                 cell_text(skopa_buffer_text(&exporters)), cell_text(description),
                                 cell_text(path)};
    bool good = description && add_row(listing, cells) &&
                ((!collectors.failed && !exporters.failed) || skopa_fail_memory(listing->error));
    skopa_buffer_free(&collectors);
    skopa_buffer_free(&exporters);
    config_free(&config);
    return good;
}

static bool list_presets(struct listing *listing)
{
    const char **name = source_list_presets(&listing->inquiry->pool, listing->error);
    for (; name && *name; name++) {
        if (is_wanted(listing, *name) && !list_preset(listing, *name))
            return false;
    }
    return name != NULL;
}

static bool list_plugins(struct listing *listing)
{
    struct inquiry *inquiry = listing->inquiry;
    const char **name = loader_names(&inquiry->config, &inquiry->pool, listing->error);
    bool good = name != NULL;
    for (; good && *name; name++) {
        if (!is_wanted(listing, *name))
            continue;
        struct survey *survey =
            survey_ask(&inquiry->config, *name, survey_probe, NULL, listing->error);
        if (!survey)
            return false;
        struct cell cells[SURVEY_MAX_COLUMNS];
        survey_fill_cells(survey, cells);
        survey_add_explanation(&listing->notes, survey);
        good = add_row(listing, cells);
        survey_free(survey);
    }
    return good;
}

static void ask_options(struct survey *survey, const struct host *host)
{
    const skopa_plugin *plugin = &host->plugin->descriptor;
    for (uint32_t i = 0; i < plugin->option_count; i++) {
        const skopa_option *option = &plugin->options[i];
        const skopa_setting *setting = settings_find(host->settings, option->name);
        skopa_buffer allowed = {0};
        skopa_buffer value = {0};
        option_add_range(&allowed, option);
        if (setting->present)
            option_add_value(&value, option, setting);
        const char *const cells[] = {plugin->name,
                                     option->name,
                                     option_type_name(option->type),
                                     option->default_value,
                                     skopa_buffer_text(&allowed),
                                     option->help,
                                     skopa_buffer_text(&value)};
        survey_add_row(survey, cells, SKOPA_COUNT_OF(cells));
        skopa_buffer_free(&allowed);
        skopa_buffer_free(&value);
    }
}

static bool is_of_counters(const struct subject *subject)
{
    return subject->question == ask_events || subject->question == ask_metrics;
}

static bool note_reason(struct listing *listing, const char *event, const char *text)
{
    struct reason *reason = skopa_map_put(&listing->reasons, text, strlen(text), NULL);
    if (!reason)
        return skopa_fail_memory(listing->error);
    if (reason->count++ == 0)
        reason->first_event = pool_keep(&listing->inquiry->pool, strdup(event), listing->error);
    return reason->first_event != NULL;
}

static void add_reasons(skopa_buffer *notes, const skopa_map *reasons)
{
    for (uint32_t id = 1; id <= skopa_map_count(reasons); id++) {
        const struct reason *reason = skopa_map_value(reasons, id);
        skopa_buffer_add_text(notes, id == 1 ? "\n" : "");
        escape_terminal(notes, reason->first_event);
        if (reason->count > 1)
            skopa_buffer_printf(notes, " and %zu more", reason->count - 1);
        skopa_buffer_add_text(notes, reason->count > 1 ? " are missing: " : " is missing: ");
        escape_terminal(notes, skopa_map_key(reasons, id));
        skopa_buffer_add_char(notes, '\n');
    }
}

/* Options, events and metrics alike start with their plugin and their name. */
static bool add_answer(struct listing *listing, const struct survey *survey)
{
    size_t count = listing->subject->column_count;
    for (const char *at = survey->rows; at < survey->rows + survey->size;) {
        const char *name = at + strlen(at) + 1;
        struct cell cells[METRIC_COLUMNS] = {0};
        for (size_t i = 0; i < count; i++, at += strlen(at) + 1)
            cells[i] = cell_if(*at, cell_text(at));
        if (!is_wanted(listing, name))
            continue;
        const char *reason = is_of_counters(listing->subject) ? cells[count - 1].text : NULL;
        if (!add_row(listing, cells) || (reason && !note_reason(listing, name, reason)))
            return false;
    }
    return true;
}

static bool note_failure(struct listing *listing, const char *plugin, const skopa_error *why)
{
    if (listing->plugin || !is_of_counters(listing->subject) ||
        why->code != SKOPA_ERROR_UNSUPPORTED) {
        cli_print_error(plugin, why);
        return true;
    }
    struct absence *absence = SKOPA_ARRAY_PUSH(&listing->absences);
    if (!absence)
        return skopa_fail_memory(listing->error);
    *absence = (struct absence){plugin, *why};
    return true;
}

/* Whoever lists a CPU's events is not at fault for having no GPU, so it is only a footnote, and
 * none at all under the rows that a pattern asked for. */
static void tell_absences(struct listing *listing)
{
    bool has_rows = listing->row_count > 0;
    if (has_rows && listing->pattern)
        return;
    for (size_t i = 0; i < listing->absences.count; i++) {
        const struct absence *absence = &listing->absences.items[i];
        if (!has_rows || listing->inquiry->renderer.format != TABLE_TEXT) {
            cli_print_error(absence->plugin, &absence->why);
            continue;
        }
        skopa_buffer *notes = &listing->notes;
        skopa_buffer_printf(notes, "%s%s lists no %s: ", notes->size ? "" : "\n", absence->plugin,
                            listing->subject->name);
        escape_terminal(notes, absence->why.what);
        skopa_buffer_add_char(notes, '\n');
    }
}

static bool list_answers(struct listing *listing)
{
    struct inquiry *inquiry = listing->inquiry;
    const char **name = loader_names(&inquiry->config, &inquiry->pool, listing->error);
    bool good = name != NULL;
    for (; good && *name; name++) {
        if (listing->plugin && strcmp(*name, listing->plugin) != 0)
            continue;
        struct survey *survey = survey_ask(&inquiry->config, *name, listing->subject->question,
                                           inquiry->cpu, listing->error);
        good = survey && add_answer(listing, survey);
        if (good && survey->status != SKOPA_AVAILABLE)
            good = note_failure(listing, *name, &survey->why);
        survey_free(survey);
    }
    add_reasons(&listing->notes, &listing->reasons);
    tell_absences(listing);
    return good;
}

static const struct subject subjects[] = {
    {"plugins", survey_columns, SURVEY_MAX_COLUMNS, SURVEY_TEXT_COLUMNS, list_plugins, NULL},
    {"presets", preset_columns, SKOPA_COUNT_OF(preset_columns), 4, list_presets, NULL},
    {"options", option_columns, SKOPA_COUNT_OF(option_columns), 6, list_answers, ask_options},
    {"events", event_columns, EVENT_COLUMNS, EVENT_TEXT_COLUMNS, list_answers, ask_events},
    {"metrics", metric_columns, METRIC_COLUMNS, METRIC_TEXT_COLUMNS, list_answers, ask_metrics},
};

static bool explain_emptiness(const struct listing *listing)
{
    const char *things = listing->subject->name;
    if (listing->passed_over.all[0]) {
        skopa_fail(listing->error, SKOPA_ERROR_NOT_FOUND, "none of the %s matches '%s'", things,
                   listing->pattern);
        const char **plugins = NULL;
        if (listing->subject->question && !listing->plugin && !listing->passed_over.nearest[0])
            plugins =
                loader_names(&listing->inquiry->config, &listing->inquiry->pool, listing->error);
        return plugins ? suggest_among(listing->pattern, plugins, "plugins", listing->error)
                       : suggest_advise(&listing->passed_over, things, listing->error);
    }
    if (listing->plugin)
        return skopa_fail(listing->error, SKOPA_ERROR_NOT_FOUND, "%s lists no %s", listing->plugin,
                          things);
    skopa_fail(listing->error, SKOPA_ERROR_NOT_FOUND, "there are no %s to list", things);
    return skopa_advise(listing->error, "To see where skopa looks, run: skopa doctor");
}

static bool render(struct listing *listing)
{
    const struct subject *subject = listing->subject;
    struct inquiry *inquiry = listing->inquiry;
    bool is_text = inquiry->renderer.format == TABLE_TEXT;
    bool shows_values =
        subject->question == ask_options && (inquiry->has_source || inquiry->has_assignments);
    const struct table table = {
        subject->name, subject->columns,
        is_text && !shows_values ? subject->text_column_count : subject->column_count, 0};
    struct table_sink *sink = &inquiry->renderer.sink;
    if (!sink->begin(sink, &table, listing->error) || !subject->list(listing) ||
        !sink->end(sink, listing->error))
        return false;
    if (is_text)
        skopa_buffer_append(&inquiry->out, listing->notes.data, listing->notes.size);
    if (listing->notes.failed)
        return skopa_fail_memory(listing->error);
    return listing->row_count > 0 || explain_emptiness(listing);
}

/* A lone word is a plugin if there is one of that name, and else a pattern. */
static int read_filter(struct listing *listing, char **words)
{
    struct inquiry *inquiry = listing->inquiry;
    if (listing->subject->question && *words) {
        if (loader_find(&inquiry->config, *words, &inquiry->pool, listing->error))
            listing->plugin = *words++;
        else if (words[1])
            return EXIT_FAILURE;
    }
    if (*words && words[1])
        return cli_usage_error(&list_command, "list takes one pattern; put it in quotes");
    listing->pattern = listing->passed_over.typed = *words;
    return EXIT_SUCCESS;
}

/* Gives `--cpu` the spelling of a plugin that knows it. */
static bool find_cpu(struct inquiry *inquiry)
{
    const char **name = loader_names(&inquiry->config, &inquiry->pool, &inquiry->error);
    struct suggestion suggestion = {.typed = inquiry->cpu};
    skopa_buffer known = {0};
    for (; name && *name; name++) {
        struct survey *survey =
            survey_ask(&inquiry->config, *name, ask_known_cores, NULL, &inquiry->error);
        if (!survey)
            break;
        const char *core = survey->rows;
        for (; *core && strcasecmp(core, inquiry->cpu) != 0; core += strlen(core) + 1) {
            suggest_consider(&suggestion, core);
            skopa_buffer_printf(&known, "%s%s", known.size ? ", " : "", core);
        }
        bool is_found = *core != '\0';
        if (is_found)
            inquiry->cpu = pool_keep(&inquiry->pool, strdup(core), &inquiry->error);
        survey_free(survey);
        if (is_found) {
            skopa_buffer_free(&known);
            return inquiry->cpu != NULL;
        }
    }
    if (name && !*name) {
        skopa_fail(&inquiry->error, SKOPA_ERROR_NOT_FOUND, "unknown core '%s'", inquiry->cpu);
        if (suggestion.nearest[0])
            skopa_advise(&inquiry->error, "Did you mean '%s'?", suggestion.nearest);
        skopa_advise(&inquiry->error, "The cores are: %s.", skopa_buffer_text(&known));
    }
    skopa_buffer_free(&known);
    return false;
}

static int list(struct inquiry *inquiry)
{
    char **words = inquiry->words;
    const char *name = *words ? *words++ : subjects[0].name;
    struct listing listing = {
        .inquiry = inquiry, .error = &inquiry->error, .reasons.value_size = sizeof(struct reason)};
    const char *names[SKOPA_COUNT_OF(subjects) + 1] = {NULL};
    for (size_t i = 0; i < SKOPA_COUNT_OF(subjects); i++) {
        names[i] = subjects[i].name;
        if (strcmp(name, names[i]) == 0)
            listing.subject = &subjects[i];
    }
    if (!listing.subject)
        return cli_unknown(&list_command, "subject", name, names);
    if (inquiry->cpu && !is_of_counters(listing.subject))
        return cli_usage_error(&list_command, "--cpu goes with events or metrics");
    if (inquiry->cpu && !find_cpu(inquiry))
        return EXIT_FAILURE;
    int status = read_filter(&listing, words);
    if (status == EXIT_SUCCESS && !render(&listing))
        status = EXIT_FAILURE;
    skopa_buffer_free(&listing.notes);
    skopa_map_free(&listing.reasons);
    SKOPA_ARRAY_FREE(&listing.absences);
    return status;
}

static int run(int count, char **arguments)
{
    return inquiry_run(&list_command, count, arguments, list);
}

const struct command list_command = {
    "list", "show the plugins, presets, options, events or metrics",
    "usage: skopa list [plugins|presets] [PATTERN] [OPTION...]\n"
    "       skopa list options|events|metrics [PLUGIN] [PATTERN] [OPTION...]\n\n"
    "  plugins  the collectors and exporters, and whether each works here (default)\n"
    "  presets  the configs that come with skopa, for -c\n"
    "  options  what a config can set for each plugin\n"
    "  events   what the collectors can count, and why not where they cannot\n"
    "  metrics  what they can work out from events, which those are, and the sets of metrics\n\n"
    "PATTERN is a part of a name, or a whole one with * and ?, in any letter case.\n\n" INQUIRY_HELP
    "      --cpu NAME            the events or metrics of another core, such as neoverse-v1\n"
    "      --format FORMAT       text (default), csv or json; those two have more columns\n\n"
    "Exit status: 0; 1 on failure, or if nothing matches; 2 for wrong usage.\n\n"
    "Examples:\n"
    "  skopa list options pcsample\n"
    "  skopa list events 'cache*' --format csv\n"
    "  skopa list metrics --cpu zen4\n",
    run};
