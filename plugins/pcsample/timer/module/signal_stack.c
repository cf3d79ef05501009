/* The stack that the handler runs on, so that a sample takes nothing of the thread's own: the
 * kernel's signal frame alone can be 11 KiB. A program's own alternate stack serves if it has room.
 * Ours stays hidden, since runtimes that find one in place adopt it, and some unmap it. */
#include "module.h"

#include <sys/auxv.h>
#include <sys/mman.h>

/* The program's own SA_ONSTACK handlers may run on it too. */
#define STACK_SIZE ((size_t)128 << 10)
#define GUARD_SIZE ((size_t)64 << 10) /* the largest page */
#define HANDLER_SIZE 3072
#define USUAL_FRAME_SIZE 5120 /* where the kernel does not say */

void *signal_stack_create(void)
{
    char *memory = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    (void)mprotect(memory, GUARD_SIZE, PROT_NONE);
    return memory + GUARD_SIZE;
}

void signal_stack_destroy(void *stack)
{
    (void)munmap((char *)stack - GUARD_SIZE, GUARD_SIZE + STACK_SIZE);
}

static size_t least_size(void)
{
    int saved_errno = errno;
    size_t frame_size = getauxval(AT_MINSIGSTKSZ);
    errno = saved_errno;
    return (frame_size ? frame_size : USUAL_FRAME_SIZE) + HANDLER_SIZE;
}

/* Puts ours in the place of one that is disabled or too small. */
static void stand_in(void)
{
    stack_t theirs;
    if (originals()->sigaltstack(NULL, &theirs) != 0 ||
        (!(theirs.ss_flags & SS_DISABLE) && theirs.ss_size >= least_size()))
        return;
    self.shown_stack = theirs;
    (void)originals()->sigaltstack(&(stack_t){.ss_sp = self.signal_stack, .ss_size = STACK_SIZE},
                                   NULL);
}

void signal_stack_adopt(void *stack)
{
    self.signal_stack = stack;
    if (stack)
        stand_in();
}

void signal_stack_end(void)
{
    stack_t current;
    if (!self.signal_stack || originals()->sigaltstack(NULL, &current) != 0 ||
        (current.ss_sp == self.signal_stack &&
         originals()->sigaltstack(&self.shown_stack, NULL) != 0))
        return;
    signal_stack_destroy(self.signal_stack);
    self.signal_stack = NULL;
}

WRAPPER int sigaltstack(const stack_t *ss, stack_t *oss)
{
    if (!self.signal_stack)
        return originals()->sigaltstack(ss, oss);
    /* No signal may find a stack that is too small, between the program's change and ours. */
    sigset_t ours;
    sigset_t mask;
    (void)sigemptyset(&ours);
    (void)sigaddset(&ours, TIMER_SIGNAL);
    (void)originals()->pthread_sigmask(SIG_BLOCK, &ours, &mask);
    int result = originals()->sigaltstack(ss, oss);
    if (result == 0 && oss && oss->ss_sp == self.signal_stack) {
        int in_use = self.shown_stack.ss_flags & SS_DISABLE ? 0 : oss->ss_flags & SS_ONSTACK;
        *oss = self.shown_stack;
        oss->ss_flags |= in_use;
    }
    if (result == 0 && ss && module_is_active())
        stand_in();
    (void)originals()->pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return result;
}
