/* acrobat [ROUNDS]: does all that makes a stack hard to unwind, for ever unless told how often. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef ALIGNMENT
#define ALIGNMENT 256
#endif

#define APART __attribute__((noinline))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

/* Calls `function` from a loop, with no unwind entry and with junk in the frame pointer. */
void handwritten(void (*function)(void));
#if defined(__x86_64__)
__asm__(".pushsection .text\n"
        "handwritten: push %rbx; push %rbp; sub $40, %rsp; mov %rdi, %rbx; mov $2, %ebp\n"
        "1: call *%rbx; push %rax; pop %rax; dec %ebp; jz 2f; jmp 1b\n"
        "2: add $40, %rsp; pop %rbp; pop %rbx; ret\n"
        "handwritten_end: nop\n.popsection");
#else
__asm__(".pushsection .text\n.p2align 2\n"
        "handwritten: sub sp, sp, 64; stp x19, x29, [sp, 32]; str x30, [sp, 56]\n"
        "mov x19, x0; mov x29, 2\n"
        "1: blr x19; sub x29, x29, 1; cbz x29, 2f; b 1b\n"
        "2: ldr x30, [sp, 56]; ldp x19, x29, [sp, 32]; add sp, sp, 64; ret\n"
        "handwritten_end: nop\n.popsection");
#endif

static volatile size_t amount = 24;

/* This is in the vDSO as clock_gettime is, but that starts again whenever the clock ticks, and so
 * may never end when single-stepped. */
APART static void read_clock(void)
{
    struct timespec time;
    (void)clock_getres(CLOCK_MONOTONIC, &time);
    KEEP(&time);
}

static void on_signal(int number)
{
    read_clock();
    KEEP(number);
}

static int compare(const void *left, const void *right)
{
    return *(const char *)left - *(const char *)right;
}

APART static void sort_on_the_stack(void)
{
    char *bytes = alloca(amount);
    for (size_t i = 0; i < amount; i++)
        bytes[i] = (char)(i * 37);
    qsort(bytes, amount, 1, compare);
    (void)raise(SIGUSR1);
    KEEP(bytes);
}

APART static void realign(void)
{
    _Alignas(ALIGNMENT) char aligned[256];
    char *more = alloca(amount);
    memset(more, 1, amount);
    KEEP(aligned);
    sort_on_the_stack();
    KEEP(more);
}

APART static void recurse(int depth)
{
    char frame[200];
    KEEP(frame);
    if (depth > 0)
        recurse(depth - 1);
    else
        realign();
    KEEP(frame);
}

static void *work(void *rounds)
{
    for (long i = 0; i != *(long *)rounds; i++) {
        recurse(5);
        handwritten(read_clock);
    }
    return NULL;
}

int main(int count, char **arguments)
{
    long rounds = count > 1 ? strtol(arguments[1], NULL, 10) : -1;
    pthread_t thread;
    if (sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL) != 0 ||
        pthread_create(&thread, NULL, work, &rounds) != 0)
        return 1;
    work(&rounds);
    return pthread_join(thread, NULL);
}
