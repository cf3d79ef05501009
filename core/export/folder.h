/* The output folder. skopa notes there the names that it wrote, and replaces nothing else that
 * holds a user's files: `-o .` must not cost anyone their own csv/ or config.yaml. */
#ifndef EXPORT_FOLDER_H
#define EXPORT_FOLDER_H

#include <skopa/error.h>

#include <limits.h>

/* How the folder of an output that is still being written is named, before some random digits. */
#define WORKSPACE_PREFIX ".unfinished-"

/* Fails when the result is too long for a path. */
bool folder_join(char path[PATH_MAX], const char *folder, const char *name, skopa_error *error);

/* Makes the folder, and those above it, if need be. Follows no planted link. */
bool folder_create(const char *folder, skopa_error *error);

/* For a folder whose name is skopa's choice. A link there is refused, or removed with `force`. */
bool folder_clear_link(const char *path, bool force, skopa_error *error);

bool folder_holds_run(const char *folder);

/* Removes the capture and all that was made from it. */
bool folder_remove_run(const char *folder, skopa_error *error);

/* Fails if something has this name that skopa did not write, unless it is no folder and `any_file`.
 */
bool folder_may_replace(const char *folder, const char *name, bool any_file, skopa_error *error);

bool folder_remove(const char *folder, const char *name, skopa_error *error);

/* Notes that `name` is skopa's. */
bool folder_claim(const char *folder, const char *name, skopa_error *error);

/* Moves a finished output to its name, over a file or over a folder that is skopa's. */
bool folder_install(const char *folder, const char *name, const char *finished, skopa_error *error);

/* Removes a file or a whole folder, without following links. Nothing there is no failure. */
bool folder_remove_tree(const char *path, skopa_error *error);

#endif
