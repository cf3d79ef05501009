/* The events of <skopa/mark.h>. */
#include "bursts.h"

#include <skopa/mark.h>

void mark_regions(uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        SKOPA_BEGIN("step");
        SKOPA_END();
    }
}
