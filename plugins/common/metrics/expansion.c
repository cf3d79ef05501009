/* Text is substituted for text, so the recorded formula reads as it was written. */
#include "common/metrics/expansion.h"

#include <skopa/util/formula.h>

#include <strings.h>

#define MAX_DEPTH 16
#define MAX_LENGTH 16384

struct expander {
    struct expansion *expansion;
    struct vocabulary *vocabulary;
    const encoding_list *spellings;
    const struct definition *open[MAX_DEPTH]; /* being expanded, outermost first */
    size_t depth;
    skopa_error *error;
};

const struct encoding *encodings_find(const encoding_list *events, const char *name)
{
    for (size_t i = 0; i < events->count; i++) {
        if (strcasecmp(events->items[i].name, name) == 0)
            return &events->items[i];
    }
    return NULL;
}

bool encodings_add(encoding_list *events, const struct encoding *event, skopa_error *error)
{
    if (encodings_find(events, event->name))
        return true;
    struct encoding *slot = SKOPA_ARRAY_PUSH(events);
    if (slot)
        *slot = *event;
    return slot || skopa_fail_memory(error);
}

static bool fail_in(const struct definition *definition, skopa_error *error)
{
    return definition->file ? fail_at(error, "%s:%u", definition->file, definition->line)
                            : fail_at(error, "the formula of %s", definition->name);
}

static bool add_event(struct expander *expander, const char *name)
{
    struct expansion *expansion = expander->expansion;
    struct encoding found;
    if (!vocabulary_encode(expander->vocabulary, name,
                           1U << DEFINITION_METRIC | 1U << DEFINITION_TERM, &found,
                           expander->error))
        return fail_in(expander->open[expander->depth - 1], expander->error);
    const struct encoding *event = &found;
    for (size_t i = 0; event == &found && i < expander->spellings->count; i++) {
        if (encoding_is_same(&expander->spellings->items[i], &found))
            event = &expander->spellings->items[i];
    }
    if (event->obstacle[0] && !expansion->reason[0])
        (void)snprintf(expansion->reason, sizeof expansion->reason, "it needs %.80s: %s",
                       event->name, event->obstacle);
    const char *quote = skopa_formula_name_length(event->name) == strlen(event->name) ? "" : "\"";
    skopa_buffer_printf(&expansion->formula, "%s%s%s", quote, event->name, quote);
    return encodings_add(&expansion->events, event, expander->error);
}

static void note_absence(const struct expander *expander, const struct definition *metric)
{
    struct expansion *expansion = expander->expansion;
    if (expansion->reason[0])
        return;
    int used = expander->depth == 0 ? 0
                                    : snprintf(expansion->reason, sizeof expansion->reason,
                                               "it needs %.80s: ", metric->name);
    char *rest = expansion->reason + used;
    size_t room = sizeof expansion->reason - (size_t)used;
    if (metric->reason)
        (void)snprintf(rest, room, "%s", metric->reason);
    else
        (void)snprintf(rest, room, "skopa knows no events of %s that give it",
                       expander->vocabulary->core);
}

/* The length of the number, the function's name or the single character at `text`; 0 at a name. */
static size_t measure_literal(const char *text)
{
    size_t length = skopa_formula_name_length(text);
    if (length > 0)
        return text[length + strspn(text + length, " \t\r\n")] == '(' ? length : 0;
    length = strspn(text, "0123456789.");
    if (length > 0)
        return length + (text[length] == 'e' || text[length] == 'E');
    return *text != '"';
}

static bool check_nesting(const struct expander *expander, const struct definition *definition)
{
    for (size_t i = 0; i < expander->depth; i++) {
        if (expander->open[i] != definition)
            continue;
        skopa_fail(expander->error, SKOPA_ERROR_INVALID, "%s is defined in terms of itself",
                   definition->name);
        return fail_in(expander->open[expander->depth - 1], expander->error);
    }
    if (expander->depth < MAX_DEPTH && expander->expansion->formula.size < MAX_LENGTH)
        return true;
    skopa_fail(expander->error, SKOPA_ERROR_LIMIT,
               "written out, it nests over %d formulas deep or passes %d bytes", MAX_DEPTH,
               MAX_LENGTH);
    return fail_in(expander->depth ? expander->open[0] : definition, expander->error);
}

/* NOLINTBEGIN(misc-no-recursion): MAX_DEPTH bounds it. */
static bool add_definition(struct expander *expander, const struct definition *definition);

/* Moves `*text` past the name. */
static bool add_name(struct expander *expander, const char **text)
{
    bool is_quoted = **text == '"';
    size_t length = is_quoted ? strcspn(*text + 1, "\"") : skopa_formula_name_length(*text);
    char name[ENCODING_MAX_NAME + 2]; /* one that is too long stays so */
    (void)snprintf(name, sizeof name, "%.*s", (int)length, *text + is_quoted);
    *text += length + (is_quoted ? 2 : 0);
    const struct definition *definition = model_find(&expander->vocabulary->model, name);
    if (definition &&
        (definition->kind == DEFINITION_METRIC || definition->kind == DEFINITION_TERM))
        return add_definition(expander, definition);
    return add_event(expander, name);
}

static bool add_definition(struct expander *expander, const struct definition *definition)
{
    skopa_buffer *out = &expander->expansion->formula;
    const char *text = definition->formula;
    if (!text) {
        note_absence(expander, definition);
        return true;
    }
    if (!check_nesting(expander, definition))
        return false;
    bool needs_parentheses = expander->depth > 0 && strpbrk(text, "+-*/");
    expander->open[expander->depth++] = definition;
    skopa_buffer_add_text(out, needs_parentheses ? "(" : "");
    while (*text) {
        size_t length = measure_literal(text);
        skopa_buffer_append(out, text, length);
        text += length;
        if (length > 0)
            continue;
        /* A name that follows another's minus would join it. */
        if (out->size > 0 && out->data[out->size - 1] == '-')
            skopa_buffer_add_char(out, ' ');
        if (!add_name(expander, &text))
            return false;
    }
    skopa_buffer_add_text(out, needs_parentheses ? ")" : "");
    expander->depth--;
    return true;
}

/* NOLINTEND(misc-no-recursion) */

bool expansion_make(struct expansion *expansion, struct vocabulary *vocabulary,
                    const struct definition *metric, const encoding_list *spellings,
                    skopa_error *error)
{
    struct expander expander = {expansion, vocabulary, spellings, .error = error};
    if (!add_definition(&expander, metric))
        return false;
    if (expansion->formula.failed)
        return skopa_fail_memory(error);
    skopa_formula formula;
    return expansion->reason[0] ||
           skopa_formula_parse(skopa_buffer_text(&expansion->formula), &formula, error) ||
           fail_at(error, "written out in events") || fail_in(metric, error);
}

void expansion_free(struct expansion *expansion)
{
    skopa_buffer_free(&expansion->formula);
    SKOPA_ARRAY_FREE(&expansion->events);
}
