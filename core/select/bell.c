/* The thread that sleeps on the futex. */
#include "select/bell.h"

#include "agent/switchboard.h"
#include "base/clock.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

static void *listen_for_rings(void *argument)
{
    struct bell *bell = argument;
    for (unsigned heard = 0; bell->listening;) {
        /* Bounded, since the program can overwrite the word and so undo bell_stop's change. */
        futex_wait(bell->rung, heard, SKOPA_SECOND - 1);
        unsigned rung = *bell->rung;
        if (rung != heard)
            (void)eventfd_write(bell->descriptor, 1);
        heard = rung;
    }
    return NULL;
}

void bell_start(struct bell *bell, atomic_uint *rung, int epoll)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    bell->rung = rung;
    bell->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell->descriptor < 0)
        return;
    bell->listening = true;
    if (epoll_ctl(epoll, EPOLL_CTL_ADD, bell->descriptor, &event) == 0 &&
        pthread_create(&bell->thread, NULL, listen_for_rings, bell) == 0) {
        (void)pthread_setname_np(bell->thread, "bell");
        return;
    }
    bell->listening = false;
    (void)close(bell->descriptor);
}

void bell_stop(struct bell *bell)
{
    if (!atomic_exchange(&bell->listening, false))
        return;
    ++*bell->rung;
    futex_wake_all(bell->rung);
    (void)pthread_join(bell->thread, NULL);
    (void)close(bell->descriptor);
}
