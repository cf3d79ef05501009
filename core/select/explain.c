/* What the capture says in words about its selection. */
#include "select/selector.h"

#include "arena/channel.h"
#include "base/suggest.h"
#include "base/units.h"
#include "pipeline/pipeline.h"

static void add_part(skopa_buffer *text, const char *words)
{
    skopa_buffer_printf(text, "%s%s", text->size ? ", " : "", words);
}

void selector_describe(const struct selector *selector)
{
    static const char *const scopes[] = {[SCOPE_THREAD] = "inside ",
                                         [SCOPE_PROCESS] =
                                             "while a thread of the process is inside ",
                                         [SCOPE_RUN] = "while any thread is inside "};
    const struct config_selection *config = selector->config;
    skopa_buffer text = {0};
    for (size_t i = 0; i < config->region_count; i++)
        skopa_buffer_printf(&text, "%s%s", i ? " or " : scopes[config->scope], config->regions[i]);
    if (selector->board && selector->board->turns != 0)
        add_part(&text, "while not paused");
    if (config->delay) {
        add_part(&text, "after a delay of ");
        units_add_duration(&text, config->delay);
    }
    if (config->duration) {
        add_part(&text, "within a duration of ");
        units_add_duration(&text, config->duration);
    }
    skopa_stream *own = pipeline_own_stream(selector->collectors->services.pipeline);
    own->fact(own, "selection", skopa_buffer_text(&text));
    skopa_buffer_free(&text);
}

/* The names of the program's regions are among those that it interned. */
static void suggest_region(struct channel *channel, const char *typed, skopa_error *notice)
{
    struct suggestion suggestion = {.typed = typed};
    for (uint32_t id = 1; id <= ARENA_NAME_SLOTS; id++) {
        size_t size;
        const char *name = names_text(&channel->api, id, &size);
        if (name && strlen(name) == size && strcmp(name, typed) != 0)
            suggest_consider(&suggestion, name);
    }
    if (suggestion.nearest[0])
        (void)suggest_advise(&suggestion, "names", notice);
    else
        skopa_advise(notice, "Run it without `regions`: skopa report RUN --view regions then "
                             "lists those that it has.");
}

static void explain_regions(const struct selector *selector, struct pipeline *pipeline)
{
    const struct config_selection *config = selector->config;
    for (size_t i = 0; i < config->region_count; i++) {
        if (selector->board->entered[i])
            continue;
        skopa_error notice;
        skopa_fail(&notice, SKOPA_OK,
                   "the program entered no region '%.200s' while it was recorded",
                   config->regions[i]);
        suggest_region(selector->channel, config->regions[i], &notice);
        pipeline_notice(pipeline, "", &notice);
    }
}

void selector_explain(const struct selector *selector)
{
    struct pipeline *pipeline = selector->collectors->services.pipeline;
    skopa_error notice;
    selector_describe(selector);
    explain_regions(selector, pipeline);
    if (selector->config->start_paused && selector->board->turns == 1) {
        skopa_fail(&notice, SKOPA_OK, "the run started paused, and the program never resumed it");
        skopa_advise(&notice,
                     "Call skopa_resume() where the work begins, or leave out `start_paused`.");
        pipeline_notice(pipeline, "", &notice);
    }
    if (!selector->is_open) {
        skopa_fail(&notice, SKOPA_OK, "the program ended before the delay did");
        skopa_advise(&notice, "Shorten --delay, or leave it out.");
        pipeline_notice(pipeline, "", &notice);
    }
}
