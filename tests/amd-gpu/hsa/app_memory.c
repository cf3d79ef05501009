/* The scenes of hsa_app that copy and allocate. */
#include "app_host.h"

#include <skopa/mark.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MIB = 1 << 20, BUFFER_SIZE = MIB };

struct buffer {
    const struct device *owner;
    char *bytes;
};

static struct buffer make_buffer(const struct device *owner)
{
    return (struct buffer){owner, host_allocate(owner, BUFFER_SIZE)};
}

/* Gives the signal of its completion. */
static hsa_signal_t copy_after(hsa_signal_t before, struct buffer target, struct buffer source,
                               size_t size)
{
    hsa_signal_t done = host_signal(1);
    CALL(hsa_amd_memory_async_copy(target.bytes, target.owner->agent, source.bytes,
                                   source.owner->agent, size, 1, &before, done));
    return done;
}

/* The bytes go round every kind of memory, in copies that are 1,000 bytes shorter each time. All
 * are queued behind a kernel, which the host holds back, and another kernel waits for the last. */
static void copy_in_a_chain(struct buffer first)
{
    const struct device *owners[] = {host_gpus[0], host_gpus[0], host_gpus[1],
                                     host_gpus[0], &host_cpu,    &host_cpu};
    struct queue queue = queue_create(host_gpus[0]);
    hsa_signal_t gate = host_signal(1);
    hsa_signal_t done = host_signal(1);
    queue_barrier(&queue, HSA_PACKET_TYPE_BARRIER_AND, gate, NO_SIGNAL, NO_SIGNAL);
    queue_launch(&queue, (struct launch){.signal = done});
    struct buffer source = first;
    size_t size = 907000;
    for (size_t i = 0; i < sizeof owners / sizeof(struct device *); i++) {
        struct buffer target = make_buffer(owners[i]);
        done = copy_after(done, target, source, size -= 1000);
        source = target;
    }
    queue_barrier(&queue, HSA_PACKET_TYPE_BARRIER_AND, done, NO_SIGNAL, NO_SIGNAL);
    queue_launch(&queue, (struct launch){0});
    usleep(10000);
    EXPECT(hsa_signal_load_scacquire(done) == 1);
    hsa_signal_store_screlease(gate, 0);
    queue_finish(&queue);
    EXPECT(hsa_signal_load_scacquire(done) == 0);
    EXPECT(memcmp(source.bytes, first.bytes, size) == 0);
    queue_destroy(&queue);
}

/* 300 rows of 2,000 bytes go to a GPU, and come back packed into pinned memory. */
static void copy_a_rectangle(struct buffer first)
{
    enum { WIDTH = 2000, HEIGHT = 300, PITCH = 3072, LEFT = 16, TOP = 2, SIZE = WIDTH * HEIGHT };

    struct buffer packed = make_buffer(host_gpus[1]);
    hsa_agent_t gpu = packed.owner->agent;
    hsa_signal_t done = host_signal(1);
    CALL(hsa_amd_memory_async_copy_rect(
        &(hsa_pitched_ptr_t){packed.bytes, WIDTH, SIZE}, &(hsa_dim3_t){0},
        &(hsa_pitched_ptr_t){first.bytes, PITCH, BUFFER_SIZE}, &(hsa_dim3_t){LEFT, TOP, 0},
        &(hsa_dim3_t){WIDTH, HEIGHT, 1}, gpu, hsaHostToDevice, 0, NULL, done));

    char *own = calloc(1, BUFFER_SIZE);
    void *pinned;
    EXPECT(own);
    CALL(hsa_amd_memory_lock(own, BUFFER_SIZE, &gpu, 1, &pinned));
    host_wait(copy_after(done, (struct buffer){&host_cpu, pinned}, packed, SIZE + 1000));
    for (size_t row = 0; row < HEIGHT; row++)
        EXPECT(memcmp(own + row * WIDTH, first.bytes + (TOP + row) * PITCH + LEFT, WIDTH) == 0);
    CALL(hsa_amd_memory_unlock(own));
    free(own);
}

static void copy_and_block(struct buffer first)
{
    static char own[500000];
    struct buffer on_gpu = make_buffer(host_gpus[1]);
    CALL(hsa_memory_copy(on_gpu.bytes, first.bytes, sizeof own + 1000));
    CALL(hsa_memory_copy(own, on_gpu.bytes, sizeof own));
    EXPECT(memcmp(own, first.bytes, sizeof own) == 0);
}

void scene_copies(void)
{
    struct buffer first = make_buffer(&host_cpu);
    for (size_t i = 0; i < BUFFER_SIZE; i++)
        first.bytes[i] = (char)(i % 127);
    SKOPA_BEGIN("chain");
    copy_in_a_chain(first);
    SKOPA_END();
    copy_a_rectangle(first);
    copy_and_block(first);
}

/* Spins, as HIP does by default. */
static hsa_signal_value_t spin(hsa_signal_t signal, uint64_t timeout)
{
    return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, timeout,
                                     HSA_WAIT_STATE_ACTIVE);
}

/* The host holds back 300 copies of 1,111 bytes to a GPU. Meanwhile 40 of 2,222 come from it, one
 * after another, and each signal is destroyed the moment that it falls. */
void scene_backlog(void)
{
    enum { HELD = 300, PASSING = 40, TIMEOUT = 2000000 };

    struct buffer host = make_buffer(&host_cpu);
    struct buffer gpu = make_buffer(host_gpus[0]);
    struct buffer target = make_buffer(&host_cpu);
    struct buffer source = make_buffer(host_gpus[0]);
    hsa_signal_t gate = host_signal(1);
    hsa_signal_t open = host_signal(0);
    hsa_signal_t held[HELD];
    for (int i = 0; i < HELD; i++)
        held[i] = copy_after(gate, gpu, host, 1111);
    for (int i = 0; i < PASSING; i++) {
        hsa_signal_t done = copy_after(open, target, source, 2222);
        while (hsa_signal_load_scacquire(done) > 0)
            usleep(20);
        CALL(hsa_signal_destroy(done));
    }
    uint64_t before = host_now();
    EXPECT(spin(held[0], TIMEOUT) == 1 && host_now() - before >= TIMEOUT / 2);
    hsa_signal_store_screlease(gate, 0);
    for (int i = HELD - 1; i >= 0; i--)
        EXPECT(spin(held[i], UINT64_MAX) == 0);
}

/* Prints the address. */
static void *allocate(const struct device *device, size_t mebibytes)
{
    void *memory = host_allocate(device, mebibytes * MIB);
    printf("%zu\n", (size_t)memory);
    return memory;
}

void scene_allocations(void)
{
    void *one = allocate(host_gpus[0], 1);
    void *two = allocate(host_gpus[0], 2);
    void *four = allocate(host_gpus[1], 4);
    void *eight = allocate(&host_cpu, 8);
    CALL(hsa_amd_memory_pool_free(one));
    void *sixteen = allocate(host_gpus[0], 16);
    void *refused;
    EXPECT(hsa_amd_memory_pool_allocate(host_gpus[0]->pool, (size_t)1 << 44, 0, &refused) !=
           HSA_STATUS_SUCCESS);
    CALL(hsa_amd_memory_pool_free(eight));
    CALL(hsa_amd_memory_pool_free(four));
    CALL(hsa_memory_free(two));
    CALL(hsa_amd_memory_pool_free(sixteen));
}
