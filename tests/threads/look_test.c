/* Looks at threads of this process. */
#include "harness.h"
#include "threads/look.h"

#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* As in glibc 2.43: where the state lies, from the list of robust mutexes on, and its value. */
#define STATE_AT 840
#define JOINABLE 2

struct sleeper {
    _Atomic uint32_t *word;
    _Atomic pid_t tid;
};

static void *sleep_on(void *context)
{
    struct sleeper *sleeper = context;
    sleeper->tid = gettid();
    while (*sleeper->word == JOINABLE)
        (void)syscall(SYS_futex, sleeper->word, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, JOINABLE,
                      NULL, NULL, FUTEX_BITSET_MATCH_ANY);
    return NULL;
}

static const char *reason_of_wait_on(_Atomic uint32_t *word)
{
    struct sleeper sleeper = {word, 0};
    pthread_t thread;
    *word = JOINABLE;
    REQUIRE(pthread_create(&thread, NULL, sleep_on, &sleeper) == 0);
    struct call call = {0};
    while (call.number != SYS_futex || call.arguments[0] != (uintptr_t)word) {
        struct look *look = NULL;
        (void)usleep(1000);
        if (!sleeper.tid ||
            look_take(&(struct looker){0}, getpid(), sleeper.tid, &look) != LOOK_TAKEN)
            continue;
        REQUIRE(look);
        if (look->denial)
            test_skip("this machine does not show a thread's system call");
        call = look->call;
        free(look);
    }
    *word = 0;
    (void)syscall(SYS_futex, word, FUTEX_WAKE, 1);
    REQUIRE(pthread_join(thread, NULL) == 0);
    return call_classify(&call).reason;
}

TEST(a_wait_on_the_state_in_a_threads_descriptor_is_a_join)
{
    static union {
        struct robust_list_head list;
        _Atomic uint32_t words[1024];
    } descriptor;
    descriptor.list.list.next = &descriptor.list.list;
    REQUIRE(syscall(SYS_set_robust_list, &descriptor.list, sizeof descriptor.list) == 0);
    CHECK_TEXT(reason_of_wait_on(&descriptor.words[STATE_AT / sizeof(uint32_t)]), "child");
    CHECK_TEXT(reason_of_wait_on(&descriptor.words[1000]), "lock");
}
