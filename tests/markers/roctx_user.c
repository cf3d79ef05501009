/* Uses ROCTx beside skopa's own markers, and prints its answers: as a program, and as a library
 * that Python loads. */
#include "roctx.h"

#include <skopa/mark.h>

#include <stdio.h>

void use_roctx(void)
{
    printf("%d\n", roctxRangePushA("outer"));
    SKOPA_BEGIN("own");
    printf("%d\n", roctxRangePushA("inner"));
    SKOPA_END();
    uint64_t range = roctxRangeStartA("range");
    roctxMarkA("mark");
    printf("%d\n", roctxRangePop());
    printf("%d\n", roctxRangePop());
    roctxRangeStop(range);
    printf("%d\n", roctxProfilerPause(10));
    roctxMarkA("paused");
    printf("%d\n", roctxProfilerResume(20));
    roctxMarkA("resumed");
}

int main(void)
{
    use_roctx();
    return 0;
}
