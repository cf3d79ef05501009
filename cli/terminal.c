/* The terminal's width and colours, and the breaking of lines. */
#include "terminal.h"

#include "table/escape.h"

#include <ctype.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* Below this no table can be read, so the terminal may as well break the lines. */
#define NARROWEST 40
#define WIDEST 10000
#define HANG 2
/* The least room in which a last column is still worth keeping apart. */
#define NARROWEST_COLUMN 16
#define NOTE "note: "
#define VERDICT "=> "
/* Weight, and one colour of the user's own palette, read on light and dark alike. */
#define BOLD "\033[1m"
#define BOLD_YELLOW "\033[1;33m"
#define PLAIN "\033[0m"

static size_t width_of(int descriptor)
{
    const char *columns = getenv("COLUMNS");
    struct winsize size;
    size_t width = 0;
    if (columns && columns[strspn(columns, "0123456789")] == '\0')
        width = strtoul(columns, NULL, 10);
    if (width == 0 && ioctl(descriptor, TIOCGWINSZ, &size) == 0)
        width = size.ws_col;
    return width == 0 ? 0 : width < NARROWEST ? NARROWEST : width > WIDEST ? WIDEST : width;
}

struct terminal terminal_of(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    bool is_real = isatty(fileno(stream));
    return (struct terminal){.width = width_of(fileno(stream)),
                             .is_real = is_real,
                             .has_colour = is_real && !(refusal && *refusal) && kind && *kind &&
                                           strcmp(kind, "dumb") != 0};
}

static bool begins_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The column at which a line's further parts begin. */
static size_t hang_of(const char *line, size_t width)
{
    size_t indent = strspn(line, " ");
    size_t last = 0;
    size_t column = indent;
    for (const char *at = line + indent; *at && column < width; column += escape_step(&at)) {
        if (at >= line + indent + 2 && at[-1] == ' ' && at[-2] == ' ' && *at != ' ')
            last = column;
    }
    if (begins_with(line, NOTE))
        return strlen(NOTE);
    if (last > 0 && last + NARROWEST_COLUMN <= width)
        return last;
    size_t hang = indent + (last > 0 ? 2 * HANG : HANG);
    return hang + NARROWEST_COLUMN <= width ? hang : width - NARROWEST_COLUMN;
}

static bool is_before_unit(const char *space)
{
    return isdigit((unsigned char)space[-1]) && strcspn(space + 1, " ,;:)") <= strlen("MiB");
}

/* Where to end the first part of `text`, which has `room`, while the next will have `next_room`. A
 * colon comes before a command, which stays whole if it can so that it may be copied. */
static const char *find_break(const char *text, size_t room, size_t next_room)
{
    const char *at = text + strspn(text, " ");
    const char *space = NULL;
    const char *colon = NULL;
    size_t used = (size_t)(at - text);
    for (const char *next = at; *at; at = next) {
        if (*at == ' ' && at[-1] != ' ' && !is_before_unit(at)) {
            space = at;
            colon = at[-1] == ':' ? at : colon;
        }
        used += escape_step(&next);
        if (used > room && at > text)
            break;
    }
    if (!*at)
        return at;
    if (colon && colon > text + strlen(NOTE) && escape_width(colon + 1) <= next_room)
        return colon;
    return space ? space : at;
}

/* Appends `length` bytes, of which the first `styled` have the style. */
static void add_part(skopa_buffer *out, const char *text, size_t length, const char *style,
                     size_t styled)
{
    styled = styled < length ? styled : length;
    if (styled > 0)
        skopa_buffer_printf(out, "%s%.*s" PLAIN, style, (int)styled, text);
    skopa_buffer_append(out, text + styled, length - styled);
    skopa_buffer_add_char(out, '\n');
}

static void add_line(const struct terminal *terminal, const char *line, skopa_buffer *out)
{
    size_t width = terminal->width ? terminal->width : SIZE_MAX;
    size_t hang = hang_of(line, width);
    bool is_note = begins_with(line, NOTE);
    bool is_heading = *line && *line != ' ' && line[strlen(line) - 1] != '.';
    bool is_bold = terminal->has_colour && !is_note &&
                   (is_heading || begins_with(line + strspn(line, " "), VERDICT));
    size_t styled = is_bold ? SIZE_MAX : is_note && terminal->has_colour ? strlen(NOTE) - 1 : 0;
    for (size_t room = width;; room = width - hang) {
        const char *end = find_break(line, room, width - hang);
        end += terminal->keeps_words ? strcspn(end, " ") : 0;
        add_part(out, line, (size_t)(end - line), is_note ? BOLD_YELLOW : BOLD, styled);
        line = end + strspn(end, " ");
        if (!*line)
            return;
        styled = is_bold ? SIZE_MAX : 0;
        skopa_buffer_printf(out, "%*s", (int)hang, "");
    }
}

void terminal_lay_out(const struct terminal *terminal, skopa_buffer *text)
{
    char *lines = skopa_buffer_take(text);
    *text = (skopa_buffer){.failed = !lines};
    for (char *rest = lines; rest && *rest;)
        add_line(terminal, strsep(&rest, "\n"), text);
    free(lines);
}

void terminal_defuse(const struct terminal *terminal, skopa_buffer *text)
{
    if (!terminal->is_real)
        return;
    char *lines = skopa_buffer_take(text);
    *text = (skopa_buffer){.failed = !lines};
    for (char *rest = lines; rest && *rest;) {
        char *line = strsep(&rest, "\n");
        size_t length = strlen(line);
        if (length > 0 && line[length - 1] == '\r')
            line[length - 1] = '\0';
        escape_terminal(text, line);
        skopa_buffer_add_char(text, '\n');
    }
    free(lines);
}

void terminal_add_lines(skopa_buffer *out, const char *text, int indent)
{
    char *copy = strdup(text);
    out->failed |= !copy;
    for (char *rest = copy; rest && *rest;) {
        skopa_buffer_printf(out, "%*s", indent, "");
        escape_terminal(out, strsep(&rest, "\n"));
        skopa_buffer_add_char(out, '\n');
    }
    free(copy);
}

void terminal_add_message(skopa_buffer *out, FILE *stream, const char *cause, const char *remedy)
{
    skopa_buffer text = {0};
    escape_terminal(&text, cause);
    skopa_buffer_add_char(&text, '\n');
    terminal_add_lines(&text, remedy, HANG);
    const struct terminal terminal = {
        .width = isatty(fileno(stream)) ? width_of(fileno(stream)) : 0, .keeps_words = true};
    char *lines = skopa_buffer_take(&text);
    out->failed |= !lines;
    for (char *rest = lines; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        bool is_prose = line == lines || strchr(".?", line[strlen(line) - 1]);
        if (is_prose && terminal.width > 0)
            add_line(&terminal, line, out);
        else
            skopa_buffer_printf(out, "%s\n", line);
    }
    free(lines);
}
