/* A claim is a lock on the driver's own file about the GPU, which all may read and nobody has to
 * remove. Its descriptor is the only one that the module keeps, beside CUDA's dozens. */
#include "claim.h"

#include "module.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static int lock(const char *path, int *claim)
{
    *claim = open(path, O_RDONLY | O_CLOEXEC);
    return *claim >= 0 && flock(*claim, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
}

bool claim_sampler(uint32_t ordinal, int *claim)
{
    char address[16];
    char path[sizeof DRIVER_FOLDER + 64];
    module_gpu_address(ordinal, address, sizeof address);
    (void)snprintf(path, sizeof path, DRIVER_FOLDER "/gpus/%s/information", address);
    int failure = lock(path, claim);
    /* A container may hide that file. Then one lock stands for all GPUs. */
    if (*claim < 0)
        failure = lock("/dev/nvidiactl", claim);
    if (failure == 0)
        return true;
    claim_release(*claim);
    module_report(failure == EWOULDBLOCK ? TROUBLE_SAMPLER_TAKEN : TROUBLE_NO_SAMPLING,
                  failure == EWOULDBLOCK ? NULL : strerror(failure));
    return false;
}

void claim_release(int claim)
{
    if (claim < 0)
        return;
    (void)flock(claim, LOCK_UN); /* a forked child may have the descriptor too */
    (void)close(claim);
}
