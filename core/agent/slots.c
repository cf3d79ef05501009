/* Claiming slots, and what rings and double buffers do alike. Raw system calls stand in for those
 * of libc that are cancellation points. */
#include "agent.h"

#include <skopa/util/clock.h>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONGEST_WAIT UINT64_C(1000000000)
#define NAP 200000

struct outlet *outlet_of(const skopa_outlet *api)
{
    /* Modules get the table as const; the outlet around it is ours to change. */
    struct outlet *outlet;
    memcpy(&outlet, &api, sizeof(void *));
    return outlet;
}

uint64_t agent_now(void)
{
    return skopa_clock_read(CLOCK_MONOTONIC);
}

static bool nap_until(uint64_t *deadline)
{
    uint64_t now = agent_now();
    if (*deadline == 0)
        *deadline = now + LONGEST_WAIT;
    if (now >= *deadline)
        return false;
    (void)syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP}, NULL);
    return true;
}

bool slot_wait(const struct outlet *outlet, const struct slot *slot, uint64_t *deadline,
               uint64_t *gave_up_at)
{
    uint64_t position = atomic_load_explicit(&slot->tail, memory_order_relaxed) + 1;
    if (!outlet->entry->blocks || *gave_up_at == position)
        return false;
    if (nap_until(deadline))
        return true;
    *gave_up_at = position;
    return false;
}

/* The lowest free one, which keeps the memory in use small. */
static struct slot *claim(const struct outlet *outlet)
{
    struct channel_control *control = outlet->control;
    for (uint32_t i = 0; i < outlet->slot_count; i++) {
        struct slot *slot = &control->slots[i];
        unsigned state = atomic_load_explicit(&slot->state, memory_order_relaxed);
        /* Pairs with skopa's store of SLOT_FREE, after it has cleared the slot. */
        if (state != SLOT_FREE ||
            !atomic_compare_exchange_strong(&slot->state, &state, SLOT_CLAIMED))
            continue;
        unsigned used = atomic_load(&control->slots_used);
        while (used <= i && !atomic_compare_exchange_weak(&control->slots_used, &used, i + 1))
            ;
        return slot;
    }
    return NULL;
}

struct slot *slot_open(struct outlet *outlet, int32_t tid)
{
    if (!image_know())
        return NULL;
    struct slot *slot;
    for (uint64_t deadline = 0; !(slot = claim(outlet));) {
        if (!outlet->entry->blocks || outlet->slots_exhausted || !nap_until(&deadline)) {
            outlet->slots_exhausted = true;
            return NULL;
        }
    }
    outlet->slots_exhausted = false;
    if (!buffer_map(outlet, slot)) {
        atomic_store(&slot->state, SLOT_FREE);
        return NULL;
    }
    const struct image *image = connection.image;
    slot->writer =
        (struct writer_identity){.pid = image->pid,
                                 .tid = tid,
                                 .image = __atomic_load_n(&image->number, __ATOMIC_RELAXED),
                                 .in_other_namespace = image->in_other_namespace};
    (void)prctl(PR_GET_NAME, slot->writer.name);
    /* Pairs with skopa's load of the state, and publishes the writer. */
    atomic_store(&slot->state, SLOT_OPEN);
    return slot;
}

void slot_close(struct outlet *outlet, struct slot *slot)
{
    if (slot->writer.tid == gettid())
        (void)prctl(PR_GET_NAME, slot->last_name);
    slot->closed_at = skopa_outlet_time(&outlet->api);
    buffer_unmap(outlet, slot);
    /* Pairs with skopa's load of the state, after which it finds every message. */
    atomic_store(&slot->state, SLOT_CLOSED);
}

void slot_count_drop(const struct outlet *outlet, struct slot *slot)
{
    atomic_fetch_add_explicit(slot ? &slot->dropped : &outlet->control->unplaced, 1,
                              memory_order_relaxed);
}

bool introduction_is_due(const struct outlet *outlet)
{
    return !atomic_exchange(&connection.image->introduced[outlet->index], true);
}

size_t introduction_write(void *body)
{
    struct process_message *message = body;
    *message = (struct process_message){connection.image->in_other_namespace ? 0 : getppid(), 0};
    long descriptor = syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return sizeof *message;
    long got =
        syscall(SYS_read, descriptor, message->arguments, INTRODUCTION_SIZE - sizeof *message);
    (void)syscall(SYS_close, descriptor);
    size_t size = got > 0 ? (size_t)got : 0;
    message->size = (uint32_t)size;
    return sizeof *message + size;
}
