/* Reads a file of events and metrics: one statement on each line, which begins with its keyword.
 * The text is cut into words in place. The names in a formula are looked up only when it is used,
 * so a shared file may use what each core defines for itself. */
#include "common/metrics/model.h"

#include <skopa/util/file.h>
#include <skopa/util/formula.h>

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <strings.h>

#define EXTENSION ".metrics"
#define CATALOG "catalog"
#define MAX_FILE_SIZE (1 << 20)
#define MAX_FILES 64
#define MAX_MEMBERSHIPS 16384
#define BLANKS " \t"

struct reader {
    struct model *model;
    const char *folder;
    const char *path;
    unsigned line;
    char *rest;       /* of the line */
    const char *form; /* of the statement */
    const char *section;
    bool is_placed; /* the error names its file */
    skopa_error *error;
};

static bool refuse(const struct reader *reader, const char *fault, const char *word)
{
    if (*word)
        skopa_fail(reader->error, SKOPA_ERROR_INVALID, "'%.80s' is not %s", word, fault);
    else
        skopa_fail(reader->error, SKOPA_ERROR_INVALID, "%s is missing", fault);
    return skopa_advise(reader->error, "The line reads: %s", reader->form);
}

/* Empty at the end of the line. The word ends at a blank or at one of `ends`. */
static char *take_until(struct reader *reader, const char *ends)
{
    char *word = reader->rest;
    reader->rest += strcspn(word, ends);
    char *end = reader->rest;
    reader->rest += strspn(end, ends);
    *end = '\0';
    return word;
}

static char *take_word(struct reader *reader)
{
    return take_until(reader, BLANKS);
}

/* NULL for "-" or nothing. */
static const char *optional(const char *text)
{
    return *text && strcmp(text, "-") != 0 ? text : NULL;
}

static struct definition *define(struct reader *reader, enum definition_kind kind, const char *name)
{
    if (*name && skopa_formula_name_length(name) == strlen(name))
        return model_define(reader->model, kind, name, reader->error);
    refuse(reader, "a name", name);
    return NULL;
}

static struct definition *find_metric(struct reader *reader, const char *name)
{
    struct definition *metric = model_find(reader->model, name);
    if (metric && metric->kind == DEFINITION_METRIC)
        return metric;
    struct nearest nearest = {.typed = name};
    nearest_consider_model(&nearest, reader->model, 1U << DEFINITION_METRIC);
    skopa_fail(reader->error, SKOPA_ERROR_INVALID, "unknown metric '%.80s'", name);
    nearest_advise(&nearest, reader->error);
    skopa_advise(reader->error, "A new one needs a `metric` line before this.");
    return NULL;
}

static bool read_event(struct reader *reader)
{
    static const char *const proofs[] = {
        [PROOF_NONE] = "-", [PROOF_OCCURS] = "occurs", [PROOF_PLENTY] = "plenty"};
    struct definition *event = define(reader, DEFINITION_EVENT, take_word(reader));
    if (!event)
        return false;
    const char *code = take_word(reader);
    size_t digits = strncasecmp(code, "0x", 2) == 0 ? strlen(code + 2) : 0;
    if (digits == 0 || digits > 16 || strspn(code + 2, "0123456789abcdefABCDEF") != digits)
        return refuse(reader, "a code such as 0x1b", code);
    event->code = strtoull(code, NULL, 16);
    const char *proof = *reader->rest ? take_word(reader) : "-";
    event->description = optional(reader->rest);
    for (size_t i = 0; i < sizeof proofs / sizeof proofs[0]; i++) {
        if (strcasecmp(proof, proofs[i]) == 0) {
            event->proof = (enum event_proof)i;
            return true;
        }
    }
    return refuse(reader, "occurs, plenty or -", proof);
}

static bool parse_bound(const char *text, double *bound)
{
    skopa_formula formula;
    skopa_error ignored;
    const double no_values[1] = {0};
    bool is_number = skopa_formula_parse(text, &formula, &ignored) && formula.name_count == 0;
    *bound = is_number ? skopa_formula_evaluate(&formula, no_values) : NAN;
    return is_number || !*text;
}

static bool parse_range(char *text, struct definition *metric)
{
    char *dots = strstr(text, "..");
    if (!dots)
        return !optional(text);
    *dots = '\0';
    bool good = parse_bound(text, &metric->minimum) && parse_bound(dots + 2, &metric->maximum);
    *dots = '.';
    return good && !(metric->minimum > metric->maximum);
}

static bool read_metric(struct reader *reader)
{
    struct definition *metric = define(reader, DEFINITION_METRIC, take_word(reader));
    if (!metric)
        return false;
    metric->section = reader->section;
    metric->unit = optional(take_word(reader));
    if (metric->unit && *metric->unit == '=')
        return refuse(reader, "a unit; a formula has a `formula` line of its own", metric->unit);
    char *range = take_word(reader);
    if (!parse_range(range, metric))
        return refuse(reader, "a range such as 0..100, 0.. or -", range);
    const char *parent_name = optional(take_word(reader));
    const struct definition *parent = parent_name ? find_metric(reader, parent_name) : NULL;
    metric->parent = parent ? parent->name : NULL;
    metric->description = optional(reader->rest);
    if (parent && parent >= metric)
        return refuse(reader, "a metric that comes before this one", parent_name);
    return parent || !parent_name;
}

static bool set_formula(struct reader *reader, struct definition *definition)
{
    skopa_formula formula;
    if (!definition || !skopa_formula_parse(reader->rest, &formula, reader->error))
        return false;
    definition->formula = reader->rest;
    definition->reason = NULL;
    definition->file = reader->path;
    definition->line = reader->line;
    return true;
}

static bool read_formula(struct reader *reader)
{
    return set_formula(reader, find_metric(reader, take_until(reader, BLANKS "=")));
}

static bool read_term(struct reader *reader)
{
    return set_formula(reader, define(reader, DEFINITION_TERM, take_until(reader, BLANKS "=")));
}

static bool read_missing(struct reader *reader)
{
    struct definition *metric = find_metric(reader, take_word(reader));
    if (!metric)
        return false;
    metric->formula = NULL;
    metric->reason = reader->rest;
    return *reader->rest || refuse(reader, "the reason", "");
}

static bool read_description(struct reader *reader)
{
    struct definition *metric = find_metric(reader, take_word(reader));
    if (metric)
        metric->description = optional(reader->rest);
    return metric != NULL;
}

static bool read_section(struct reader *reader)
{
    reader->section = optional(reader->rest);
    return true;
}

static bool read_set(struct reader *reader)
{
    struct model *model = reader->model;
    const struct definition *set = define(reader, DEFINITION_SET, take_until(reader, BLANKS "=,"));
    while (set && *reader->rest) {
        const struct definition *metric = find_metric(reader, take_until(reader, BLANKS ","));
        if (!metric)
            return false;
        if (model->memberships.count == MAX_MEMBERSHIPS)
            return skopa_fail(reader->error, SKOPA_ERROR_LIMIT,
                              "the sets may have at most %d members in all", MAX_MEMBERSHIPS);
        struct membership *membership = SKOPA_ARRAY_PUSH(&model->memberships);
        if (!membership)
            return skopa_fail_memory(reader->error);
        *membership = (struct membership){(size_t)(set - model->definitions.items),
                                          (size_t)(metric - model->definitions.items)};
    }
    return set != NULL;
}

static bool read_path(struct model *model, const char *folder, const char *path,
                      skopa_error *error);

static bool locate(char *path, const char *folder, size_t folder_length, const char *name)
{
    int length = snprintf(path, PATH_MAX, "%.*s/%s%s", (int)folder_length, folder, name,
                          strchr(name, '.') ? "" : EXTENSION);
    return length < PATH_MAX && access(path, F_OK) == 0;
}

/* NOLINTBEGIN(misc-no-recursion): each file is read once, and there are at most MAX_FILES. */

/* A user's neoverse-v1.metrics may include the installed one. */
static bool read_include(struct reader *reader)
{
    const char *name = reader->rest;
    if (!*name)
        return refuse(reader, "the file's name", "");
    char path[PATH_MAX];
    size_t beside = *name == '/' ? 0 : (size_t)(strrchr(reader->path, '/') - reader->path);
    if ((!locate(path, reader->path, beside, name) || strcmp(path, reader->path) == 0) &&
        !locate(path, reader->folder, strlen(reader->folder), name)) {
        skopa_fail(reader->error, SKOPA_ERROR_NOT_FOUND, "there is no '%.200s' to include", name);
        return skopa_advise(reader->error, "It is sought beside this file, and in %s.",
                            reader->folder);
    }
    reader->is_placed = !read_path(reader->model, reader->folder, path, reader->error);
    return !reader->is_placed;
}

static bool read_statement(struct reader *reader)
{
    static const struct {
        const char *keyword;
        bool (*read)(struct reader *reader);
        const char *form;
    } statements[] = {
        {"event", read_event, "event NAME CODE occurs|plenty|- DESCRIPTION"},
        {"metric", read_metric, "metric NAME UNIT RANGE PARENT DESCRIPTION"},
        {"formula", read_formula, "formula METRIC = FORMULA"},
        {"define", read_term, "define NAME = FORMULA"},
        {"missing", read_missing, "missing METRIC REASON"},
        {"describe", read_description, "describe METRIC DESCRIPTION"},
        {"section", read_section, "section TITLE"},
        {"set", read_set, "set NAME METRIC..."},
        {"include", read_include, "include FILE"},
    };
    struct nearest nearest = {.typed = take_word(reader)};
    for (size_t i = 0; i < sizeof statements / sizeof statements[0]; i++) {
        reader->form = statements[i].form;
        if (strcasecmp(nearest.typed, statements[i].keyword) == 0)
            return statements[i].read(reader);
    }
    for (size_t i = 0; i < sizeof statements / sizeof statements[0]; i++)
        nearest_consider(&nearest, statements[i].keyword);
    skopa_fail(reader->error, SKOPA_ERROR_INVALID, "unknown keyword '%.80s'", nearest.typed);
    nearest_advise(&nearest, reader->error);
    return skopa_advise(reader->error, "A line begins with event, metric, formula, define, "
                                       "missing, describe, section, set, include or #.");
}

/* Cuts the next line off `*text`, without its comment and the blanks around it. */
static char *take_line(char **text)
{
    char *line = *text + strspn(*text, BLANKS);
    char *end = line + strcspn(line, "\r\n");
    *text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
    *end = '\0';
    end = line + strcspn(line, "#");
    while (end > line && isblank((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return line;
}

/* Text that was copied from a web page has them. */
static void replace_no_break_spaces(char *text)
{
    char *out = text;
    for (; *text; text++) {
        if (text[0] == '\xc2' && text[1] == '\xa0')
            *++text = ' ';
        *out++ = *text;
    }
    *out = '\0';
}

static bool read_text(struct reader *reader, char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    replace_no_break_spaces(text);
    for (reader->line = 1; *text; reader->line++) {
        reader->rest = take_line(&text);
        if (*reader->rest && !read_statement(reader))
            return !reader->is_placed &&
                   fail_at(reader->error, "%s:%u", reader->path, reader->line);
    }
    return true;
}

static char *load(struct model *model, const char *path, skopa_error *error)
{
    skopa_buffer content = {0};
    bool good = skopa_file_read(path, MAX_FILE_SIZE, &content, error);
    if (good && strlen(skopa_buffer_text(&content)) < content.size) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s is not UTF-8 text: it has zero bytes", path);
        good = skopa_advise(error, "If it was saved as UTF-16, save it as UTF-8.");
    }
    char **slot = good ? SKOPA_ARRAY_PUSH(&model->texts) : NULL;
    char *text = slot ? *slot = skopa_buffer_take(&content) : NULL;
    if (good && !text)
        skopa_fail_memory(error);
    skopa_buffer_free(&content);
    return text;
}

static bool read_path(struct model *model, const char *folder, const char *path, skopa_error *error)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        return skopa_fail_errno(error, errno, "cannot open %s", path);
    for (size_t i = 0; i < model->paths.count; i++) {
        if (strcmp(model->paths.items[i], real) == 0)
            return true;
    }
    if (model->paths.count == MAX_FILES)
        return skopa_fail(error, SKOPA_ERROR_LIMIT, "%s: a core may have at most %d files", path,
                          MAX_FILES);
    char **slot = SKOPA_ARRAY_PUSH(&model->paths);
    if (!slot || !(*slot = strdup(real)))
        return skopa_fail_memory(error);
    struct reader reader = {.model = model, .folder = folder, .path = *slot, .error = error};
    char *text = load(model, real, error);
    return text && read_text(&reader, text);
}

/* NOLINTEND(misc-no-recursion) */

static bool read_installed(struct model *model, const char *folder, const char *name,
                           skopa_error *error)
{
    char path[PATH_MAX];
    if (locate(path, folder, strlen(folder), name))
        return read_path(model, folder, path, error);
    skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "%.900s is missing", path);
    return skopa_advise(error, "It comes with skopa: install skopa again.");
}

bool model_read_core(struct model *model, const char *folder, const char *core, skopa_error *error)
{
    return read_installed(model, folder, CATALOG, error) &&
           read_installed(model, folder, core, error);
}

bool model_read_file(struct model *model, const char *folder, const char *path, skopa_error *error)
{
    return read_installed(model, folder, CATALOG, error) && read_path(model, folder, path, error);
}
