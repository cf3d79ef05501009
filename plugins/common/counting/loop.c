/* Caches are missed by flushing lines, and TLBs by dropping pages, so that it needs little memory
 * and time however large those are. */
#include "common/counting/loop.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES 16
#define LINE 64
#define ROUNDS 4

typedef float vector __attribute__((vector_size(16)));

void loop_spin(void)
{
    for (unsigned step = 0; step < LOOP_STEPS; step++)
        __asm__ volatile("" : "+r"(step));
}

static void flush(uintptr_t address)
{
#if defined(__x86_64__)
    __asm__ volatile("clflush (%0); mfence" : : "r"(address) : "memory");
#elif defined(__aarch64__)
    __asm__ volatile("dc civac, %0; dsb ish; ic ivau, %0; dsb ish; isb"
                     :
                     : "r"(address)
                     : "memory");
#else
    (void)address;
#endif
}

__attribute__((noinline)) static void compute(void)
{
    volatile double scalar = 1.5;
    volatile vector lanes = {1, 2, 3, 4};
    uint64_t state = UINT64_C(0x9e3779b97f4a7c15);
    for (int step = 0; step < 512; step++) {
        state = state * UINT64_C(6364136223846793005) + 1;
        if (state >> 63) {
            /* Keeps it a branch. */
            __asm__ volatile("");
            scalar = scalar * 0.5 + 1;
        } else {
            lanes = lanes * 0.5F + 1;
        }
    }
}

/* The page is a clean one of our own file, so the next call reads it in again. */
static void forget_code(uintptr_t page_size)
{
    uintptr_t code = (uintptr_t)compute;
    for (uintptr_t line = code; line < code + (uintptr_t)2 * LINE; line += LINE)
        flush(line);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): C has no cast from a function to its page. */
    (void)madvise((void *)(code & ~(page_size - 1)), page_size, MADV_DONTNEED);
}

static void touch(volatile unsigned char *pages, size_t page_size)
{
    for (size_t page = 0; page < PAGES; page++) {
        volatile unsigned char *byte = pages + page * page_size + page * LINE;
        *byte = 1;
        flush((uintptr_t)byte);
        *byte += 1;
        flush((uintptr_t)byte);
        *byte = 0;
    }
}

void loop_exercise(void)
{
    size_t page_size = (size_t)getpagesize();
    void *pages =
        mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int round = 0; round < ROUNDS; round++) {
        forget_code(page_size);
        compute();
        if (pages != MAP_FAILED)
            touch(pages, page_size);
    }
    if (pages != MAP_FAILED)
        (void)munmap(pages, PAGES * page_size);
    loop_spin();
}
