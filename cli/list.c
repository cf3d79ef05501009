/* skopa list: what is installed, and what of it works here. */
#include "base/suggest.h"
#include "config/option.h"
#include "config/source.h"
#include "escape.h"
#include "inquiry.h"
#include "survey.h"

#include <skopa/ext/events.h>
#include <skopa/util/map.h>

#include <fnmatch.h>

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

static const struct column event_columns[] = {
    {"plugin", CELL_TEXT, NULL},      {"name", CELL_TEXT, NULL},   {"status", CELL_TEXT, NULL},
    {"description", CELL_TEXT, NULL}, {"reason", CELL_TEXT, NULL},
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
    if (!config_load(&config, &(struct config_request){.source = name}, &fault))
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
        struct survey *survey = survey_ask(&inquiry->config, *name, survey_probe, listing->error);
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

static void visit_event(void *context, const skopa_event_info *event)
{
    struct survey *survey = context;
    const char *const cells[] = {survey->name, event->name, event->reason ? "missing" : "available",
                                 event->description, event->reason};
    survey_add_row(survey, cells, SKOPA_COUNT_OF(cells));
}

static void ask_events(struct survey *survey, const struct host *host)
{
    survey->step = "asked for its events";
    const skopa_plugin *plugin = &host->plugin->descriptor;
    const skopa_events *events =
        plugin->collector && plugin->extension ? plugin->extension(SKOPA_EXT_EVENTS) : NULL;
    skopa_error why;
    skopa_fail(&why, SKOPA_ERROR_PLUGIN, "it gave no reason for not listing its events");
    if (events && events->list && !events->list(&host->api, NULL, visit_event, survey, &why)) {
        survey->status = SKOPA_UNAVAILABLE;
        survey->why = why;
    }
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

/* Options and events alike start with their plugin and their name. */
static bool add_answer(struct listing *listing, const struct survey *survey)
{
    size_t count = listing->subject->column_count;
    for (const char *at = survey->rows; at < survey->rows + survey->size;) {
        const char *name = at + strlen(at) + 1;
        struct cell cells[SURVEY_MAX_COLUMNS] = {0};
        for (size_t i = 0; i < count; i++, at += strlen(at) + 1)
            cells[i] = cell_if(*at, cell_text(at));
        if (!is_wanted(listing, name))
            continue;
        const char *reason =
            listing->subject->question == ask_events ? cells[count - 1].text : NULL;
        if (!add_row(listing, cells) || (reason && !note_reason(listing, name, reason)))
            return false;
    }
    return true;
}

static bool list_answers(struct listing *listing)
{
    struct inquiry *inquiry = listing->inquiry;
    const char **name = loader_names(&inquiry->config, &inquiry->pool, listing->error);
    bool good = name != NULL;
    for (; good && *name; name++) {
        if (listing->plugin && strcmp(*name, listing->plugin) != 0)
            continue;
        struct survey *survey =
            survey_ask(&inquiry->config, *name, listing->subject->question, listing->error);
        good = survey && add_answer(listing, survey);
        if (good && survey->status != SKOPA_AVAILABLE)
            cli_print_error(*name, &survey->why);
        survey_free(survey);
    }
    add_reasons(&listing->notes, &listing->reasons);
    return good;
}

static const struct subject subjects[] = {
    {"plugins", survey_columns, SURVEY_MAX_COLUMNS, SURVEY_TEXT_COLUMNS, list_plugins, NULL},
    {"presets", preset_columns, SKOPA_COUNT_OF(preset_columns), 4, list_presets, NULL},
    {"options", option_columns, SKOPA_COUNT_OF(option_columns), 6, list_answers, ask_options},
    {"events", event_columns, SKOPA_COUNT_OF(event_columns), 4, list_answers, ask_events},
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
    int status = read_filter(&listing, words);
    if (status == EXIT_SUCCESS && !render(&listing))
        status = EXIT_FAILURE;
    skopa_buffer_free(&listing.notes);
    skopa_map_free(&listing.reasons);
    return status;
}

static int run(int count, char **arguments)
{
    return inquiry_run(&list_command, count, arguments, list);
}

const struct command list_command = {
    "list", "show the plugins, presets, options or events",
    "usage: skopa list [plugins|presets] [PATTERN] [OPTION...]\n"
    "       skopa list options|events [PLUGIN] [PATTERN] [OPTION...]\n\n"
    "  plugins  the collectors and exporters, and whether each works here (the default)\n"
    "  presets  the configs that come with skopa, for -c\n"
    "  options  what a config can set for each plugin\n"
    "  events   what the collectors can count, and why not where they cannot\n\n"
    "PATTERN is a part of a name, or a whole one with * and ?, in any letter case.\n\n" INQUIRY_HELP
    "      --format FORMAT       text (the default), csv or json; those two have more columns\n\n"
    "Examples:\n"
    "  skopa list options pcsample\n"
    "  skopa list events 'cache*' --format csv\n",
    run};
