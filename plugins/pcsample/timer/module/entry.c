/* Starting the module, and following the program into its threads and forks. */
#include "module.h"

#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

/* Above a thread's first frame lie libc's, and then the thread's descriptor, which is larger. */
#define OUTER_FRAMES_SIZE 1024

/* What pthread_atfork calls, in the Linux Standard Base. It is weak because only glibc has it. */
extern int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                             void *library) __attribute__((weak));

/* Lies in the new thread's signal stack, so that the thread needs no heap. */
struct start {
    void *(*routine)(void *);
    thrd_start_t c11_routine;
    void *argument;
    size_t stack_size;
    bool blocks;
};

struct module module;
_Thread_local struct thread self IN_STATIC_BLOCK;

static void find(void *function, const char *name)
{
    void *address = dlsym(RTLD_NEXT, name);
    if (!address)
        (void)dlerror();
    memcpy(function, &address, sizeof address);
}

/* Threads that race here store the same values. */
const struct originals *originals(void)
{
    static struct originals next;
    static atomic_bool found;
    if (found)
        return &next;
    find(&next.pthread_create, "pthread_create");
    find(&next.thrd_create, "thrd_create");
    find(&next.dlclose, "dlclose");
    find(&next.sigaction, "sigaction");
    find(&next.signal, "signal");
    find(&next.sysv_signal, "__sysv_signal");
    find(&next.sigaltstack, "sigaltstack");
    find(&next.sigprocmask, "sigprocmask");
    find(&next.pthread_sigmask, "pthread_sigmask");
    find(&next.sigtimedwait, "sigtimedwait");
    found = true;
    return &next;
}

bool module_is_active(void)
{
    return module.outlet && module.pid == getpid();
}

static void begin_process(void)
{
    module.pid = getpid();
    module.image_start = skopa_outlet_time(module.outlet);
    thread_begin();
}

static void after_fork(void)
{
    int saved_errno = errno;
    mappings_after_fork();
    begin_process();
    errno = saved_errno;
}

static void start_module(void)
{
    (void)originals();
    const skopa_agent *agent = __register_atfork ? skopa_agent_connect() : NULL;
    const skopa_outlet *outlet = agent && threads_prepare() ? agent->outlet(TIMER_CHANNEL) : NULL;
    if (!outlet || outlet->setup_size != sizeof module.setup || !action_take_over())
        return;
    module.setup = *(const struct timer_setup *)outlet->setup;
    module.outlet = outlet;
    (void)__register_atfork(NULL, NULL, after_fork, NULL);
    mappings_prepare();
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0) {
        /* The kernel puts those bytes just above the first frame and the argument vectors. */
        self.stack_top = getauxval(AT_RANDOM);
        self.stack_size = limit.rlim_cur;
    }
    signal_stack_adopt(signal_stack_create());
    mask_adopt(true);
    begin_process();
}

/* Other libraries' constructors run first, and may start threads. */
__attribute__((constructor)) static void ensure_started(void)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    (void)pthread_once(&started, start_module);
    errno = saved_errno;
}

/* NULL if the thread is to run without us. */
static struct start *prepare_start(const pthread_attr_t *attributes, void *argument)
{
    ensure_started();
    int saved_errno = errno;
    struct start *start = module_is_active() ? signal_stack_create() : NULL;
    errno = saved_errno;
    if (!start)
        return NULL;
    *start = (struct start){.argument = argument, .blocks = self.blocks};
    pthread_attr_t usual;
    if (attributes || pthread_attr_init(&usual) == 0)
        (void)pthread_attr_getstacksize(attributes ? attributes : &usual, &start->stack_size);
    return start;
}

__attribute__((noinline)) static void enter_thread(struct start *start)
{
    int saved_errno = errno;
    self.stack_top = (uintptr_t)__builtin_frame_address(0) + OUTER_FRAMES_SIZE;
    self.stack_size = start->stack_size;
    mask_adopt(start->blocks);
    signal_stack_adopt(start);
    thread_begin();
    errno = saved_errno;
}

/* Both end in a tail call, and so leave no frame of ours in the thread's stacks. */
static void *run_thread(void *start)
{
    void *(*routine)(void *) = ((struct start *)start)->routine;
    void *argument = ((struct start *)start)->argument;
    enter_thread(start);
    return routine(argument);
}

static int run_c11_thread(void *start)
{
    thrd_start_t routine = ((struct start *)start)->c11_routine;
    void *argument = ((struct start *)start)->argument;
    enter_thread(start);
    return routine(argument);
}

WRAPPER int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
                           void *(*start_routine)(void *), void *arg)
{
    struct start *start = prepare_start(attr, arg);
    if (!start)
        return originals()->pthread_create(thread, attr, start_routine, arg);
    start->routine = start_routine;
    int failure = originals()->pthread_create(thread, attr, run_thread, start);
    if (failure)
        signal_stack_destroy(start);
    return failure;
}

WRAPPER int thrd_create(thrd_t *thr, thrd_start_t func, void *arg)
{
    if (!originals()->thrd_create)
        return thrd_error;
    struct start *start = prepare_start(NULL, arg);
    if (!start)
        return originals()->thrd_create(thr, func, arg);
    start->c11_routine = func;
    int result = originals()->thrd_create(thr, run_c11_thread, start);
    if (result != thrd_success)
        signal_stack_destroy(start);
    return result;
}
