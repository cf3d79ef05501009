/* Reads and writes HSA_TOOLS_LIB by the rules of the runtime's parse_tool_names. */
#include "hook_tools.h"

bool tools_next(const char **list, skopa_buffer *name)
{
    name->size = 0;
    bool quoted = false;
    while (*list && **list) {
        char character = *(*list)++;
        bool ends = character == (quoted ? '"' : ' ');
        if (ends && name->size > 0)
            return true;
        if (character == '"')
            quoted = !quoted;
        else if (character == '\\' && **list)
            skopa_buffer_add_char(name, *(*list)++);
        else if (!ends)
            skopa_buffer_add_char(name, character);
    }
    return name->size > 0;
}

static void add_escaped(skopa_buffer *out, const char *name)
{
    for (; *name; name++) {
        if (strchr(" \"\\", *name))
            skopa_buffer_add_char(out, '\\');
        skopa_buffer_add_char(out, *name);
    }
}

/* The list is written anew, since an open quote or a last backslash would swallow what follows. */
void tools_put_last(const char *list, const char *module, skopa_buffer *out)
{
    skopa_buffer name = {0};
    while (tools_next(&list, &name)) {
        if (strcmp(skopa_buffer_text(&name), module) == 0)
            continue;
        add_escaped(out, skopa_buffer_text(&name));
        skopa_buffer_add_char(out, ' ');
    }
    add_escaped(out, module);
    out->failed |= name.failed;
    skopa_buffer_free(&name);
}
