/* The GPUs that `machine` describes, and their clocks. Each counts from an epoch of its own, so a
 * time that is converted with the wrong GPU is far out. */
#include "driver.h"

#include <time.h>

/* A sleep takes longer than this. */
enum { SPIN_NANOSECONDS = 5000 };

const struct gpu gpus[GPU_COUNT] = {
    {.number = 0, .id = 4660, .epoch = 777000000},
    {.number = 1, .id = 22136, .epoch = 555000000000},
};

const struct gpu *gpu_find(uint32_t id)
{
    for (size_t i = 0; i < GPU_COUNT; i++) {
        if (gpus[i].id == id)
            return &gpus[i];
    }
    return NULL;
}

uint64_t gpu_ticks(const struct gpu *gpu, uint64_t time)
{
    return gpu->epoch + time / TICK_NANOSECONDS;
}

uint64_t clock_read(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

uint64_t clock_now(void)
{
    return clock_read(CLOCK_BOOTTIME);
}

void clock_wait_until(uint64_t time)
{
    struct timespec end = {.tv_sec = (time_t)(time / SECOND), .tv_nsec = (long)(time % SECOND)};
    for (uint64_t now = clock_now(); now < time; now = clock_now()) {
        if (time - now > SPIN_NANOSECONDS)
            clock_nanosleep(CLOCK_BOOTTIME, TIMER_ABSTIME, &end, NULL);
    }
}
