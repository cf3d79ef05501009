/* libyaml tells where it gave up. The cause is found by looking at the text there. */
#include "config/syntax.h"

#define NO_BREAK_SPACE "\xc2\xa0"

/* The reader, which decodes ahead of the parser, knows only an offset. */
static bool explain_encoding(const yaml_parser_t *parser, const char *bytes, size_t size,
                             struct place place, skopa_error *error)
{
    size_t offset = parser->problem_offset < size ? parser->problem_offset : size;
    if (offset > 0 && strstr(parser->problem, "trailing"))
        offset--;
    if (place.line > 0) {
        place.line = place.column = 1;
        for (size_t i = 0; i < offset; i++) {
            place.line += bytes[i] == '\n';
            place.column = bytes[i] == '\n' ? 1 : place.column + ((bytes[i] & 0xc0) != 0x80);
        }
    }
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

/* The first character of a line past its spaces, and past the zeros of UTF-16. */
static const char *find_start(const char *bytes, size_t size, size_t line)
{
    size_t at = 0;
    for (; at < size && line > 0; at++)
        line -= bytes[at] == '\n';
    while (at < size && (bytes[at] == ' ' || bytes[at] == '\0'))
        at++;
    return bytes + at;
}

/* False, with the cause, if the line where the parser gave up or the one before shows it. */
static bool check_lines(const char *bytes, size_t size, size_t line, struct place place,
                        skopa_error *error)
{
    const char *start = find_start(bytes, size, line);
    if (*start == '\t') {
        place_fail(&place, error, "this line is indented with a tab");
        return skopa_advise(error, "YAML indents with spaces only.");
    }
    if (strncmp(start, "```", 3) == 0) {
        place_fail(&place, error, "this line is a Markdown code fence");
        return skopa_advise(error, "Remove both lines of ```.");
    }
    const char *before = find_start(bytes, size, line > 0 ? line - 1 : 0);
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
        {"expected key", "Give the keys of one map the same indentation."},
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
    if (parser->error == YAML_SCANNER_ERROR &&
        !check_lines(bytes, size, parser->problem_mark.line, place, error))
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
