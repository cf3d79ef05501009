/* Writing a page. Each table is an element of inert JSON,
 *
 *   {"name": ..., "columns": [[name, is text, unit], ...], "rows": [[...], ...], "leftOut": N}
 *
 * in which a cell of text is an index into one array that follows the tables, and an integer that a
 * double would round is a string of its digits. In that array a long text is a pair: itself, and
 * how a list shows it if it is a C++ name. page.js reads it. */
#include "page.h"

#include "assets.h"
#include "compare.h"
#include "table/escape.h"
#include "table/namesakes.h"

#include <errno.h>
#include <math.h>

#define FLUSH_SIZE (1 << 16)
#define LARGEST_EXACT (INT64_C(1) << 53)
/* A page shows no more of such a number than seven digits hold. */
#define ROUNDED_BELOW 1e6
#define NAME_WIDTH 80

static const char *const common[] = {"page.css", "grid.css",    "page.js",
                                     "grid.js",  "sections.js", NULL};

static bool flush(struct page *page, size_t least, skopa_error *error)
{
    skopa_buffer *pending = &page->pending;
    if (pending->failed)
        return skopa_fail_memory(error);
    if (pending->size < least)
        return true;
    if (fwrite(pending->data, 1, pending->size, page->file) != pending->size ||
        fflush(page->file) != 0)
        return skopa_fail_errno(error, errno, "cannot write the page");
    pending->size = 0;
    return true;
}

/* Only "</" and "<!" mean anything to the HTML parser inside a script element. */
static void add_string(skopa_buffer *out, const char *text)
{
    skopa_buffer json = {0};
    escape_json(&json, text);
    for (const char *at = skopa_buffer_text(&json); *at; at++) {
        if (at[0] == '<' && (at[1] == '/' || at[1] == '!'))
            skopa_buffer_add_text(out, "\\u003c");
        else
            skopa_buffer_add_char(out, *at);
    }
    out->failed |= json.failed;
    skopa_buffer_free(&json);
}

static void add_shortened(skopa_buffer *out, const char *text, size_t longest)
{
    size_t size = strlen(text);
    if (size <= longest) {
        add_string(out, text);
        return;
    }
    size_t head = longest / 2;
    size_t tail = size - longest / 2;
    for (int step = 0; step < 3; step++) { /* to the start of a UTF-8 character */
        head -= ((unsigned char)text[head] & 0xc0) == 0x80;
        tail += ((unsigned char)text[tail] & 0xc0) == 0x80;
    }
    skopa_buffer shortened = {0};
    skopa_buffer_printf(&shortened, "%.*s\u2026%s", (int)head, text, text + tail);
    add_string(out, skopa_buffer_text(&shortened));
    out->failed |= shortened.failed;
    skopa_buffer_free(&shortened);
}

static bool is_packed(const struct column *column)
{
    return is_same_text(column->unit, PACKED_UNIT);
}

static bool begin_table(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct page *page = (struct page *)sink;
    skopa_buffer *out = &page->pending;
    page->table = table;
    page->row_count = 0;
    skopa_buffer_add_text(out, "<script type=\"application/json\" class=\"table\">{\"name\":");
    add_string(out, table->name);
    skopa_buffer_add_text(out, ",\"columns\":[");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        skopa_buffer_add_text(out, i ? ",[" : "[");
        add_string(out, column->name);
        skopa_buffer_add_text(out, column->type == CELL_TEXT && !is_packed(column) ? ",true,"
                                                                                   : ",false,");
        add_string(out, column->unit ? column->unit : "");
        skopa_buffer_add_char(out, ']');
    }
    skopa_buffer_add_text(out, "],\"rows\":[");
    return flush(page, FLUSH_SIZE, error);
}

static void add_cell(struct page *page, struct cell cell)
{
    skopa_buffer *out = &page->pending;
    if (cell.type == CELL_TEXT) {
        uint32_t id = skopa_map_intern(&page->texts, cell.text, strlen(cell.text), NULL);
        out->failed |= id == 0;
        cell = cell_unsigned(id - 1);
    }
    if (cell.type == CELL_REAL && fabs(cell.real) < ROUNDED_BELOW) {
        skopa_buffer_printf(out, "%.7g", cell.real);
        return;
    }
    bool is_quoted =
        (cell.type == CELL_UNSIGNED && cell.u > LARGEST_EXACT) ||
        (cell.type == CELL_SIGNED && (cell.i > LARGEST_EXACT || cell.i < -LARGEST_EXACT));
    skopa_buffer_append(out, "\"", is_quoted);
    table_add_json(out, cell);
    skopa_buffer_append(out, "\"", is_quoted);
}

static bool add_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct page *page = (struct page *)sink;
    if (page->row_count++ >= page->row_limit)
        return true;
    skopa_buffer_add_text(&page->pending, page->row_count > 1 ? ",[" : "[");
    for (size_t i = 0; i < page->table->column_count; i++) {
        skopa_buffer_append(&page->pending, ",", i > 0);
        if (cells[i].type == CELL_TEXT && is_packed(&page->table->columns[i]))
            add_string(&page->pending, cells[i].text);
        else
            add_cell(page, cells[i]);
    }
    skopa_buffer_add_char(&page->pending, ']');
    return flush(page, FLUSH_SIZE, error);
}

static bool end_table(struct table_sink *sink, skopa_error *error)
{
    struct page *page = (struct page *)sink;
    size_t dropped = page->row_count > page->row_limit ? page->row_count - page->row_limit : 0;
    skopa_buffer_printf(&page->pending, "],\"leftOut\":%zu}</script>\n", dropped + page->withheld);
    page->withheld = 0;
    return flush(page, FLUSH_SIZE, error);
}

static void add_title(skopa_buffer *out, const char *title)
{
    skopa_buffer plain = {0};
    escape_terminal(&plain, title);
    skopa_buffer_add_text(out, "<title>");
    for (const char *at = skopa_buffer_text(&plain); *at; at++) {
        if (*at == '<' || *at == '&')
            skopa_buffer_printf(out, "&#%d;", *at);
        else
            skopa_buffer_add_char(out, *at);
    }
    skopa_buffer_add_text(out, "</title>\n");
    out->failed |= plain.failed;
    skopa_buffer_free(&plain);
}

/* A policy names a script or style by its hash, in base64. */
static void add_permission(skopa_buffer *out, const struct asset *asset)
{
    const char *digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned char padded[sizeof asset->sha256 + 1] = {0};
    memcpy(padded, asset->sha256, sizeof asset->sha256);
    skopa_buffer_add_text(out, " 'sha256-");
    for (size_t bit = 0; bit < sizeof asset->sha256 * 8; bit += 6) {
        unsigned pair = (unsigned)padded[bit / 8] << 8 | padded[bit / 8 + 1];
        skopa_buffer_add_char(out, digits[pair >> (10 - bit % 8) & 63]);
    }
    skopa_buffer_add_text(out, "='");
}

static bool embed(skopa_buffer *policy, skopa_buffer *elements, const char *const *names,
                  skopa_error *error)
{
    for (; *names; names++) {
        const struct asset *asset = assets;
        while (asset->name && strcmp(asset->name, *names) != 0)
            asset++;
        if (!asset->name)
            return skopa_fail(error, SKOPA_ERROR_INVALID, "no script or style %s is built in",
                              *names);
        const char *tag = strstr(asset->name, ".css") ? "style" : "script";
        add_permission(policy, asset);
        skopa_buffer_printf(elements, "<%s>%s</%s>\n", tag, (const char *)asset->text, tag);
    }
    return true;
}

bool page_begin(struct page *page, FILE *file, const char *title, const char *const *names,
                skopa_error *error)
{
    *page = (struct page){
        .sink = {begin_table, add_row, end_table}, .row_limit = SIZE_MAX, .file = file};
    skopa_buffer *out = &page->pending;
    skopa_buffer elements = {0};
    skopa_buffer_add_text(
        out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
             "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
             "<meta http-equiv=\"Content-Security-Policy\" content=\""
             "base-uri 'none'; form-action 'none'; default-src");
    bool good = embed(out, &elements, common, error) && embed(out, &elements, names, error);
    skopa_buffer_add_text(out, "\">\n");
    add_title(out, title);
    skopa_buffer_append(out, elements.data, elements.size);
    out->failed |= elements.failed;
    skopa_buffer_free(&elements);
    skopa_buffer_add_text(out, "</head>\n<body>\n<noscript>This page draws itself with JavaScript, "
                               "which is off. skopa report prints the same tables.</noscript>\n");
    return good && flush(page, FLUSH_SIZE, error);
}

/* Appends each text as a list shows it, with a terminator; nothing for one that is short,
 * or has no brackets and so is best left for the browser to cut. */
static void abridge_texts(skopa_buffer *out, const skopa_map *texts)
{
    uint32_t count = skopa_map_count(texts);
    const char **names = (const char **)calloc((size_t)count + 1, sizeof *names);
    skopa_buffer escaped = {.failed = !names};
    for (uint32_t id = 1; id <= count; id++) {
        size_t start = escaped.size;
        escape_terminal(&escaped, skopa_map_key(texts, id));
        const char *text = skopa_buffer_text(&escaped) + start;
        if (!strpbrk(text, "<(") || escape_width(text) <= NAME_WIDTH)
            escaped.size = start;
        skopa_buffer_add_char(&escaped, '\0');
    }
    out->failed |= escaped.failed;
    if (names && !escaped.failed) {
        for (size_t i = 0, at = 0; i < count; at += strlen(names[i++]) + 1)
            names[i] = escaped.data + at;
        namesakes_add_fitted(out, names, count, NAME_WIDTH);
    }
    skopa_buffer_free(&escaped);
    free((void *)names);
}

static void add_text(skopa_buffer *out, const char *text, const char *abridged, bool is_affordable)
{
    bool is_pair = is_affordable && *abridged;
    skopa_buffer_append(out, "[", is_pair);
    add_shortened(out, text, is_affordable ? PAGE_LONGEST_TEXT : PAGE_SHORT_TEXT);
    if (is_pair) {
        skopa_buffer_add_char(out, ',');
        add_string(out, abridged);
        skopa_buffer_add_char(out, ']');
    }
}

bool page_finish(struct page *page, skopa_error *error)
{
    skopa_buffer *out = &page->pending;
    skopa_buffer abridged = {0};
    abridge_texts(&abridged, &page->texts);
    bool good = !abridged.failed || skopa_fail_memory(error);
    const char *next = abridged.data;
    size_t spent = 0;
    skopa_buffer_add_text(out, "<script type=\"application/json\" id=\"texts\">[");
    for (uint32_t id = 1; good && id <= skopa_map_count(&page->texts); id++) {
        size_t before = out->size;
        skopa_buffer_append(out, ",", id > 1);
        add_text(out, skopa_map_key(&page->texts, id), next, spent < PAGE_TEXT_BUDGET);
        next += strlen(next) + 1;
        spent += out->size - before;
        good = flush(page, FLUSH_SIZE, error);
    }
    skopa_buffer_free(&abridged);
    skopa_buffer_add_text(out, "]</script>\n</body>\n</html>\n");
    return good && flush(page, 0, error);
}

void page_free(struct page *page)
{
    skopa_buffer_free(&page->pending);
    skopa_map_free(&page->texts);
}
