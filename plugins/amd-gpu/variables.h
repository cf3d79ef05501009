/* The environment that a process was started with. What it sets for itself later does not show. */
#ifndef AMD_GPU_VARIABLES_H
#define AMD_GPU_VARIABLES_H

#include <skopa/util/proc.h>

/* False if the process has ended or may not be read. */
static inline bool variables_read(int32_t pid, skopa_buffer *variables)
{
    /* One that has ended has no variables, but neither has one under `env -i`. */
    skopa_proc_stat stat;
    return skopa_proc_is_ours() && skopa_proc_read(pid, 0, "environ", variables) &&
           skopa_proc_read_stat(pid, 0, &stat) && stat.code_start != 0;
}

/* NULL if it is not set. */
static inline const char *variables_find(skopa_buffer *variables, const char *name)
{
    size_t length = strlen(name);
    const char *all = skopa_buffer_text(variables);
    for (const char *entry = all; entry < all + variables->size; entry += strlen(entry) + 1) {
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            return entry + length + 1;
    }
    return NULL;
}

#endif
