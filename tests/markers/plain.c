/* Every form of marker, in C99 that is also C++11, with the header copied next to it. */
#include "mark.h"

#include <stdio.h>

int main(void)
{
    int evaluated = 0;
    SKOPA_SCOPE("scope");
    SKOPA_SCOPE_NAMED("named");
    SKOPA_BEGIN("literal");
    SKOPA_INSTANT("instant");
    SKOPA_COUNTER("counter", ++evaluated);
    SKOPA_END();
    skopa_range_stop(skopa_range_start("range"));
    skopa_resume();
    printf("%d\n", evaluated);
    return 0;
}
