/* HSA_TOOLS_LIB is read and written by the rules of the runtime's parse_tool_names. */
#include "hook_tools.h"

#include <skopa/plugin.h>

/* Takes the next library from `*list`, which may be NULL, into `name`. False at the end. */
static bool tools_next(const char **list, skopa_buffer *name)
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

bool tools_include(const char *list, const char *module)
{
    skopa_buffer name = {0};
    bool found = false;
    while (!found && tools_next(&list, &name))
        found = strcmp(skopa_buffer_text(&name), module) == 0;
    skopa_buffer_free(&name);
    return found;
}

static bool find_listed(const char *list, skopa_buffer *name)
{
    while (tools_next(&list, name)) {
        if (!strstr(skopa_buffer_text(name), MODULE_ENDING))
            return true;
    }
    return false;
}

/* Not librocprofiler-sdk-roctx or librocprofiler-register, which hook nothing. */
static bool find_preloaded(const char *list, skopa_buffer *name)
{
    static const char *const profilers[] = {
        "librocprofiler64",    "librocprofiler-sdk.", "librocprofiler-sdk-tool",
        "librocprofiler_tool", "libroctracer",        "librocprof-sys",
        "libomnitrace"};
    for (size_t length; list && *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, " :");
        name->size = 0;
        skopa_buffer_append(name, list, length);
        for (size_t i = 0; i < SKOPA_COUNT_OF(profilers); i++) {
            if (strstr(basename(skopa_buffer_text(name)), profilers[i]))
                return true;
        }
    }
    return false;
}

static bool report_tool(const char *variable, const char *tool, skopa_error *why)
{
    skopa_fail(why, SKOPA_ERROR_LIMIT, "%s loads another tool, %.800s", variable, tool);
    skopa_advise(why, "Only one tool can trace the GPU's queues, and that one comes first.");
    return skopa_advise(why, "Run skopa without it: take it out of %s.", variable);
}

bool tools_check_alone(const struct tool_variables *variables, skopa_error *why)
{
    skopa_buffer name = {0};
    bool is_alone = true;
    if (find_listed(variables->tools, &name))
        is_alone = report_tool(TOOLS_VARIABLE, skopa_buffer_text(&name), why);
    else if (variables->rocprofiler && *variables->rocprofiler)
        is_alone = report_tool(ROCPROFILER_VARIABLE, variables->rocprofiler, why);
    else if (find_preloaded(variables->preload, &name))
        is_alone = report_tool("LD_PRELOAD", skopa_buffer_text(&name), why);
    skopa_buffer_free(&name);
    return is_alone;
}
