/* The handler, and the program's own action for the same signal. The program sets and reads that
 * action as usual, and it gets every signal that does not come from our timers. */
#include "module.h"

#include <sys/syscall.h>
#include <unistd.h>

static struct sigaction wanted;

static bool is_handler(sighandler_t handler)
{
    return handler != SIG_DFL && handler != SIG_IGN;
}

/* The kernel's masks are the first word of libc's. */
static uint64_t word_of(const sigset_t *set)
{
    return set->__val[0];
}

/* Does what the kernel would have done had the signal really been blocked: it waits, or goes to
 * another thread. This thread is not sampled until the program next sets its mask. */
static void put_back(siginfo_t *info, ucontext_t *context)
{
    self.blocks = false;
    (void)sigaddset(&context->uc_sigmask, TIMER_SIGNAL);
    long pid = getpid();
    if (info->si_code == SI_TKILL)
        (void)syscall(SYS_rt_tgsigqueueinfo, pid, syscall(SYS_gettid), (long)TIMER_SIGNAL, info);
    else if (syscall(SYS_rt_sigqueueinfo, pid, (long)TIMER_SIGNAL, info) != 0)
        (void)syscall(SYS_kill, pid, (long)TIMER_SIGNAL);
}

static void forward(siginfo_t *info, ucontext_t *context)
{
    struct sigaction action = wanted;
    if (!is_handler(action.sa_handler))
        return;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        wanted.sa_handler = SIG_DFL;
    if (!(action.sa_flags & SA_NODEFER))
        (void)sigaddset(&action.sa_mask, TIMER_SIGNAL);
    uint64_t mask = word_of(&context->uc_sigmask) | word_of(&action.sa_mask);
    (void)syscall(SYS_rt_sigprocmask, (long)SIG_SETMASK, &mask, NULL, sizeof mask);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(TIMER_SIGNAL, info, context);
    else
        action.sa_handler(TIMER_SIGNAL);
}

static void handle(int number, siginfo_t *info, void *context)
{
    (void)number;
    int saved_errno = errno;
    if (is_from_timer(info)) {
        sample_take(context);
    } else if (mask_hides(&((ucontext_t *)context)->uc_sigmask)) {
        put_back(info, context);
    } else {
        forward(info, context);
        return;
    }
    errno = saved_errno;
}

/* Whether a system call restarts is the program's choice: our own signals interrupt none. */
static int install(const struct sigaction *theirs)
{
    bool restarts = !is_handler(theirs->sa_handler) || (theirs->sa_flags & SA_RESTART);
    struct sigaction ours = {.sa_sigaction = handle,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | (restarts ? SA_RESTART : 0)};
    /* Unlike sigfillset, this holds back a cancellation too. */
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    return originals()->sigaction(TIMER_SIGNAL, &ours, NULL);
}

bool action_take_over(void)
{
    return originals()->sigaction(TIMER_SIGNAL, NULL, &wanted) == 0 && install(&wanted) == 0;
}

static int change_action(const struct sigaction *action, struct sigaction *old)
{
    struct sigaction before;
    bool is_virtual = action && module_is_active();
    if (originals()->sigaction(TIMER_SIGNAL, is_virtual ? NULL : action, &before) != 0)
        return -1;
    if (before.sa_sigaction == handle)
        before = wanted;
    if (is_virtual) {
        wanted = *action;
        (void)install(action);
    }
    if (old)
        *old = before;
    return 0;
}

WRAPPER int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
    return sig == TIMER_SIGNAL ? change_action(act, oact) : originals()->sigaction(sig, act, oact);
}

static sighandler_t change_handler(sighandler_t handler, unsigned flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)flags};
    struct sigaction old;
    return change_action(&action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

WRAPPER sighandler_t signal(int sig, sighandler_t handler)
{
    return sig == TIMER_SIGNAL && handler != SIG_ERR ? change_handler(handler, SA_RESTART)
                                                     : originals()->signal(sig, handler);
}

/* What `signal` is in a program compiled as strict ISO C. */
WRAPPER sighandler_t __sysv_signal(int sig, sighandler_t handler)
{
    return sig == TIMER_SIGNAL && handler != SIG_ERR
               ? change_handler(handler, SA_RESETHAND | SA_NODEFER)
               : originals()->sysv_signal(sig, handler);
}
