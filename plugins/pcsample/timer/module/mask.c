/* Threads that block every signal, as many runtimes' workers do, still get ours, and still see it
 * as blocked. A program that blocks this one by name means it, and has its way.
 *
 * siglongjmp, setcontext and the end of a handler change the mask behind the wrappers. So the
 * pretence holds only while the real mask has a witness: a signal that nothing sends, and that is
 * blocked only along with all the others. */
#include "module.h"

#define WITNESS SIGSTKFLT

typedef int mask_function(int how, const sigset_t *set, sigset_t *old);

static bool has(const sigset_t *set, int number)
{
    return sigismember(set, number) == 1;
}

bool mask_hides(const sigset_t *real)
{
    return self.blocks && has(real, WITNESS);
}

void mask_adopt(bool inherited)
{
    sigset_t mask;
    if (originals()->pthread_sigmask(SIG_BLOCK, NULL, &mask) != 0 || !has(&mask, WITNESS))
        return;
    self.blocks = inherited || has(&mask, TIMER_SIGNAL);
    (void)sigdelset(&mask, TIMER_SIGNAL);
    (void)originals()->pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static int change_mask(mask_function *original, int how, const sigset_t *set, sigset_t *old)
{
    bool blocked = self.blocks;
    sigset_t without_ours;
    bool matters = set && (has(set, TIMER_SIGNAL) || (blocked && how == SIG_SETMASK));
    if (matters && module_is_active()) {
        self.blocks = how != SIG_UNBLOCK && has(set, TIMER_SIGNAL) && has(set, WITNESS);
        if (self.blocks) {
            without_ours = *set;
            (void)sigdelset(&without_ours, TIMER_SIGNAL);
            set = &without_ours;
        }
    }
    int failure = original(how, set, old);
    if (failure)
        self.blocks = blocked;
    else if (old && blocked && has(old, WITNESS))
        (void)sigaddset(old, TIMER_SIGNAL);
    return failure;
}

WRAPPER int sigprocmask(int how, const sigset_t *set, sigset_t *oset)
{
    return change_mask(originals()->sigprocmask, how, set, oset);
}

WRAPPER int pthread_sigmask(int how, const sigset_t *newmask, sigset_t *oldmask)
{
    return change_mask(originals()->pthread_sigmask, how, newmask, oldmask);
}

/* A signal of ours is found here only if it was pending already, so the timeout is still whole. */
static int wait_for_theirs(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    siginfo_t own;
    info = info ? info : &own;
    for (;;) {
        int number = originals()->sigtimedwait(set, info, timeout);
        if (number != TIMER_SIGNAL || !is_from_timer(info))
            return number;
        (void)thread_advance();
    }
}

WRAPPER int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    return wait_for_theirs(set, info, timeout);
}

WRAPPER int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return wait_for_theirs(set, info, NULL);
}

WRAPPER int sigwait(const sigset_t *set, int *sig)
{
    int number = (int)TEMP_FAILURE_RETRY(wait_for_theirs(set, NULL, NULL));
    if (number < 0)
        return errno;
    *sig = number;
    return 0;
}
