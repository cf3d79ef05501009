/* usage: starter load|start [FILE]
 *
 * Loads the HSA runtime, and with `start` starts it and prints how many GPUs it has, or "failed".
 * With a FILE it then stays until something has read that a few times. */
#include <dlfcn.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <hsa/hsa.h>

#define FIND(name) __extension__((__typeof__(name) *)dlsym(runtime, #name))

static void *runtime;

static hsa_status_t count_gpu(hsa_agent_t agent, void *count)
{
    hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
    hsa_status_t status = FIND(hsa_agent_get_info)(agent, HSA_AGENT_INFO_DEVICE, &type);
    *(int *)count += type == HSA_DEVICE_TYPE_GPU;
    return status;
}

/* The first look may have begun too early, and the last may end too late. */
static int await_looks(const char *file)
{
    struct pollfd events = {.fd = inotify_init1(IN_CLOEXEC), .events = POLLIN};
    if (inotify_add_watch(events.fd, file, IN_CLOSE_NOWRITE) < 0)
        return 1;
    for (int looks = 0; looks < 3; looks++) {
        char event[4096];
        if (poll(&events, 1, 60000) != 1 || read(events.fd, event, sizeof event) <= 0)
            return 1;
    }
    return 0;
}

int main(int count, char **arguments)
{
    runtime = dlopen("libhsa-runtime64.so.1", RTLD_NOW);
    if (!runtime || count < 2)
        return 2;
    int gpus = 0;
    if (strcmp(arguments[1], "start") == 0) {
        if (FIND(hsa_init)() == HSA_STATUS_SUCCESS &&
            FIND(hsa_iterate_agents)(count_gpu, &gpus) == HSA_STATUS_SUCCESS)
            printf("%d\n", gpus);
        else
            puts("failed");
    }
    return count > 2 ? await_looks(arguments[2]) : 0;
}
