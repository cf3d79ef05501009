/* Finds the files that hold what was stripped from a binary. Only local files are looked at. */
#ifndef NAMING_DEBUG_FILE_H
#define NAMING_DEBUG_FILE_H

#include "files/module.h"

#include <limits.h>

#define DEBUG_PATH_VARIABLE "SKOPA_DEBUG_PATH"

/* Opens the separate debug file of a module's `binary`, and gives its path. If there is none,
 * `path` is that of one that belongs to another build, or else empty. */
bool debug_file_open(const struct module *module, const struct elf_file *binary,
                     struct elf_file *debug, char path[PATH_MAX]);

/* Opens the file into which dwz moved what `debug`, at `path`, shares with others. */
bool debug_file_open_shared(const struct module *module, const struct elf_file *debug,
                            const char *path, struct elf_file *shared);

/* Opens the MiniDebugInfo inside a binary: a compressed ELF file of symbols. */
bool debug_file_open_embedded(const struct elf_file *binary, struct elf_file *embedded);

#endif
