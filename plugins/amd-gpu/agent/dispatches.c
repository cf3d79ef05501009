/* A recorded dispatch completes a signal of the module's, where the GPU also writes its times. If
 * the program gave it a signal, a barrier packet behind it completes that one, so the program never
 * waits for the module. */
#include "dispatches.h"

#include "harvest.h"
#include "kernels.h"
#include "listener.h"
#include "meter.h"
#include "reservations.h"
#include "turns.h"

#define TYPE_MASK ((1U << HSA_PACKET_HEADER_WIDTH_TYPE) - 1)
#define RELEASE_FENCE_MASK                                                                         \
    (((1U << HSA_PACKET_HEADER_WIDTH_SCRELEASE_FENCE_SCOPE) - 1)                                   \
     << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

/* False if the filters keep it out. */
static bool describe(const struct queue *queue, const hsa_kernel_dispatch_packet_t *dispatch,
                     uint64_t index, struct dispatch_message *message)
{
    *message = (struct dispatch_message){
        .agent = queue->agent->id,
        .queue_id = queue->id,
        .grid = {dispatch->grid_size_x, dispatch->grid_size_y, dispatch->grid_size_z},
        .workgroup = {dispatch->workgroup_size_x, dispatch->workgroup_size_y,
                      dispatch->workgroup_size_z},
        .lds_size = dispatch->group_segment_size,
        .scratch_size = dispatch->private_segment_size};
    bool is_selected = reservations_recall(queue, index, &message->origin);
    if (!kernels_admit(queue->agent, dispatch->kernel_object, is_selected, message))
        return false;
    module_correlate(&message->origin);
    return true;
}

static bool is_dispatch(const union packet *packet)
{
    return (packet->dispatch.header & TYPE_MASK) == HSA_PACKET_TYPE_KERNEL_DISPATCH;
}

/* NULL if it is to go on as it is. A listener needs the times even of those that are kept out, to
 * tell them from the others in the same slot. */
static struct work *begin(struct queue *queue, const union packet *packet, uint64_t index)
{
    if (!is_dispatch(packet) || !module_is_owner())
        return NULL;
    struct dispatch_message message;
    bool is_recorded = describe(queue, &packet->dispatch, index, &message);
    struct work *work = is_recorded || queue->is_heard ? flight_take(&queue->flight) : NULL;
    if (work) {
        work->dispatch = message;
        work->is_recorded = is_recorded;
    } else if (is_recorded) {
        module_send(TAG_DISPATCH, &message, sizeof message);
    }
    return work;
}

static hsa_barrier_and_packet_t barrier_for(const hsa_kernel_dispatch_packet_t *dispatch)
{
    return (hsa_barrier_and_packet_t){.header = (uint16_t)(HSA_PACKET_TYPE_BARRIER_AND |
                                                           1U << HSA_PACKET_HEADER_BARRIER |
                                                           (dispatch->header & RELEASE_FENCE_MASK)),
                                      .completion_signal = dispatch->completion_signal};
}

/* Puts what it makes of the packet at `next`, and returns the end: PACKETS_PER_SLOT on at most. */
static union packet *rewrite(struct queue *queue, const union packet *packet, uint64_t index,
                             union packet *next)
{
    /* Every kind of packet ends with this. */
    hsa_signal_t signal = packet->dispatch.completion_signal;
    struct work *work = begin(queue, packet, index);
    const struct dispatch_message *recorded = work && work->is_recorded ? &work->dispatch : NULL;
    struct turn *turn =
        is_dispatch(packet) ? turns_begin(queue, &packet->dispatch, recorded, &next) : NULL;
    union packet *outgoing = next++;
    *outgoing = *packet;
    if (work && queue->is_heard)
        *next++ = listener_mark(queue, work, packet->dispatch.kernel_object);
    if (turn)
        next = turns_end(queue, turn, outgoing, next);
    if (!work) {
        times_release(signal);
        return next;
    }
    work->claim = times_claim(signal);
    work->turn = recorded ? turn : NULL;
    outgoing->dispatch.completion_signal = work->signal;
    if (signal.handle)
        (next++)->barrier = barrier_for(&packet->dispatch);
    if (work->is_recorded)
        module_promise();
    flight_add(&queue->flight, work);
    harvest_expect();
    return next;
}

/* The runtime holds the queue's lock, and hands over no more packets than the queue has slots. They
 * go back in one call, since it keeps the order only of one call's packets when it is out of room.
 */
static void rewrite_all(struct queue *queue, const union packet *packets, uint64_t count,
                        uint64_t first_index, packet_writer *write)
{
    union packet *next = queue->outgoing;
    for (uint64_t i = 0; i < count; i++)
        next = rewrite(queue, packets + i, first_index + i, next);
    size_t made = (size_t)(next - queue->outgoing);
    write(queue->outgoing, meter_pass(queue, made));
}

/* The runtime's thread goes on emptying a full queue after the module has been told to unload. */
void dispatches_handle(const void *packets, uint64_t count, uint64_t first_index, void *data,
                       packet_writer *write)
{
    int saved_errno = errno;
    struct queue *queue = data;
    (void)module_lock(&queue->handling);
    if (queue->handle)
        rewrite_all(queue, packets, count, first_index, write);
    else
        write(packets, count);
    module_unlock(&queue->handling);
    errno = saved_errno;
}

void dispatches_report(struct flight *flight, struct work *work)
{
    const struct queue *queue = (const struct queue *)flight;
    struct dispatch_message *message = &work->dispatch;
    hsa_amd_profiling_dispatch_time_t time = {0, 0};
    (void)runtime.amd_profiling_get_dispatch_time(queue->agent->handle, work->signal, &time);
    struct span span = {time.start, time.end};
    times_settle(work->claim, span);
    span = times_fit(span, message->origin.time);
    message->start = span.start;
    message->end = span.end;
    if (queue->is_heard)
        listener_finish(message);
    if (work->turn)
        turns_report(work->turn, message);
    else if (work->is_recorded)
        module_send_promised(TAG_DISPATCH, message, sizeof *message);
}
