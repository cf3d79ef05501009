/* Fitting finished text to the terminal that will show it. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <skopa/util/buffer.h>

#include <stdio.h>

struct terminal {
    size_t width; /* COLUMNS, or else the terminal's; 0 in a file or pipe */
    bool is_real; /* and not a file or a pipe */
    bool has_colour;
    bool keeps_words; /* one that is longer than a line is left for the terminal to break */
};

struct terminal terminal_of(FILE *stream);

/* Fits `text`, in which all that came from a program has been through escape_terminal.
 *
 * A line that is too long goes on beneath its last column, or else a little further in, and loses
 * nothing. A line at the margin is a note if it begins with "note: ", and else a heading unless it
 * is a sentence; one whose first word is "=>" is a verdict. Only those three are coloured. */
void terminal_lay_out(const struct terminal *terminal, skopa_buffer *text);

/* For CSV and JSON, which keep a program's control characters: spells those out if a terminal would
 * obey them. */
void terminal_defuse(const struct terminal *terminal, skopa_buffer *text);

/* Appends each line of `text`, indented and escaped. */
void terminal_add_lines(skopa_buffer *out, const char *text, int indent);

/* Appends a cause and the indented lines of its remedy, escaped. They are wrapped only if `stream`
 * is a terminal, and then not within a path or a command, which are there to be copied. */
void terminal_add_message(skopa_buffer *out, FILE *stream, const char *cause, const char *remedy);

#endif
