/* A recorded dispatch completes a signal of the module's, where the GPU also writes its times. If
 * the program gave it a signal, a barrier packet behind it completes that one, so the program never
 * waits for the module. */
#include "dispatches.h"

#include "harvest.h"
#include "kernels.h"
#include "meter.h"
#include "reservations.h"

#define TYPE_MASK ((1U << HSA_PACKET_HEADER_WIDTH_TYPE) - 1)
#define RELEASE_FENCE_MASK                                                                         \
    (((1U << HSA_PACKET_HEADER_WIDTH_SCRELEASE_FENCE_SCOPE) - 1)                                   \
     << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

/* Every kind of packet ends with its completion signal. */
typedef hsa_kernel_dispatch_packet_t packet;

struct rewritten {
    packet dispatch;
    hsa_barrier_and_packet_t barrier;
};

/* False if the filters keep it out. */
static bool describe(const struct queue *queue, const packet *dispatch, uint64_t index,
                     struct dispatch_message *message)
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

/* False if it is to go on as it is. */
static bool record(struct queue *queue, const packet *dispatch, uint64_t index,
                   packet_writer *write)
{
    struct dispatch_message message;
    if (!describe(queue, dispatch, index, &message))
        return false;
    struct work *work = flight_take(&queue->flight);
    if (!work) {
        module_send(TAG_DISPATCH, &message, sizeof message);
        return false;
    }
    hsa_signal_t signal = dispatch->completion_signal;
    work->dispatch = message;
    work->claim = times_claim(signal);
    struct rewritten packets = {
        *dispatch,
        {.header = (uint16_t)(HSA_PACKET_TYPE_BARRIER_AND | 1U << HSA_PACKET_HEADER_BARRIER |
                              (dispatch->header & RELEASE_FENCE_MASK)),
         .completion_signal = signal}};
    packets.dispatch.completion_signal = work->signal;
    flight_add(&queue->flight, work);
    /* In one call: the runtime can set aside only one call's packets. */
    write(&packets, signal.handle ? 2 : 1);
    harvest_expect();
    return true;
}

void dispatches_handle(const void *packets, uint64_t count, uint64_t first_index, void *data,
                       packet_writer *write)
{
    int saved_errno = errno;
    for (uint64_t i = 0; i < count; i++) {
        const packet *next = (const packet *)packets + i;
        bool is_dispatch = (next->header & TYPE_MASK) == HSA_PACKET_TYPE_KERNEL_DISPATCH;
        if (!is_dispatch || !module_is_owner() || !record(data, next, first_index + i, write)) {
            times_release(next->completion_signal);
            write(next, 1);
        }
    }
    meter_note_packet();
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
    module_send_promised(TAG_DISPATCH, message, sizeof *message);
}
