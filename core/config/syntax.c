/* libyaml tells where it gave up. The cause is found by looking at the text there. */
#include "config/syntax.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* One character of UTF-16, or half of a pair, as UTF-8. */
static void add_unit(skopa_buffer *text, unsigned unit)
{
    static const unsigned leads[] = {0, 0xc0, 0xe0};
    int tail = (unit >= 0x80) + (unit >= 0x800);
    skopa_buffer_add_char(text, (char)(leads[tail] | unit >> 6 * tail));
    while (tail-- > 0)
        skopa_buffer_add_char(text, (char)(0x80 | (unit >> 6 * tail & 0x3f)));
}

/* The length of what libyaml takes for a line's end at `text`, or 0. */
static size_t line_end_length(const char *text)
{
    static const char *const ends[] = {"\r\n", "\r", "\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9"};
    for (size_t i = 0; i < sizeof ends / sizeof ends[0]; i++) {
        if (*text == ends[i][0] && strncmp(text, ends[i], strlen(ends[i])) == 0)
            return strlen(ends[i]);
    }
    return 0;
}

/* The text as libyaml sees it, which it does not give out: UTF-8 with no byte order mark, and '\n'
 * between its lines. The caller frees it. NULL if there is no memory. */
static char *decode(const char *bytes, size_t size)
{
    const unsigned char *at = (const unsigned char *)bytes;
    bool is_big = size >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0;
    skopa_buffer buffer = {0};
    if (is_big || (size >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0)) {
        for (size_t i = 0; i + 1 < size; i += 2)
            add_unit(&buffer, (unsigned)at[i + !is_big] << 8 | at[i + is_big]);
    } else {
        skopa_buffer_append(&buffer, bytes, size);
    }
    char *text = skopa_buffer_take(&buffer);
    if (!text)
        return NULL;
    char *end = text;
    for (const char *from = text + (starts_with(text, BYTE_ORDER_MARK) ? 3 : 0); *from;) {
        size_t length = line_end_length(from);
        *end++ = (char)(length ? '\n' : *from);
        from += length ? length : 1;
    }
    *end = '\0';
    return text;
}

static struct place place_of(const char *text, const char *at, struct place place)
{
    if (place.line == 0)
        return place;
    place.line = place.column = 1;
    for (; text < at; text++) {
        place.line += *text == '\n';
        place.column = *text == '\n' ? 1 : place.column + ((*text & 0xc0) != 0x80);
    }
    return place;
}

bool syntax_check_directives(const char *bytes, size_t size, struct place place, skopa_error *error)
{
    char *text = decode(bytes, size);
    if (!text)
        return skopa_fail_memory(error);
    const char *found = strstr(text, "%TAG");
    while (found && found > text && found[-1] != '\n')
        found = strstr(found + 1, "%TAG");
    bool good = !found;
    if (found) {
        place = place_of(text, found, place);
        place_fail(&place, error, "a config has no use for a %%TAG directive");
        skopa_advise(error, "Remove this line.");
    }
    free(text);
    return good;
}

/* A line that starts with a tab is no part of a block scalar, so this changes no value. UTF-16,
 * which has zero bytes, is left as it is. */
size_t syntax_drop_idle_tabs(char *bytes, size_t size)
{
    if (memchr(bytes, '\0', size))
        return size;
    char *end = bytes;
    bool starts_line = true;
    for (const char *from = bytes; *from;) {
        size_t blank = starts_line && *from == '\t' ? strspn(from, " \t") : 0;
        if (strchr("#\r\n", from[blank]))
            from += blank;
        starts_line = *from == '\n' || *from == '\r';
        if (*from)
            *end++ = *from++;
    }
    *end = '\0';
    return (size_t)(end - bytes);
}

/* The reader, which decodes ahead of the parser, knows only an offset. */
static bool explain_encoding(const yaml_parser_t *parser, const char *bytes, size_t size,
                             struct place place, skopa_error *error)
{
    size_t offset = parser->problem_offset < size ? parser->problem_offset : size;
    if (offset > 0 && strstr(parser->problem, "trailing"))
        offset--;
    char *before = decode(bytes, offset);
    if (!before)
        return skopa_fail_memory(error);
    place = place_of(before, strchr(before, '\0'), place);
    free(before);
    if (parser->problem_value == 0)
        place_fail(&place, error, "a zero byte: this is not text, or it is UTF-16 or UTF-32");
    else if (strstr(parser->problem, "control"))
        place_fail(&place, error, "the control character 0x%02x", (unsigned)parser->problem_value);
    else
        place_fail(&place, error, "this text is not UTF-8");
    return skopa_advise(error, "Save the config as plain text in UTF-8.");
}

bool syntax_check_plain(const char *text, const struct place *place, skopa_error *error)
{
    bool is_curly = strncmp(text, "\xe2\x80\x9c", 3) == 0 || strncmp(text, "\xe2\x80\x98", 3) == 0;
    if (!is_curly && !strstr(text, NO_BREAK_SPACE))
        return true;
    place_fail(place, error, "this has a %s, as text copied from a web page may",
               is_curly ? "curly quote" : "no-break space");
    return skopa_advise(error, "Type it again; or if it is meant, put the value in quotes.");
}

/* The first character of a line past its spaces. */
static const char *find_start(const char *text, size_t line)
{
    for (; *text && line > 0; text++)
        line -= *text == '\n';
    return text + strspn(text, " ");
}

/* False, with the cause, if the line where the parser gave up or the one before shows it. */
static bool check_lines(const yaml_parser_t *parser, const char *text, struct place place,
                        skopa_error *error)
{
    size_t line = parser->problem_mark.line;
    const char *start = find_start(text, line);
    if (starts_with(start, BYTE_ORDER_MARK)) {
        place_fail(&place, error, "this line starts with a byte order mark, as joined files may");
        return skopa_advise(error, "It is invisible. Type the line again.");
    }
    if (parser->error != YAML_SCANNER_ERROR)
        return true;
    if (start[strspn(start, "- ")] == '\t') {
        place_fail(&place, error, "this line is indented with a tab");
        return skopa_advise(error, "YAML indents with spaces only.");
    }
    if (starts_with(start, "```")) {
        place_fail(&place, error, "this line is a Markdown code fence");
        return skopa_advise(error, "Remove both lines of ```.");
    }
    const char *before = find_start(text, line > 0 ? line - 1 : 0);
    const char *space = strstr(before, NO_BREAK_SPACE);
    if (!space || space > strchrnul(start, '\n'))
        return true;
    if (place.line > 0 && space < start)
        place = (struct place){place.source, NULL, place.line - 1, 1};
    return syntax_check_plain(NO_BREAK_SPACE, &place, error);
}

bool syntax_explain(const yaml_parser_t *parser, const char *bytes, size_t size, struct place place,
                    skopa_error *error)
{
    static const char *const remedies[][2] = {
        {"cannot start any token", "Put a value in quotes if it starts with %, @ or `."},
        {"mapping values", "Check the indentation, and that a space follows each key's colon.\n"
                           "Put a value in quotes if it holds ': '."},
        {"expected ':'", "After each key put a colon and a space."},
        {"expected key", "Give the keys of one map the same indentation.\n"
                         "Put a list of quoted items in brackets."},
        {"expected '-'", "Give the items of one list the same indentation."},
        {"expected ','", "Close the bracket, or put a value in quotes if it holds [ ] { } or ?."},
        {"end of stream", "Close the quote."},
        {"escape", "Between single quotes, a backslash stands for itself."},
        {"expected whitespace", "Put a value in quotes if it starts with !."},
        {"alphabetic", "Put a value in quotes if it starts with * or &."},
    };
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return skopa_fail_memory(error);
    if (parser->error == YAML_READER_ERROR)
        return explain_encoding(parser, bytes, size, place, error);
    if (place.line > 0) {
        place.line = (unsigned)parser->problem_mark.line + 1;
        place.column = (unsigned)parser->problem_mark.column + 1;
    }
    char *text = decode(bytes, size);
    bool is_explained = text && !check_lines(parser, text, place, error);
    free(text);
    if (is_explained)
        return false;
    place_fail(&place, error, "not valid YAML: %s", parser->problem);
    if (parser->context && parser->context_mark.line != parser->problem_mark.line && place.line > 0)
        skopa_advise(error, "This was %s that starts on line %zu.", parser->context,
                     parser->context_mark.line + 1);
    for (size_t i = 0; i < sizeof remedies / sizeof remedies[0]; i++) {
        if (strstr(parser->problem, remedies[i][0]))
            skopa_advise(error, "%s", remedies[i][1]);
    }
    return false;
}
