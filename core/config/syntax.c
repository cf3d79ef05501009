/* libyaml tells where it gave up. The cause is found by looking at the text there. */
#include "config/syntax.h"

/* The reader, which decodes ahead of the parser, knows only an offset. */
static bool explain_encoding(const yaml_parser_t *parser, const char *bytes, size_t size,
                             struct place place, skopa_error *error)
{
    size_t offset = parser->problem_offset < size ? parser->problem_offset : size;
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

static bool is_indented_by_tab(const char *bytes, size_t size, size_t line)
{
    size_t at = 0;
    for (; at < size && line > 0; at++)
        line -= bytes[at] == '\n';
    /* The zeros are those of UTF-16. */
    while (at < size && (bytes[at] == ' ' || bytes[at] == '\0'))
        at++;
    return at < size && bytes[at] == '\t';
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
        is_indented_by_tab(bytes, size, parser->problem_mark.line)) {
        place_fail(&place, error, "this line is indented with a tab");
        return skopa_advise(error, "YAML indents with spaces only.");
    }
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
