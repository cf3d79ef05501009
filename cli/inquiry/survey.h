/* Asks a plugin about itself in a child process, so that one that crashes or hangs is only a bad
 * answer. `list` and `doctor` share it. */
#ifndef CLI_SURVEY_H
#define CLI_SURVEY_H

#include "collect/host.h"
#include "table/table.h"

/* After the three of skopa_availability: it crashed, hung or broke a rule of the ABI. */
#define SURVEY_BROKEN (SKOPA_UNAVAILABLE + 1)

#define SURVEY_MAX_COLUMNS 8

/* What the child found. It is filled as far as the child came. */
struct survey {
    const char *name;
    const char *argument; /* of the question; or NULL */
    bool is_collector;
    bool is_exporter;
    uint32_t status;
    skopa_error why; /* empty when available */
    char version[64];
    char description[256];
    char subject[64]; /* of a collector */
    char path[4096];
    const char *step; /* what the child is doing; NULL once it is done */
    size_t size;
    char rows[16 << 20]; /* the cells of the question's rows, each with its terminator */
};

/* Runs in the child, with the plugin loaded and its settings bound. Sets the survey's status and
 * `why` unless all is well. */
typedef void survey_question(struct survey *survey, const struct host *host);

/* A question: the collector's probe. */
void survey_probe(struct survey *survey, const struct host *host);

/* For a question. A NULL cell is kept as "". */
void survey_add_row(struct survey *survey, const char *const *cells, size_t count);

/* Uses the config's settings for the plugin, if it has any. NULL only if skopa itself failed. */
struct survey *survey_ask(const struct config *config, const char *name, survey_question *question,
                          const char *argument, skopa_error *error);
void survey_free(struct survey *survey);

/* The config's entry for a plugin of either kind, or NULL. */
const struct config_plugin *survey_find_entry(const struct config *config, const char *name);

/* One row for each plugin. As text, the first SURVEY_TEXT_COLUMNS are shown. */
#define SURVEY_TEXT_COLUMNS 5
extern const struct column survey_columns[SURVEY_MAX_COLUMNS];
void survey_fill_cells(const struct survey *survey, struct cell *cells);

/* Appends a paragraph with the cause and the remedy, unless the plugin is available. */
void survey_add_explanation(skopa_buffer *out, const struct survey *survey);

#endif
