/* What the views of single functions share: they show the hottest, or those of one name. */
#include "view.h"

#include "base/suggest.h"
#include "table/escape.h"

#define MOST_SUGGESTIONS 5
#define SUGGESTION_WIDTH 160

static void advise_name(const char *opening, const char *name, skopa_error *error)
{
    skopa_buffer escaped = {0};
    skopa_buffer fitted = {0};
    escape_terminal(&escaped, name);
    (void)escape_add_fitted(&fitted, skopa_buffer_text(&escaped), SUGGESTION_WIDTH);
    skopa_advise(error, "%s '%s'?", opening, skopa_buffer_text(&fitted));
    skopa_buffer_free(&escaped);
    skopa_buffer_free(&fitted);
}

/* Suggests the nearest spelling, and the hottest names that contain what was typed. */
static bool fail_unknown_function(const struct view *view, skopa_error *error)
{
    const char *typed = view->options.function;
    struct suggestion suggestion = {.typed = typed};
    size_t suggested = 0;
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "no sampled stack holds a function named '%s'", typed);
    for (size_t i = 0; i < view->calls.functions.count; i++) {
        const struct function *function = &view->calls.functions.items[i];
        char bare[SUGGEST_MAX_NAME + 2];
        if (function->caller_count == 0)
            continue;
        (void)snprintf(bare, sizeof bare, "%.*s", (int)strcspn(function->name, "("),
                       function->name);
        if (!strcasestr(function->name, typed))
            suggest_consider(&suggestion, bare);
        else if (suggested++ < MOST_SUGGESTIONS)
            advise_name(suggested == 1 ? "Did you mean" : "Or", function->name, error);
    }
    if (suggestion.nearest[0])
        advise_name(suggested ? "Or" : "Did you mean", suggestion.nearest, error);
    return skopa_advise(error, "To list them all: --view functions --limit 0");
}

void view_add_function_heading(struct view *view, const struct function *function)
{
    skopa_buffer *out = &view->out;
    skopa_buffer rest = {0};
    if (function->module) {
        skopa_buffer_add_text(&rest, " in ");
        escape_terminal(&rest, function->module);
    }
    size_t place = escape_width(skopa_buffer_text(&rest));
    skopa_buffer_add_text(&rest, ": self ");
    table_add_readable(&rest, cell_share(function->self_ns, view->calls.time.total), "share");
    skopa_buffer_add_text(&rest, ", total ");
    table_add_readable(&rest, cell_share(function->total_ns, view->calls.time.total), "share");
    size_t taken = escape_width(skopa_buffer_text(&rest));
    view_add_gap(out);
    /* On a narrow terminal the figures rather get a line of their own. */
    view_add_name(out, function->name, view->width, taken > view->width / 2 ? place + 1 : taken);
    skopa_buffer_printf(out, "%s\n", skopa_buffer_text(&rest));
    out->failed |= rest.failed;
    skopa_buffer_free(&rest);
}

static bool is_wanted(const struct view *view, const struct function *function, size_t usual)
{
    if (function->caller_count == 0)
        return false;
    if (view->options.function)
        return function_is_named(function, view->options.function);
    return function->samples > 0 || view_limit(view, usual) == SIZE_MAX;
}

bool view_add_functions(struct view *view, const struct function_view *parts, skopa_error *error)
{
    const struct calls *calls = &view->calls;
    const struct function **chosen = calloc(calls->functions.count, sizeof(struct function *));
    if (!chosen)
        return skopa_fail_memory(error);
    size_t count = 0;
    for (size_t i = 0; i < calls->functions.count && count < view_limit(view, parts->usual_count);
         i++) {
        if (is_wanted(view, &calls->functions.items[i], parts->usual_count))
            chosen[count++] = &calls->functions.items[i];
    }
    bool good = true;
    if (count == 0 && view->options.function && view->profile.samples.count > 0)
        good = fail_unknown_function(view, error);
    else if (view->options.format != TABLE_TEXT)
        good = parts->write(chosen, count, &view->renderer.sink, error);
    for (size_t i = 0; good && view->options.format == TABLE_TEXT && i < count; i++)
        good = parts->add_text(view, chosen[i], error);
    free((void *)chosen);
    view_add_findings(view, FINDING_NO_SAMPLES);
    return good;
}
