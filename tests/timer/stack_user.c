/* stack_user SCENARIO: spends 0.3 s in `work`, on an unusual stack. */
#include "expect.h"

#include <alloca.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define OWN_STACK_SIZE ((size_t)32 << 10)

DISTINCT static void work(void)
{
    SPEND(0.3);
}

DISTINCT static void descend(int depth)
{
    char frame[1024];
    if (depth > 0)
        descend(depth - 1);
    else
        work();
    __asm__ volatile("" : : "r"(frame) : "memory");
}

static void go_deep(void)
{
    descend(200);
}

/* Leaves less than the kernel's signal frame. */
static void *fill_stack(void *unused)
{
    pthread_attr_t attributes;
    void *bottom;
    size_t size;
    EXPECT(pthread_getattr_np(pthread_self(), &attributes) == 0);
    EXPECT(pthread_attr_getstack(&attributes, &bottom, &size) == 0 && thread_seconds() >= 0);
    char *rest = alloca((size_t)((char *)__builtin_frame_address(0) - (char *)bottom) - 768);
    work();
    __asm__ volatile("" : : "r"(rest) : "memory");
    return unused;
}

static void use_smallest_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    EXPECT(pthread_attr_init(&attributes) == 0);
    EXPECT(pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN) == 0);
    EXPECT(pthread_create(&thread, &attributes, fill_stack, NULL) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
}

/* With nothing readable above it. */
static stack_t make_stack(void)
{
    char *memory = mmap(NULL, 4 * OWN_STACK_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(memory != MAP_FAILED && mprotect(memory, OWN_STACK_SIZE, PROT_READ | PROT_WRITE) == 0);
    return (stack_t){.ss_sp = memory, .ss_size = OWN_STACK_SIZE};
}

static void run_on(stack_t stack)
{
    ucontext_t caller;
    ucontext_t coroutine;
    EXPECT(getcontext(&coroutine) == 0);
    coroutine.uc_stack = stack;
    coroutine.uc_link = &caller;
    makecontext(&coroutine, work, 0);
    EXPECT(swapcontext(&caller, &coroutine) == 0);
}

static void use_coroutine(void)
{
    run_on(make_stack());
}

/* A guard page then lies between the stack pointer and the top of the thread's stack. */
static void carve_coroutine(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = alloca(OWN_STACK_SIZE + 2 * page);
    char *guard = memory + OWN_STACK_SIZE + page - (size_t)(memory + OWN_STACK_SIZE) % page;
    EXPECT(mprotect(guard, page, PROT_NONE) == 0);
    run_on((stack_t){.ss_sp = guard - OWN_STACK_SIZE, .ss_size = OWN_STACK_SIZE});
    EXPECT(mprotect(guard, page, PROT_READ | PROT_WRITE) == 0);
}

static void work_in_handler(int number)
{
    work();
    __asm__ volatile("" : : "r"(number));
}

static void use_alternate_stack(void)
{
    stack_t stack = make_stack();
    struct sigaction action = {.sa_handler = work_in_handler, .sa_flags = SA_ONSTACK};
    EXPECT(sigaltstack(&stack, NULL) == 0 && sigaction(SIGUSR1, &action, NULL) == 0);
    EXPECT(raise(SIGUSR1) == 0);
}

int main(int count, char **arguments)
{
    (void)count;
    static const struct scenario scenarios[] = {{"deep", go_deep},
                                                {"smallest", use_smallest_stack},
                                                {"coroutine", use_coroutine},
                                                {"carved", carve_coroutine},
                                                {"alternate", use_alternate_stack},
                                                {NULL, NULL}};
    return run_scenario(scenarios, arguments[1]);
}
