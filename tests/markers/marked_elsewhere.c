/* A second translation unit of the workload `marked`, and also a shared library. */
#include "marked.h"

#include <skopa/mark.h>

__attribute__((visibility("default"))) void marked_begin_elsewhere(void)
{
    SKOPA_BEGIN("elsewhere");
}
