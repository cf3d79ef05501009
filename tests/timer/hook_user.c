/* Spends half a second inside a region. */
#include <skopa/mark.h>

#include <unistd.h>

int main(void)
{
    SKOPA_BEGIN("nap");
    usleep(500000);
    SKOPA_END();
    return 0;
}
