/* Time is counted in turns, whose length follows the program. */
#include "common/counting/seats.h"

#include <skopa/util/clock.h>

/* In turns for each group, of which the threads have every other. */
#define IDLE_TURNS 4
#define TENURE_TURNS 16
/* A seat is given just after a turn of the CPUs, so if it counted at once, a short-lived thread
 * would count in that turn double and in the next again. */
#define PROBATION (100 * SKOPA_MILLISECOND)

static struct lane *find(struct lanes *lanes, int32_t tid)
{
    for (size_t i = lanes->cpu_count; i < lanes->rings.count; i++) {
        if (lanes->items[i].tid == tid && !lanes->items[i].has_ended)
            return &lanes->items[i];
    }
    return NULL;
}

/* The latest to ask are served, since they are the likeliest still to be running. */
static void ask(struct seats *seats, int32_t pid, int32_t tid)
{
    for (size_t i = 0; i < seats->waiting_count && i < SEATS_AT_ONCE; i++) {
        if (seats->waiting[i].tid == tid)
            return;
    }
    size_t place = seats->waiting_count++ % SEATS_AT_ONCE;
    seats->waiting[place].pid = pid;
    seats->waiting[place].tid = tid;
}

uint64_t seats_note_sample(struct seats *seats, struct lanes *lanes, const struct lane *lane,
                           const skopa_snapshot *snapshot)
{
    const struct lane *seat = lane->tid ? lane : find(lanes, snapshot->tid);
    bool counts = seat && snapshot->time >= seat->first_time + PROBATION;
    if (lane == seat)
        return counts;
    seats->samples++;
    seats->seated_samples += seat != NULL;
    if (!seat)
        ask(seats, snapshot->pid, snapshot->tid);
    return counts ? 1 : 2;
}

void seats_note_end(struct lanes *lanes, int32_t tid)
{
    struct lane *lane = find(lanes, tid);
    if (lane)
        lane->has_ended = true;
}

static uint64_t last_turn(const struct lanes *lanes, const struct lane *lane)
{
    uint64_t idle = lane->busy_turn + IDLE_TURNS * lanes->group_count;
    uint64_t served = lane->first_turn + TENURE_TURNS * lanes->group_count;
    return idle < served ? idle : served;
}

static bool evict(struct lanes *lanes, uint64_t turn)
{
    size_t first = lanes->cpu_count;
    for (size_t i = first; i < lanes->rings.count; i++) {
        if (last_turn(lanes, &lanes->items[i]) < last_turn(lanes, &lanes->items[first]))
            first = i;
    }
    if (last_turn(lanes, &lanes->items[first]) >= turn)
        return false;
    lanes_remove_thread(lanes, first);
    return true;
}

static void give(struct seats *seats, struct lanes *lanes, size_t place, uint64_t turn,
                 const skopa_host *host)
{
    size_t index = lanes->rings.count;
    if (lanes_add_thread(lanes, seats->waiting[place].pid, seats->waiting[place].tid)) {
        skopa_error ignored; /* the ring is read often enough without */
        lanes->items[index].first_turn = lanes->items[index].busy_turn = turn;
        lanes->items[index].first_time = host->now(host);
        (void)host->watch(host, lanes->rings.items[index].descriptor, &ignored);
    } else if (errno != ESRCH) {
        seats->refusal = errno;
        /* Locked memory or descriptors have run out, so the seats that there are must go round. */
        if ((errno == EPERM || errno == EMFILE) && index > lanes->cpu_count)
            lanes->thread_room = index - lanes->cpu_count;
    }
}

void seats_renew(struct seats *seats, struct lanes *lanes, uint64_t turn, const skopa_host *host)
{
    for (size_t i = lanes->rings.count; i-- > lanes->cpu_count;) {
        if (lanes->items[i].has_ended)
            lanes_remove_thread(lanes, i);
    }
    for (size_t i = 0; i < seats->waiting_count && i < SEATS_AT_ONCE; i++) {
        if (lanes->rings.count - lanes->cpu_count < lanes->thread_room || evict(lanes, turn))
            give(seats, lanes, i, turn, host);
    }
    seats->waiting_count = 0;
}
