/* What the module knows of HIP's calls, against HIP's own header where that can tell. */
#include "amd-gpu/agent/hip_api.h"
#include "amd-gpu/agent/hip_streams.h"
#include "harness.h"

#include <hip/hip_runtime_api.h>

#include <hip/amd_detail/hip_prof_str.h>

#include <pthread.h>

/* "kind" or "kind, waits", if all the calls are alike. */
static const char *describe(const char *const *names)
{
    static const char *const kinds[] = {"launch", "graph", "copy", "allocation", "synchronization"};
    const char *common = NULL;
    for (; *names; names++) {
        struct hip_call call = hip_call_named(*names);
        const char *text = call.role != HIP_RECORDED
                               ? "not recorded"
                               : test_format("%s%s", kinds[call.kind], call.waits ? ", waits" : "");
        if (common && strcmp(text, common) != 0)
            return test_format("%s is %s", *names, text);
        common = text;
    }
    return common;
}

#define DESCRIBE(...) describe((const char *const[]){__VA_ARGS__, NULL})

TEST(every_form_of_a_call_has_its_kind)
{
    CHECK_TEXT(DESCRIBE("hipLaunchKernel", "hipLaunchKernel_spt", "hipLaunchByPtr",
                        "hipModuleLaunchKernel", "hipExtLaunchKernel", "hipExtModuleLaunchKernel",
                        "hipHccModuleLaunchKernel", "hipLaunchCooperativeKernel",
                        "hipModuleLaunchCooperativeKernelMultiDevice",
                        "hipExtLaunchMultiKernelMultiDevice", "hipLaunchKernelExC",
                        "hipDrvLaunchKernelEx"),
               "launch");
    CHECK_TEXT(DESCRIBE("hipGraphLaunch", "hipGraphLaunch_spt"), "graph");
    CHECK_TEXT(DESCRIBE("hipMemcpy", "hipMemcpy_spt", "hipMemcpyWithStream", "hipMemcpy2D",
                        "hipMemcpyPeer", "hipMemcpyToSymbol", "hipDrvMemcpy2DUnaligned",
                        "hipMemset", "hipMemsetD2D16"),
               "copy, waits");
    CHECK_TEXT(DESCRIBE("hipMemcpyAsync", "hipMemcpy3DAsync_spt", "hipMemcpyBatchAsync",
                        "hipDrvMemcpy3DAsync", "hipMemsetD8Async", "hipMemPrefetchAsync_v2"),
               "copy");
    CHECK_TEXT(DESCRIBE("hipMalloc", "hipMallocManaged", "hipMallocFromPoolAsync", "hipFreeAsync",
                        "hipHostMalloc", "hipHostAlloc", "hipMemAllocPitch", "hipHostRegister",
                        "hipExtMallocWithFlags", "hipArray3DCreate", "hipMemCreate"),
               "allocation");
    CHECK_TEXT(DESCRIBE("hipFree", "hipHostFree", "hipFreeArray", "hipMipmappedArrayDestroy",
                        "hipHostUnregister"),
               "allocation, waits");
    CHECK_TEXT(DESCRIBE("hipDeviceSynchronize", "hipStreamSynchronize", "hipStreamSynchronize_spt",
                        "hipEventSynchronize", "hipCtxSynchronize"),
               "synchronization, waits");
}

TEST(calls_that_only_sound_alike_are_not_recorded)
{
    CHECK_TEXT(DESCRIBE("hipGraphAddMemcpyNode", "hipDrvGraphAddMemsetNode", "hipMemSetAccess",
                        "hipGraphAddMemFreeNode", "hipGraphKernelNodeSetParams",
                        "hipLaunchHostFunc", "hipMemGetAllocationGranularity", "hipMemPoolCreate",
                        "hipStreamWaitEvent", "hipStreamDestroy", "__hipPushCallConfiguration",
                        "unknown", "_spt", "", test_format("hipMemcpy%0100d", 0)),
               "not recorded");
}

#define CHECK_STREAM(call, member)                                                                 \
    CHECK_EQUAL(hip_call_named(#call).stream, offsetof(hip_api_data_t, args.call.member))

TEST(streams_are_read_where_hips_header_has_them)
{
    CHECK_STREAM(hipExtLaunchKernel, stream);
    CHECK_STREAM(hipExtModuleLaunchKernel, hStream);
    CHECK_STREAM(hipGraphLaunch, stream);
    CHECK_STREAM(hipHccModuleLaunchKernel, hStream);
    CHECK_STREAM(hipLaunchCooperativeKernel, stream);
    CHECK_STREAM(hipLaunchKernel, stream);
    CHECK_STREAM(hipMemPrefetchAsync, stream);
    CHECK_STREAM(hipMemcpy2DAsync, stream);
    CHECK_STREAM(hipMemcpy2DFromArrayAsync, stream);
    CHECK_STREAM(hipMemcpyAsync, stream);
    CHECK_STREAM(hipMemcpyDtoDAsync, stream);
    CHECK_STREAM(hipMemcpyDtoHAsync, stream);
    CHECK_STREAM(hipMemcpyFromSymbolAsync, stream);
    CHECK_STREAM(hipMemcpyHtoDAsync, stream);
    CHECK_STREAM(hipMemcpyPeerAsync, stream);
    CHECK_STREAM(hipMemcpyToSymbolAsync, stream);
    CHECK_STREAM(hipMemcpyWithStream, stream);
    CHECK_STREAM(hipMemset2DAsync, stream);
    CHECK_STREAM(hipMemset3DAsync, stream);
    CHECK_STREAM(hipMemsetAsync, stream);
    CHECK_STREAM(hipMemsetD16Async, stream);
    CHECK_STREAM(hipMemsetD32Async, stream);
    CHECK_STREAM(hipMemsetD8Async, stream);
    CHECK_STREAM(hipModuleLaunchKernel, stream);
    CHECK_STREAM(hipStreamDestroy, stream);
    CHECK_EQUAL(hip_call_named("hipMemcpy").stream, HIP_STREAM_DEFAULT);
    CHECK_EQUAL(hip_call_named("hipDrvMemcpy3DAsync").stream, HIP_STREAM_UNKNOWN);
    CHECK_EQUAL(hip_call_named("hipLaunchByPtr").stream, HIP_STREAM_UNKNOWN);
}

TEST(the_size_of_the_arguments_is_that_in_hips_header)
{
    size_t phase_data = HIP_VERSION < 50300000 ? sizeof(uint64_t *) : 0; /* came later */
    CHECK_EQUAL(sizeof(hip_api_data_t) + phase_data,
                HIP_VERSION_MAJOR == 5 ? HIP_DATA_SIZE_5_3 : HIP_DATA_SIZE_6);
    CHECK(HIP_API_ID_LAST < HIP_CALL_LIMIT);
}

static const char *older_name, *newer_name;

static const char *name_of(uint32_t id)
{
    return id == 81 ? older_name : id == 370 ? newer_name : "unknown";
}

static size_t data_size(const char *path, const char *older, const char *newer)
{
    older_name = older;
    newer_name = newer;
    return hip_data_size(path, name_of);
}

TEST(a_release_is_told_by_its_calls_and_a_later_one_is_refused)
{
    const char *first = "hipGetDevicePropertiesR0000", *second = "hipGetDevicePropertiesR0600";
    CHECK_EQUAL(data_size("libamdhip64.so.5", "hipGetDeviceProperties", "unknown"), 840);
    CHECK_EQUAL(data_size("/a.so.9/libamdhip64.so", first, second), 1520);
    CHECK_EQUAL(data_size("libamdhip64.so.7.0.70000", first, second), 1520);
    CHECK_EQUAL(data_size("libamdhip64.so.8", first, second), 0);
    CHECK_EQUAL(data_size("libamdhip64.so", second, "hipGetDevicePropertiesR0800"), 0);
    CHECK_EQUAL(data_size("libamdhip64.so", "unknown", "unknown"), 0);
}

TEST(libraries_are_told_by_their_file_names)
{
    CHECK(hip_is_library("libamdhip64.so"));
    CHECK(hip_is_library("/site-packages/cupy.libs/libamdhip64-1a2b3c4d.so.6.3.60303"));
    CHECK(!hip_is_library("/libamdhip64.so.d/libc.so.6"));
    CHECK(!hip_is_library(""));
    CHECK(hip_is_tracer("/opt/rocm/lib/roctracer/libroctracer_tool.so"));
    CHECK(!hip_is_tracer("/site-packages/torch/lib/libroctracer64.so"));
}

static void *number_own_stream(void *number)
{
    *(uint32_t *)number = hip_stream_number((uintptr_t)hipStreamPerThread);
    return NULL;
}

TEST(streams_are_numbered_by_first_use_and_no_number_comes_twice)
{
    CHECK_EQUAL(hip_stream_number(0x7000), 2);
    CHECK_EQUAL(hip_stream_number(0), 1);
    CHECK_EQUAL(hip_stream_number(0x5000), 3);
    hip_stream_forget(0x5000);
    CHECK_EQUAL(hip_stream_number(0x5000), 4);
    CHECK_EQUAL(hip_stream_number(0x7000), 2);

    CHECK_EQUAL(hip_stream_number((uintptr_t)hipStreamPerThread), 5);
    pthread_t thread;
    uint32_t other = 0;
    REQUIRE(pthread_create(&thread, NULL, number_own_stream, &other) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    CHECK_EQUAL(other, 6);
    CHECK_EQUAL(hip_stream_number((uintptr_t)hipStreamPerThread), 5);
}

TEST(streams_past_the_tables_room_have_no_number)
{
    uint32_t numbered = 0;
    for (uintptr_t i = 1; i <= 10000; i++) {
        uint32_t number = hip_stream_number(i * 0x1a0);
        REQUIRE(number == 0 ? i > 3000 : number == ++numbered + 1);
    }
    CHECK_BETWEEN(numbered, 3000, 4096);
    CHECK_EQUAL(hip_stream_number(0x1a0), 2);
}
