/* A CUDA program that knows its own answers, and nothing of skopa. usage: scenes SCENE
 *
 * It prints what it did as "NAME VALUE" lines. */
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static void check(cudaError_t result)
{
    if (result != cudaSuccess) {
        fprintf(stderr, "scenes: %s\n", cudaGetErrorString(result));
        exit(1);
    }
}

__global__ void tiny()
{
}

__global__ void in_graph()
{
}

__global__ void on_thread()
{
}

__global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        ;
}

template <typename Number> __global__ void shaped(Number *numbers)
{
    __shared__ Number tile[256];
    tile[threadIdx.x] = numbers[threadIdx.x];
    __syncthreads();
    numbers[threadIdx.x] = tile[threadIdx.x ^ 1];
}

/* Of its two loops, one goes round nine times as often. */
enum { HOT_LINE = __LINE__ + 7 };
__global__ void planted(float *numbers, int rounds)
{
    float x = numbers[threadIdx.x];
    for (int i = 0; i < rounds; i++)
        x = __sinf(x);
    for (int i = 0; i < 9 * rounds; i++)
        x = __cosf(x);
    numbers[threadIdx.x] = x;
}

static void launch_many(int count)
{
    for (int i = 0; i < count; i++)
        tiny<<<1, 1>>>();
    check(cudaDeviceSynchronize());
}

static void launches()
{
    launch_many(200000);
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    spin<<<1, 1>>>(1); /* so that the code is loaded before it is timed */
    for (int i = 1; i <= 5; i++) {
        float milliseconds;
        check(cudaEventRecord(start));
        spin<<<1, 1>>>(i * 10000000LL);
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        check(cudaEventElapsedTime(&milliseconds, start, end));
        printf("spin%d %.0f\n", i, milliseconds * 1e6);
    }
}

static void replay_graph(cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 3; i++)
        in_graph<<<1, 1, 0, stream>>>();
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&ready, graph, 0));
    for (int i = 0; i < 4; i++)
        check(cudaGraphLaunch(ready, stream));
    check(cudaStreamSynchronize(stream));
}

static void tour()
{
    enum { SIZE = 16 << 20 };
    float *host, *first, *second;
    cudaStream_t stream;
    check(cudaStreamCreate(&stream));
    check(cudaMallocHost(&host, SIZE));
    check(cudaMalloc(&first, SIZE));
    check(cudaMalloc(&second, 2 * SIZE));
    nvtxRangePushA("load");
    check(cudaMemset(second, 0, SIZE));
    check(cudaMemcpy(first, host, SIZE, cudaMemcpyHostToDevice));
    check(cudaMemcpyAsync(second, first, SIZE / 2, cudaMemcpyDeviceToDevice, stream));
    nvtxRangePop();
    nvtxRangePushA("solve");
    shaped<<<dim3(5, 3), 256, 512, stream>>>(second);
    replay_graph(stream);
    nvtxRangePop();
    std::thread([] {
        printf("thread %d\n", gettid());
        on_thread<<<1, 1>>>();
    }).join();
    fflush(stdout);
    if (fork() == 0)
        exit(0);
    wait(nullptr);
    check(cudaMemcpy(host, second, SIZE / 4, cudaMemcpyDeviceToHost));
    check(cudaFree(second));
    check(cudaFree(first));
    check(cudaFreeHost(host));
}

static void hot_line(bool resets)
{
    float *numbers;
    check(cudaMalloc(&numbers, 1024));
    check(cudaMemset(numbers, 0, 1024));
    for (int i = 0; i < 10; i++)
        planted<<<1056, 256>>>(numbers, 30000);
    check(cudaDeviceSynchronize());
    printf("line %d\n", HOT_LINE);
    if (resets)
        check(cudaDeviceReset());
}

/* Two processes use one GPU, and neither can end until both have run their kernels. */
static void pair()
{
    int channel[2];
    char token = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) != 0)
        exit(1);
    int end = channel[fork() == 0];
    alarm(30);
    hot_line(false);
    if (write(end, &token, 1) != 1 || read(end, &token, 1) != 1)
        exit(1);
    int status = 0;
    if (wait(&status) > 0 && status != 0)
        exit(1);
}

/* Three kernels are in flight at the end. */
static void cut_short(bool is_killed)
{
    spin<<<1, 1>>>(1);
    launch_many(1000);
    sleep(1);
    for (int i = 0; i < 3; i++)
        spin<<<1, 1>>>(1000000000LL);
    if (is_killed)
        raise(SIGKILL);
}

int main(int count, char **arguments)
{
    std::string scene = count == 2 ? arguments[1] : "";
    if (scene == "launches")
        launches();
    else if (scene == "tour")
        tour();
    else if (scene == "hot-line" || scene == "hot-line-reset")
        hot_line(scene == "hot-line-reset");
    else if (scene == "pair")
        pair();
    else if (scene == "killed" || scene == "hasty")
        cut_short(scene == "killed");
    else
        return 2;
    check(cudaGetLastError());
}
