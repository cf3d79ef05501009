/* What the files of the diff share: its text, its notes and its lifetime. */
#include "diff/diff.h"

struct diff diff_make(struct diff_options options)
{
    return (struct diff){.options = options,
                         .tree = call_tree_make(),
                         .modules.value_size = sizeof(struct diff_module)};
}

void diff_free(struct diff *diff)
{
    SKOPA_ARRAY_FREE(&diff->runs);
    SKOPA_ARRAY_FREE(&diff->entries);
    call_tree_free(&diff->tree);
    for (size_t i = 0; i < diff->notes.count; i++)
        free(diff->notes.items[i].what);
    SKOPA_ARRAY_FREE(&diff->notes);
    SKOPA_ARRAY_FREE(&diff->rows);
    SKOPA_ARRAY_FREE(&diff->reference);
    skopa_map_free(&diff->texts);
    skopa_map_free(&diff->modules);
    skopa_map_free(&diff->waiting);
    skopa_map_free(&diff->matches);
}

const char *diff_keep(struct diff *diff, const char *text)
{
    if (!text)
        return NULL;
    uint32_t id = skopa_map_intern(&diff->texts, text, strlen(text), NULL);
    diff->failed |= !id;
    return id ? skopa_map_key(&diff->texts, id) : "";
}

const char *diff_find_text(const struct diff *diff, const char *text)
{
    uint32_t id = text ? skopa_map_find(&diff->texts, text, strlen(text)) : 0;
    return id ? skopa_map_key(&diff->texts, id) : NULL;
}

void diff_note(struct diff *diff, const char *kind, const char *run, skopa_buffer *what,
               const char *remedy)
{
    struct diff_note *note = SKOPA_ARRAY_PUSH(&diff->notes);
    if (note)
        *note = (struct diff_note){kind, run, skopa_buffer_take(what), diff_keep(diff, remedy)};
    diff->failed |= !note || !note->what;
    skopa_buffer_free(what);
}
