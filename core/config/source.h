/* Where the layers of a config come from: presets, files and `--set`. Each gives a map. */
#ifndef CONFIG_SOURCE_H
#define CONFIG_SOURCE_H

#include "config/node.h"

#define SOURCE_DEFAULT_PRESET "overview"

/* A preset's name, or else a path from the folder of `named_at`. Sets `*is_preset`. */
struct node *source_read(struct pool *pool, const char *name, const struct place *named_at,
                         bool *is_preset, skopa_error *error);

/* The document of any YAML file, which may be a null. */
struct node *source_read_file(struct pool *pool, const char *name, skopa_error *error);

/* What plugins add to an installed preset, as a map by NAME: the files `presets/PRESET/NAME.yaml`
 * in `folders`, which ends with NULL. Of two with one name, that of the earlier folder counts. */
struct node *source_read_fragments(struct pool *pool, const char *preset, const char **folders,
                                   skopa_error *error);

/* "a.b=VALUE" as {a: {b: VALUE}}. */
struct node *source_read_assignment(struct pool *pool, const char *assignment, skopa_error *error);

/* The installed presets, sorted and ending with NULL. */
const char **source_list_presets(struct pool *pool, skopa_error *error);
const char *source_preset_path(struct pool *pool, const char *name, skopa_error *error);

/* A config file's first comment line, or "". */
const char *source_describe(struct pool *pool, const char *path, skopa_error *error);

#endif
