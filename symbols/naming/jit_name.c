/* Python writes "py::Solver.step:/app/solve.py". V8 writes "JS:*step /app/solve.js:12:7", with a
 * mark for the compiler that made the code; Node 18 gives no column. Other names stay as they are.
 */
#include "naming/jit_name.h"

#include "jit/python.h"

#include <stdlib.h>

#define NAMELESS "(anonymous)"

static void parse_python(char *name, skopa_frame_info *frame)
{
    char *colon = strchr(name, ':');
    if (colon) {
        *colon = '\0';
        frame->file = colon[1] ? colon + 1 : NULL;
    }
    frame->function = *name ? name : NAMELESS;
}

/* Cuts ":NUMBER" off the end and gives the number, or 0. */
static uint32_t cut_number(char *text)
{
    char *colon = strrchr(text, ':');
    if (!colon || colon[1 + strspn(colon + 1, "0123456789")] != '\0')
        return 0;
    *colon = '\0';
    return (uint32_t)strtoul(colon + 1, NULL, 10);
}

/* Both the function ("get size") and the path may have spaces. */
static void parse_javascript(char *name, skopa_frame_info *frame)
{
    name += strspn(name, "~^+*'");
    char *space = strstr(name, " file://");
    space = space ? space : strstr(name, " /");
    space = space ? space : strrchr(name, ' ');
    if (space) {
        *space++ = '\0';
        uint32_t last = cut_number(space);
        uint32_t before_last = cut_number(space);
        frame->line = before_last ? before_last : last;
        space += strncmp(space, "file://", strlen("file://")) == 0 ? strlen("file://") : 0;
        frame->file = *space ? space : NULL;
    }
    frame->function = *name ? name : NAMELESS;
}

void jit_name_parse(char *name, skopa_frame_info *frame)
{
    static const char *const scripts[] = {
        "JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"};
    frame->function = name;
    if (python_is_name(name))
        parse_python(name + strlen(PYTHON_PREFIX), frame);
    for (size_t i = 0; i < sizeof scripts / sizeof scripts[0]; i++) {
        if (strncmp(name, scripts[i], strlen(scripts[i])) == 0)
            parse_javascript(name + strlen(scripts[i]), frame);
    }
    frame->module = frame->file ? frame->file : "[jit]";
}
