#include "hip_api.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define NEWEST_MAJOR 7

static const struct {
    const char *pattern;
    enum call_kind kind;
} kinds[] = {
    {"hipGraphLaunch", CALL_GRAPH},         {"hip*Launch*Kernel*", CALL_LAUNCH},
    {"hipLaunchByPtr", CALL_LAUNCH},        {"hipMemcpy*", CALL_COPY},
    {"hipDrvMemcpy*", CALL_COPY},           {"hipMemset*", CALL_COPY},
    {"hipMemPrefetch*", CALL_COPY},         {"hipMalloc*", CALL_ALLOCATION},
    {"hipExtMalloc*", CALL_ALLOCATION},     {"hipMemAlloc*", CALL_ALLOCATION},
    {"hipFree*", CALL_ALLOCATION},          {"hipHostMalloc", CALL_ALLOCATION},
    {"hipHostAlloc", CALL_ALLOCATION},      {"hipExtHostAlloc", CALL_ALLOCATION},
    {"hipHostFree", CALL_ALLOCATION},       {"hipHostRegister", CALL_ALLOCATION},
    {"hipHostUnregister", CALL_ALLOCATION}, {"hipMemCreate", CALL_ALLOCATION},
    {"hipMemRelease", CALL_ALLOCATION},     {"hip*Array*Create", CALL_ALLOCATION},
    {"hip*ArrayDestroy", CALL_ALLOCATION},  {"hip*Synchronize", CALL_SYNCHRONIZATION},
};

/* Only calls whose stream lies at the same offset in every release. */
static const struct {
    const char *name;
    uint8_t offset;
} streams[] = {
    {"hipExtLaunchKernel", 72},
    {"hipExtModuleLaunchKernel", 56},
    {"hipGraphLaunch", 24},
    {"hipHccModuleLaunchKernel", 56},
    {"hipLaunchCooperativeKernel", 72},
    {"hipLaunchKernel", 72},
    {"hipMemPrefetchAsync", 40},
    {"hipMemcpy2DAsync", 72},
    {"hipMemcpy2DFromArrayAsync", 80},
    {"hipMemcpyAsync", 48},
    {"hipMemcpyDtoDAsync", 40},
    {"hipMemcpyDtoHAsync", 40},
    {"hipMemcpyFromSymbolAsync", 56},
    {"hipMemcpyHtoDAsync", 40},
    {"hipMemcpyPeerAsync", 56},
    {"hipMemcpyToSymbolAsync", 56},
    {"hipMemcpyWithStream", 48},
    {"hipMemset2DAsync", 56},
    {"hipMemset3DAsync", 80},
    {"hipMemsetAsync", 40},
    {"hipMemsetD16Async", 40},
    {"hipMemsetD32Async", 40},
    {"hipMemsetD8Async", 40},
    {"hipModuleLaunchCooperativeKernel", 56},
    {"hipModuleLaunchKernel", 56},
    {"hipStreamDestroy", 16},
};

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

static uint8_t stream_offset(const char *name)
{
    for (size_t i = 0; i < COUNT(streams); i++)
        if (strcmp(streams[i].name, name) == 0)
            return streams[i].offset;
    return HIP_STREAM_UNKNOWN;
}

static struct hip_call recorded_call(const char *name, enum call_kind kind)
{
    struct hip_call call = {HIP_RECORDED, (uint8_t)kind, stream_offset(name), false};
    bool blocks = !strstr(name, "Async");
    bool frees = strstr(name, "Free") || strstr(name, "Destroy") || strstr(name, "Unregister");
    call.waits = kind == CALL_SYNCHRONIZATION || (blocks && (kind == CALL_COPY || frees));
    if (kind == CALL_COPY && blocks && call.stream == HIP_STREAM_UNKNOWN)
        call.stream = HIP_STREAM_DEFAULT;
    return call;
}

struct hip_call hip_call_named(const char *name)
{
    /* The form for a default stream per thread is the same call. */
    char plain[64];
    size_t length = strlen(name) - (matches("*_spt", name) ? strlen("_spt") : 0);
    if (length >= sizeof plain)
        return (struct hip_call){.role = HIP_IGNORED};
    memcpy(plain, name, length);
    plain[length] = '\0';

    if (strcmp(plain, "hipStreamDestroy") == 0)
        return (struct hip_call){.role = HIP_ENDS_STREAM, .stream = stream_offset(plain)};
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (matches(kinds[i].pattern, plain))
            return recorded_call(plain, kinds[i].kind);
    return (struct hip_call){.role = HIP_IGNORED};
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* HIP cannot be asked for its version while it starts. But each new hipDeviceProp_t brings a new
 * call to fill it, and the names of the calls can be asked for. */
size_t hip_data_size(const char *path, hip_name_function *name_of)
{
    const char *version = strstr(file_name(path), ".so.");
    if (version && strtoul(version + strlen(".so."), NULL, 10) > NEWEST_MAJOR)
        return 0;
    size_t size = 0;
    for (uint32_t id = 1; id < HIP_CALL_LIMIT; id++) {
        const char *name = name_of(id);
        if (strcmp(name, "hipGetDeviceProperties") == 0 && size == 0)
            size = HIP_DATA_SIZE_5_3;
        else if (strcmp(name, "hipGetDevicePropertiesR0600") == 0)
            size = HIP_DATA_SIZE_6;
        else if (matches("hipGetDevicePropertiesR*", name) && !matches("*R0000", name))
            return 0;
    }
    return size;
}

bool hip_is_library(const char *path)
{
    return matches("libamdhip64[.-]*", file_name(path));
}

/* libroctracer64 alone says nothing: PyTorch always loads it, and it leaves the hook alone until it
 * is told to trace. */
bool hip_is_tracer(const char *path)
{
    return matches("libroctracer_tool.so*", file_name(path));
}
