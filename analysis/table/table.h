/* Named, typed tables, and the one renderer that turns them into text, CSV or JSON.
 *
 * A table is never held whole: whoever computes it streams its rows to a sink.
 *
 *   struct table_renderer renderer = table_renderer_make(TABLE_TEXT, &out);
 *   struct table_sink *sink = &renderer.sink;
 *   good = sink->begin(sink, &table, error) && sink->row(sink, cells, error) &&
 *          sink->end(sink, error);
 *   table_renderer_free(&renderer); */
#ifndef ANALYSIS_TABLE_H
#define ANALYSIS_TABLE_H

#include <skopa/record.h>
#include <skopa/util/buffer.h>

enum cell_type { CELL_NULL, CELL_TEXT, CELL_UNSIGNED, CELL_SIGNED, CELL_REAL };

/* All zero is NULL. Text is any bytes, borrowed for the call. */
struct cell {
    enum cell_type type;
    union {
        const char *text;
        uint64_t u;
        int64_t i;
        double real; /* never NaN */
    };
};

struct column {
    const char *name;
    enum cell_type type; /* of the cells that are not NULL */
    /* Or NULL. As text, "ns", "bytes", "bytes/s", "count", "%" and "share" (0 to 1) are spelt for
     * people. */
    const char *unit;
};

/* Units that change what a sink does: ids of the catalog's stacks, and text not meant for people.
 */
#define STACK_UNIT "stack"
#define PACKED_UNIT "packed"

struct table {
    const char *name;
    const struct column *columns;
    size_t column_count;
    /* So many leading columns tell the rows apart and are what others join on; or 0. */
    size_t key_count;
};

/* An initialiser for a table whose columns are an array in scope. */
#define TABLE(name, columns)                                                                       \
    {                                                                                              \
        (name), (columns), sizeof(columns) / sizeof(struct column), 0                              \
    }

/* begin -> row ... -> end, and then perhaps again. After a failure nothing more is called. */
struct table_sink {
    /* The table is borrowed until `end`. */
    bool (*begin)(struct table_sink *sink, const struct table *table, skopa_error *error);
    /* One cell for each column. */
    bool (*row)(struct table_sink *sink, const struct cell *cells, skopa_error *error);
    bool (*end)(struct table_sink *sink, skopa_error *error);
};

static inline struct cell cell_null(void)
{
    return (struct cell){.type = CELL_NULL};
}

/* NULL gives NULL. */
static inline struct cell cell_text(const char *text)
{
    return (struct cell){.type = text ? CELL_TEXT : CELL_NULL, .text = text};
}

static inline struct cell cell_unless_empty(const char *text)
{
    return cell_text(text && *text ? text : NULL);
}

static inline struct cell cell_unsigned(uint64_t value)
{
    return (struct cell){.type = CELL_UNSIGNED, .u = value};
}

static inline struct cell cell_signed(int64_t value)
{
    return (struct cell){.type = CELL_SIGNED, .i = value};
}

/* NaN gives NULL. */
static inline struct cell cell_real(double value)
{
    return (struct cell){.type = __builtin_isnan(value) ? CELL_NULL : CELL_REAL, .real = value};
}

static inline struct cell cell_if(bool known, struct cell cell)
{
    return known ? cell : cell_null();
}

/* part / whole, or NULL for a share of nothing. */
static inline struct cell cell_share(uint64_t part, uint64_t whole)
{
    return whole ? cell_real((double)part / (double)whole) : cell_null();
}

/* A cell for an optional field. */
static inline struct cell cell_optional(uint64_t value)
{
    return cell_if(value != SKOPA_MISSING_UNSIGNED, cell_unsigned(value));
}

/* A value for table_renderer.optional, which lasts as long as the enclosing block. */
#define TABLE_OPTIONAL(...) ((const char *const[]){__VA_ARGS__, NULL})

enum table_format {
    TABLE_TEXT, /* aligned and safe for a terminal; nothing is appended before `end` */
    TABLE_CSV,  /* RFC 4180 with a header; whole rows are appended as they come */
    TABLE_JSON  /* an array with one object for each row */
};

/* Reads "text", "csv" or "json". */
bool table_format_parse(const char *name, enum table_format *format);

struct table_renderer {
    struct table_sink sink;
    enum table_format format;
    skopa_buffer *out;

    /* For TABLE_TEXT, to set before `begin`. */
    /* The widest text is shortened in the middle to fit, and first as a C++ name if it is headed
     * "function", "called by" or "kernel". 0 keeps all of it. */
    size_t width;
    /* The headings of columns to leave out, in this order, while the last has too little room. It
     * ends with NULL, or is NULL, and holds for one table. */
    const char *const *optional;
    size_t wanted_last; /* with it: the width that they make for the last column; 0 for the usual */
    size_t indent;
    bool hides_headings;

    bool has_left_out; /* an optional column of any table so far */

    /* The renderer's own. */
    const struct table *table;
    size_t row_count;
    skopa_buffer held; /* the cells as text, each with its terminator */
};

struct table_renderer table_renderer_make(enum table_format format, skopa_buffer *out);
void table_renderer_free(struct table_renderer *renderer);

/* Appends a cell as a JSON value. */
void table_add_json(skopa_buffer *out, struct cell cell);

/* Appends a cell as TABLE_TEXT shows it in a column with that unit, which may be NULL. */
void table_add_readable(skopa_buffer *out, struct cell cell, const char *unit);

#endif
