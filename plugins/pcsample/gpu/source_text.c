/* Keeps each file that was asked for, also one that could not be read. */
#include "source_text.h"

#include <skopa/util/source.h>

const char *source_texts_line(struct source_texts *texts, const char *path, uint32_t line,
                              size_t *length)
{
    bool is_new;
    texts->files.value_size = sizeof(skopa_source_file);
    skopa_source_file *file = skopa_map_put(&texts->files, path, strlen(path), &is_new);
    if (file && is_new)
        (void)skopa_source_read(file, path);
    const char *text = file ? skopa_source_line(file, line, length) : NULL;
    if (!text || *length == 0)
        return NULL;
    size_t indent = strspn(text, " \t");
    *length -= indent;
    return text + indent;
}

void source_texts_free(struct source_texts *texts)
{
    for (uint32_t id = 1; id <= skopa_map_count(&texts->files); id++)
        skopa_source_free(skopa_map_value(&texts->files, id));
    skopa_map_free(&texts->files);
}
