/* Sleeps for 100 ms in the C library's `syscall`, which is a leaf and so saves no return address.
 */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

__attribute__((noinline)) static int doze(void)
{
    struct timespec time = {.tv_nsec = 100000000};
    return syscall(SYS_nanosleep, &time, NULL) != 0;
}

int main(void)
{
    return doze() ? 2 : 0;
}
