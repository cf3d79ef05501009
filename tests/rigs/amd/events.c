/* Events, on which the runtime sleeps until a GPU interrupts.
 *
 * As in the driver, setting an event wakes all who wait for it, and an event that resets itself
 * stays set only if nobody was waiting. Its age counts how often it was set: from ROCm 5.7, a
 * waiter gives the age that it last saw, and so misses nothing. */
#include "driver.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct event {
    bool is_used;
    bool is_set;
    bool resets_itself;
    bool is_signal;
    unsigned waiters;
    uint64_t age;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct event events[KFD_SIGNAL_EVENT_LIMIT];

static bool exists(uint32_t id)
{
    return id < KFD_SIGNAL_EVENT_LIMIT && events[id].is_used;
}

int event_create(struct kfd_ioctl_create_event_args *request)
{
    pthread_mutex_lock(&lock);
    uint32_t id = 1;
    while (id < KFD_SIGNAL_EVENT_LIMIT && (events[id].is_used || events[id].waiters))
        id++;
    if (id < KFD_SIGNAL_EVENT_LIMIT)
        events[id] = (struct event){.is_used = true,
                                    .resets_itself = request->auto_reset,
                                    .is_signal = request->event_type == KFD_IOC_EVENT_SIGNAL,
                                    .age = 1};
    pthread_mutex_unlock(&lock);
    if (id == KFD_SIGNAL_EVENT_LIMIT)
        return ENOSPC;
    request->event_id = request->event_slot_index = request->event_trigger_data = id;
    request->event_page_offset = EVENT_PAGE_OFFSET;
    return 0;
}

enum change { SET, RESET, DESTROY };

static int change_event(uint32_t id, enum change change)
{
    pthread_mutex_lock(&lock);
    bool is_known = exists(id);
    bool wakes = false;
    if (is_known) {
        struct event *event = &events[id];
        event->is_used = change != DESTROY;
        event->is_set = change == SET && !(event->resets_itself && event->waiters);
        event->age += change != RESET;
        wakes = change != RESET && event->waiters;
    }
    pthread_mutex_unlock(&lock);
    if (wakes)
        pthread_cond_broadcast(&changed);
    return is_known ? 0 : EINVAL;
}

int event_destroy(uint32_t id)
{
    return change_event(id, DESTROY);
}

int event_set(uint32_t id)
{
    return change_event(id, SET);
}

int event_reset(uint32_t id)
{
    return change_event(id, RESET);
}

/* One event of a wait. */
struct watch {
    struct event *event;
    uint64_t age; /* when the wait began */
    bool was_set;
    bool is_told_age;
};

/* The age is the first member of the union in kfd_event_data, which Debian 12's header predates. */
static struct watch begin_watch(const struct kfd_event_data *data)
{
    struct event *event = &events[data->event_id];
    uint64_t last_age = 0;
    if (event->is_signal)
        memcpy(&last_age, data, sizeof last_age);
    struct watch watch = {.event = event,
                          .age = event->age,
                          .was_set = event->is_set || (last_age && last_age != event->age),
                          .is_told_age = last_age != 0};
    event->is_set &= !event->resets_itself;
    event->waiters++;
    return watch;
}

static bool has_fired(const struct watch *watch)
{
    return watch->was_set || watch->age != watch->event->age;
}

static void end_watch(const struct watch *watch, struct kfd_event_data *data, bool is_complete)
{
    watch->event->waiters--;
    if (is_complete && watch->is_told_age && has_fired(watch))
        memcpy(data, &watch->event->age, sizeof watch->event->age);
}

static bool is_satisfied(const struct kfd_ioctl_wait_events_args *request,
                         const struct watch *watches)
{
    uint32_t fired = 0;
    for (uint32_t i = 0; i < request->num_events; i++)
        fired += has_fired(&watches[i]);
    return request->wait_for_all ? fired == request->num_events : fired > 0;
}

static bool await(const struct kfd_ioctl_wait_events_args *request, const struct watch *watches)
{
    uint64_t end = clock_read(CLOCK_MONOTONIC) + request->timeout * (SECOND / 1000);
    struct timespec deadline = {.tv_sec = (time_t)(end / SECOND), .tv_nsec = (long)(end % SECOND)};
    for (bool is_late = false; !is_satisfied(request, watches);) {
        if (is_late)
            return false;
        is_late = pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline) != 0;
    }
    return true;
}

int event_wait(struct kfd_ioctl_wait_events_args *request)
{
    struct kfd_event_data *data = pointer(request->events_ptr);
    struct watch *watches = calloc(request->num_events + 1, sizeof *watches);
    if (!watches)
        return ENOMEM;
    pthread_mutex_lock(&lock);
    uint32_t count = 0;
    for (; count < request->num_events && exists(data[count].event_id); count++)
        watches[count] = begin_watch(&data[count]);
    bool is_valid = count == request->num_events;
    bool is_complete = is_valid && await(request, watches);
    for (uint32_t i = 0; i < count; i++)
        end_watch(&watches[i], &data[i], is_complete);
    pthread_mutex_unlock(&lock);
    free(watches);
    request->wait_result = is_complete ? KFD_IOC_WAIT_RESULT_COMPLETE
                           : is_valid  ? KFD_IOC_WAIT_RESULT_TIMEOUT
                                       : KFD_IOC_WAIT_RESULT_FAIL;
    return is_valid ? 0 : EINVAL;
}
