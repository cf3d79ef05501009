/* The variables that bring tools into the runtime. All here is pure.
 *
 * HSA_TOOLS_LIB lists the libraries that it loads when it starts. Spaces part them, except between
 * double quotes or after a backslash. */
#ifndef AMD_GPU_HOOK_TOOLS_H
#define AMD_GPU_HOOK_TOOLS_H

#include <skopa/util/buffer.h>

#define TOOLS_VARIABLE "HSA_TOOLS_LIB"
#define ROCPROFILER_VARIABLE "ROCP_TOOL_LIBRARIES"

/* How the path of any skopa's module ends. */
#define MODULE_ENDING "/agents/amd-gpu.so"

/* Appends to `out` a list of those in `list`, and then `module`, once. */
void tools_put_last(const char *list, const char *module, skopa_buffer *out);

bool tools_include(const char *list, const char *module);

/* Each is NULL where not set. */
struct tool_variables {
    const char *tools;
    const char *rocprofiler;
    const char *preload;
};

/* False, with the cause and the remedy, if they bring in another tool. */
bool tools_check_alone(const struct tool_variables *variables, skopa_error *why);

#endif
