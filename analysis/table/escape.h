/* Text from a profiled program, made to stay text in a terminal, a spreadsheet or a JSON parser.
 * In each, a byte that is not UTF-8 reads \xNN. */
#ifndef ANALYSIS_ESCAPE_H
#define ANALYSIS_ESCAPE_H

#include <skopa/util/buffer.h>

/* One CSV field. */
void escape_csv(skopa_buffer *out, const char *text);
/* The same, in quotes even where it needs none. */
void escape_csv_quoted(skopa_buffer *out, const char *text);
/* In quotes, and with no guard against a spreadsheet: for a database, to which it is data. */
void escape_csv_verbatim(skopa_buffer *out, const char *text);

/* One JSON string, with its quotes. */
void escape_json(skopa_buffer *out, const char *text);

/* Spells out whatever could move the cursor or reorder the line: \n, \x1b, \u202e. */
void escape_terminal(skopa_buffer *out, const char *text);

/* Moves past one character of the result of escape_terminal, and returns its columns. */
size_t escape_step(const char **escaped);

/* The columns that the result of escape_terminal takes. */
size_t escape_width(const char *escaped);

/* Appends the result of escape_terminal, with "..." for as much of its middle as must go for it to
 * fit `width`. Returns the columns taken. */
size_t escape_add_fitted(skopa_buffer *out, const char *escaped, size_t width);

#endif
