/* Which records the sweeps through time need. */
#include "rereader.h"

#include "profile.h"

#define GPU_WORK "kernels", "memory_copies", "selection"

const char *const rereader_gpu_work[] = {GPU_WORK, NULL};
const char *const rereader_interiors[] = {"regions", "samples", GPU_WORK, NULL};

void rereader_expect(const skopa_export_host *host, const struct profile *profile)
{
    const char *const *schemas = regions_count(&profile->regions) > 0  ? rereader_interiors
                                 : gpu_totals_have_work(&profile->gpu) ? rereader_gpu_work
                                                                       : NULL;
    const skopa_rereading *rereading = schemas ? host->extension(host, SKOPA_EXT_REREADING) : NULL;
    if (rereading)
        rereading->expect(host, schemas);
}
