/* Launches one kernel from two places and two threads, and copies from a third. It prints what
 * it launched, the function, the line and how often. */
#include <hip/hip_runtime.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) ((call) == hipSuccess ? (void)0 : abort())
#define FRAME extern "C" __attribute__((noinline))

enum { LAUNCHES = 50, BYTES = 4 << 20 };

static int forward_line, backward_line, upload_line;
static char *on_device, *on_host;

__global__ void step() {}

FRAME void forward()
{
    step<<<1, 64>>>(), forward_line = __LINE__;
}

FRAME void *backward(void *)
{
    step<<<2, 64>>>(), backward_line = __LINE__;
    return nullptr;
}

FRAME void upload()
{
    MUST(hipMemcpy(on_device, on_host, BYTES, hipMemcpyHostToDevice)), upload_line = __LINE__;
}

int main()
{
    MUST(hipMalloc(&on_device, BYTES));
    MUST(hipHostMalloc(&on_host, BYTES));
    upload();
#pragma nounroll
    for (int i = 0; i < LAUNCHES; i++)
        forward();
    pthread_t thread;
    if (pthread_create(&thread, nullptr, backward, nullptr) || pthread_join(thread, nullptr))
        abort();
    MUST(hipDeviceSynchronize());
    printf("step()|backward|%d|1\nstep()|forward|%d|%d\nhost to device|upload|%d|1\n", backward_line,
           forward_line, LAUNCHES, upload_line);
    return 0;
}
