/* An ordinary HIP program, which knows nothing of skopa. usage: hip_app SCENE
 *
 * Its results go to stdout, and are the same in every run. What differs from run to run goes to
 * stderr, as "NAME VALUE" lines. Each kernel is launched from one place, so its name tells which.
 */
#include <hip/hip_runtime.h>

#include <hip/hip_ext.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MUST(call) must(call, #call)

enum { GROUP = 256, SHORT = 16, LONG = 20000, WORDS = 1 << 20, BYTES = WORDS * 4, MIB = 1 << 20 };

static void must(hipError_t error, const char *source)
{
    if (error == hipSuccess)
        return;
    fprintf(stderr, "%s: %s\n", source, hipGetErrorName(error));
    _exit(1);
}

#define KERNEL(name)                                                                               \
    __global__ void name(unsigned *words)                                                          \
    {                                                                                              \
        if (blockIdx.x == 0)                                                                       \
            atomicAdd(&words[threadIdx.x], 1u);                                                    \
    }

KERNEL(on_default_stream)
KERNEL(on_first_stream)
KERNEL(on_second_stream)
KERNEL(on_later_stream)
KERNEL(on_other_thread)
KERNEL(on_second_gpu)
KERNEL(between_events)
KERNEL(with_own_events)
KERNEL(in_graph)
KERNEL(before_callback)
KERNEL(after_callback)
KERNEL(in_flight)
KERNEL(in_destructor)
KERNEL(before_abort)

static unsigned *device_words()
{
    unsigned *words;
    MUST(hipMalloc(&words, BYTES));
    return words;
}

static unsigned *pinned_words()
{
    unsigned *words;
    MUST(hipHostMalloc(&words, BYTES));
    return words;
}

static unsigned *fill(unsigned *words, unsigned seed)
{
    for (unsigned i = 0; i < WORDS; i++)
        words[i] = i * seed;
    return words;
}

static hipStream_t new_stream()
{
    hipStream_t stream;
    MUST(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
    return stream;
}

static hipEvent_t new_event()
{
    hipEvent_t event;
    MUST(hipEventCreate(&event));
    return event;
}

static void compare(const char *what, const unsigned *sent, unsigned *back)
{
    printf("%s: %s\n", what, memcmp(sent, back, BYTES) == 0 ? "intact" : "changed");
    memset(back, 0, BYTES);
}

/* For what only real kernels compute. */
static void print_sum(const char *what, const unsigned *device)
{
    static unsigned words[WORDS];
    MUST(hipMemcpy(words, device, BYTES, hipMemcpyDeviceToHost));
    unsigned sum = 0;
    for (unsigned word : words)
        sum = sum * 31 + word;
    printf("%s: %08x\n", what, sum);
}

static double now()
{
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1e9 + time.tv_nsec;
}

static void print_elapsed(const char *name, double began, hipEvent_t start, hipEvent_t stop)
{
    float milliseconds;
    MUST(hipEventSynchronize(stop));
    MUST(hipEventElapsedTime(&milliseconds, start, stop));
    fprintf(stderr, "%s %.0f\n%s_on_host %.0f\n", name, milliseconds * 1e6, name, now() - began);
}

static void copies(unsigned *device, hipStream_t stream)
{
    static unsigned pageable[WORDS], back[WORDS];
    MUST(hipMemcpy(device, fill(pageable, 3), BYTES, hipMemcpyHostToDevice));
    MUST(hipMemcpy(back, device, BYTES, hipMemcpyDeviceToHost));
    compare("pageable", pageable, back);

    unsigned *pinned = fill(pinned_words(), 5), *pinned_back = pinned_words();
    hipEvent_t start = new_event(), stop = new_event();
    double began = now();
    MUST(hipEventRecord(start, stream));
    MUST(hipMemcpyAsync(device, pinned, BYTES, hipMemcpyHostToDevice, stream));
    MUST(hipMemcpyAsync(pinned_back, device, BYTES, hipMemcpyDeviceToHost, stream));
    MUST(hipEventRecord(stop, stream));
    print_elapsed("around_copies", began, start, stop);
    compare("pinned", pinned, pinned_back);

    /* The rows' left halves, and then their right ones. */
    enum { PITCH = 4096, HALF = PITCH / 2, ROWS = BYTES / PITCH };
    fill(pinned, 7);
    for (unsigned at = 0; at < PITCH / 4; at += HALF / 4)
        MUST(
            hipMemcpy2D(device + at, PITCH, pinned + at, PITCH, HALF, ROWS, hipMemcpyHostToDevice));
    MUST(hipMemcpy(pinned_back, device, BYTES, hipMemcpyDeviceToHost));
    compare("2D", pinned, pinned_back);

    MUST(hipMemset(device, 1, BYTES));
    print_sum("memset", device);
    MUST(hipHostFree(pinned));
    MUST(hipHostFree(pinned_back));
}

static void events(unsigned *device, hipStream_t stream)
{
    hipEvent_t start = new_event(), stop = new_event();
    double began = now();
    MUST(hipEventRecord(start, stream));
    for (int i = 0; i < 3; i++)
        between_events<<<LONG, GROUP, 0, stream>>>(device);
    MUST(hipEventRecord(stop, stream));
    print_elapsed("between_events", began, start, stop);

    void *arguments[] = {&device};
    began = now();
    MUST(hipExtLaunchKernel((const void *)with_own_events, LONG, GROUP, arguments, 0, stream, start,
                            stop, 0));
    print_elapsed("with_own_events", began, start, stop);
}

static void *other_thread(void *device)
{
    fprintf(stderr, "other_thread %d\n", gettid());
    for (int i = 0; i < 10; i++)
        on_other_thread<<<SHORT, GROUP, 0, hipStreamPerThread>>>((unsigned *)device);
    MUST(hipStreamSynchronize(hipStreamPerThread));
    return NULL;
}

static void streams(unsigned *device, hipStream_t first, hipStream_t second)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, other_thread, device) != 0)
        _exit(1);
    hipEvent_t event = new_event();
    for (int i = 0; i < 10; i++) {
        on_default_stream<<<SHORT, GROUP>>>(device);
        on_first_stream<<<SHORT, GROUP, 0, first>>>(device);
        MUST(hipEventRecord(event, first));
        MUST(hipStreamWaitEvent(second, event, 0));
        on_second_stream<<<SHORT, GROUP, 0, second>>>(device);
    }
    pthread_join(thread, NULL);
    MUST(hipDeviceSynchronize());
}

/* Of three kernels, launched twice. */
static void graph(unsigned *device, hipStream_t stream)
{
    hipGraph_t graph;
    MUST(hipGraphCreate(&graph, 0));
    void *arguments[] = {&device};
    hipKernelNodeParams parameters = {};
    parameters.func = (void *)in_graph;
    parameters.gridDim = SHORT;
    parameters.blockDim = GROUP;
    parameters.kernelParams = arguments;
    hipGraphNode_t nodes[3];
    for (int i = 0; i < 3; i++)
        MUST(hipGraphAddKernelNode(&nodes[i], graph, i ? &nodes[i - 1] : NULL, i ? 1 : 0,
                                   &parameters));
    hipGraphExec_t instance;
    MUST(hipGraphInstantiate(&instance, graph, NULL, NULL, 0));
    for (int i = 0; i < 2; i++) {
        MUST(hipGraphLaunch(instance, stream));
        MUST(hipStreamSynchronize(stream));
    }
}

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static sem_t callback_began, copy_ended;

static void blocking_callback(hipStream_t, hipError_t, void *)
{
    sem_post(&callback_began);
    await(&copy_ended);
    puts("callback: ended");
}

/* The callback holds up the runtime's thread for signals until a copy on another stream is done. */
static void callback(unsigned *device, hipStream_t stream, hipStream_t other)
{
    unsigned *pinned = pinned_words(), *target = device_words();
    sem_init(&callback_began, 0, 0);
    sem_init(&copy_ended, 0, 0);
    before_callback<<<LONG, GROUP, 0, stream>>>(device);
    MUST(hipStreamAddCallback(stream, blocking_callback, NULL, 0));
    await(&callback_began);
    MUST(hipMemcpyHtoDAsync(target, pinned, BYTES, other));
    MUST(hipStreamSynchronize(other));
    puts("callback: the other stream has copied");
    sem_post(&copy_ended);
    after_callback<<<SHORT, GROUP, 0, stream>>>(device);
    MUST(hipStreamSynchronize(stream));
}

static void second_gpu(unsigned *first)
{
    int count;
    MUST(hipGetDeviceCount(&count));
    fprintf(stderr, "gpus %d\n", count);
    if (count < 2)
        return;
    unsigned *sent = fill(pinned_words(), 11), *back = pinned_words();
    MUST(hipMemcpy(first, sent, BYTES, hipMemcpyHostToDevice));
    MUST(hipSetDevice(1));
    unsigned *second = device_words();
    MUST(hipMemcpyPeer(second, 1, first, 0, BYTES));
    MUST(hipMemcpy(back, second, BYTES, hipMemcpyDeviceToHost));
    compare("peer", sent, back);
    on_second_gpu<<<SHORT, GROUP>>>(second);
    MUST(hipDeviceSynchronize());
    MUST(hipSetDevice(0));
}

static void tour()
{
    unsigned *device = device_words();
    hipStream_t first = new_stream(), second = new_stream();
    copies(device, first);
    events(device, first);
    streams(device, first, second);
    graph(device, first);
    callback(device, first, second);
    MUST(hipStreamDestroy(second));
    on_later_stream<<<SHORT, GROUP, 0, new_stream()>>>(device);
    MUST(hipDeviceSynchronize());
    print_sum("kernels", device);
    second_gpu(device);
    MUST(hipGetLastError());

    /* A failure stays the program's last error. */
    hipError_t error = hipMemcpy(NULL, NULL, 1, hipMemcpyHostToDevice);
    printf("error: %s %s\n", hipGetErrorName(error), hipGetErrorName(hipGetLastError()));
}

static void memory()
{
    void *large, *small, *last;
    MUST(hipMalloc(&large, 96 * MIB));
    MUST(hipMalloc(&small, 32 * MIB));
    MUST(hipFree(large));
    MUST(hipMalloc(&last, 64 * MIB));
    MUST(hipFree(small));
    MUST(hipFree(last));
}

struct farewell {
    unsigned *device;
    ~farewell()
    {
        /* <<<...>>> would use a thread-local of HIP's, which is gone by now. */
        void *arguments[] = {&device};
        MUST(hipLaunchKernel((const void *)in_destructor, SHORT, GROUP, arguments, 0, NULL));
        MUST(hipFree(device));
        puts("farewell");
    }
};

static void leave_in_flight(unsigned *device)
{
    for (int i = 0; i < 8; i++)
        in_flight<<<LONG, GROUP>>>(device);
}

/* Made before HIP starts, so it is destroyed after all that was registered since. */
static struct cleanup {
    unsigned *device;
    ~cleanup()
    {
        if (device)
            printf("cleanup: %s\n", hipGetErrorName(hipFree(device)));
    }
} cleanup;

static void destructors()
{
    static farewell farewell = {device_words()};
    cleanup.device = device_words();
    leave_in_flight(farewell.device);
}

static void synchronize_and_abort()
{
    unsigned *device = device_words();
    for (int i = 0; i < 50; i++)
        before_abort<<<SHORT, GROUP>>>(device);
    MUST(hipDeviceSynchronize());
    abort();
}

int main(int count, char **arguments)
{
    const char *scene = count == 2 ? arguments[1] : "";
    fprintf(stderr, "main_thread %d\n", gettid());
    if (strcmp(scene, "tour") == 0)
        tour();
    else if (strcmp(scene, "memory") == 0)
        memory();
    else if (strcmp(scene, "in-flight") == 0)
        leave_in_flight(device_words());
    else if (strcmp(scene, "destructors") == 0)
        destructors();
    else if (strcmp(scene, "abort") == 0)
        synchronize_and_abort();
    else
        return 2;
    return 0;
}
