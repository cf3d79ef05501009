/* Stochastic PC sampling for ROCr 6.3.3, which has its interface but no buffers for it. Preload it.
 *
 * It lists the method, and serves it with a host-trap session on a GPU of 1 GHz. The two kinds of
 * record differ only in three words, which ROCr passes on as the stand-in driver planted them. A
 * tool finds these functions with dlsym on the runtime itself, so that is where they are replaced.
 */
#include <hsa/hsa.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* As in hsa_ven_amd_pc_sampling.h, which ROCm 5's headers lack. */
enum { METHOD_HOST_TRAP, METHOD_STOCHASTIC };

enum { UNIT_MICROSECONDS, UNIT_CYCLES };

enum { POWER_OF_TWO = 1, SHORTEST_INTERVAL = 256, CYCLES_PER_MICROSECOND = 1000 };

enum { LARGEST_BUFFER = 256 << 10 };

struct configuration {
    uint32_t method;
    uint32_t unit;
    size_t shortest_interval;
    size_t longest_interval;
    uint64_t flags;
};

typedef hsa_status_t visitor(const struct configuration *configuration, void *context);

static hsa_status_t (*real_iterate)(hsa_agent_t agent, visitor *visit, void *context);
static hsa_status_t (*real_create)(hsa_agent_t agent, uint32_t method, uint32_t unit,
                                   size_t interval, size_t latency, size_t buffer_size,
                                   void (*ready)(void), void *context, void *session);

static const struct configuration stochastic = {METHOD_STOCHASTIC, UNIT_CYCLES, SHORTEST_INTERVAL,
                                                (size_t)1 << 31, POWER_OF_TWO};

static hsa_status_t iterate(hsa_agent_t agent, visitor *visit, void *context)
{
    hsa_status_t status = real_iterate(agent, visit, context);
    if (status == HSA_STATUS_SUCCESS)
        (void)visit(&stochastic, context);
    return status;
}

static hsa_status_t create(hsa_agent_t agent, uint32_t method, uint32_t unit, size_t interval,
                           size_t latency, size_t buffer_size, void (*ready)(void), void *context,
                           void *session)
{
    if (method == METHOD_STOCHASTIC) {
        if (unit != UNIT_CYCLES || interval < stochastic.shortest_interval ||
            interval > stochastic.longest_interval || (interval & (interval - 1)) != 0)
            return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        method = METHOD_HOST_TRAP;
        unit = UNIT_MICROSECONDS;
        interval = (interval + CYCLES_PER_MICROSECOND - 1) / CYCLES_PER_MICROSECOND;
    }
    /* This runtime clears four times the buffer, which must stay within a block of 2 MiB. */
    buffer_size = buffer_size < LARGEST_BUFFER ? buffer_size : LARGEST_BUFFER;
    return real_create(agent, method, unit, interval, latency, buffer_size, ready, context,
                       session);
}

static void *replace(void *found, void *real, void (*replacement)(void))
{
    if (found) {
        memcpy(real, &found, sizeof found);
        memcpy(&found, &replacement, sizeof found);
    }
    return found;
}

static void *(*real_dlsym)(void *handle, const char *name);

static __attribute__((noinline)) void find_dlsym(void)
{
    void *found = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    memcpy(&real_dlsym, &found, sizeof found);
}

/* A sanitizer calls dlsym to find the real strcmp, and its own does not work until then. */
static bool is_same(const char *left, const char *right)
{
    for (; *left && *left == *right; left++)
        right++;
    return *left == *right;
}

__attribute__((visibility("default"))) void *dlsym(void *handle, const char *name)
{
    if (!real_dlsym)
        find_dlsym();
    if (is_same(name, "hsa_ven_amd_pcs_iterate_configuration"))
        return replace(real_dlsym(handle, name), &real_iterate, (void (*)(void))iterate);
    if (is_same(name, "hsa_ven_amd_pcs_create"))
        return replace(real_dlsym(handle, name), &real_create, (void (*)(void))create);
    /* A tool takes this function of ROCm 7 as the sign of a runtime that has the buffers. */
    if (is_same(name, "hsa_amd_memory_get_preferred_copy_engine"))
        return real_dlsym(handle, "hsa_amd_memory_copy_engine_status");
    /* A tail call, so that RTLD_NEXT still counts from the caller. */
    return real_dlsym(handle, name);
}
