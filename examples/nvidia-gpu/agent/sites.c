/* The list of cubins only grows and takes no lock, since CUPTI adds to it from inside the driver.
 */
#include "sites.h"

#include <skopa/util/map.h>

#include <stdatomic.h>
#include <stdio.h>

#define LINE_SECTION ".debug_line"

struct cubin {
    const struct cubin *next;
    uint64_t crc;
    size_t size;
    uint64_t bytes[];
};

static const struct cubin *_Atomic cubins;
static skopa_map sites = {.value_size = sizeof(struct site)};

static const struct cubin *find_cubin(uint64_t crc)
{
    const struct cubin *cubin = cubins;
    while (cubin && cubin->crc != crc)
        cubin = cubin->next;
    return cubin;
}

void sites_add_code(const CUpti_ModuleResourceData *code)
{
    CUpti_GetCubinCrcParams sum = {
        .size = CUpti_GetCubinCrcParamsSize, .cubinSize = code->cubinSize, .cubin = code->pCubin};
    if (!code->pCubin ||
        !memmem(code->pCubin, code->cubinSize, LINE_SECTION, sizeof LINE_SECTION) ||
        nvidia.cuptiGetCubinCrc(&sum) != CUPTI_SUCCESS || find_cubin(sum.cubinCrc))
        return;
    struct cubin *cubin = malloc(sizeof *cubin + code->cubinSize);
    if (!cubin)
        return;
    *cubin = (struct cubin){cubins, sum.cubinCrc, code->cubinSize};
    memcpy(cubin->bytes, code->pCubin, code->cubinSize);
    while (!atomic_compare_exchange_weak(&cubins, &cubin->next, cubin))
        ;
}

static void find_line(const CUpti_PCSamplingPCData *address, struct site *site)
{
    const struct cubin *cubin = find_cubin(address->cubinCrc);
    if (!cubin || !address->functionName)
        return;
    CUpti_GetSassToSourceCorrelationParams found = {.size =
                                                        CUpti_GetSassToSourceCorrelationParamsSize,
                                                    .cubin = cubin->bytes,
                                                    .cubinSize = cubin->size,
                                                    .functionName = address->functionName,
                                                    .pcOffset = address->pcOffset};
    if (nvidia.cuptiGetSassToSourceCorrelation(&found) != CUPTI_SUCCESS)
        return;
    if (found.lineNumber > 0 && found.fileName) {
        char path[PATH_MAX];
        bool has_folder = found.fileName[0] != '/' && found.dirName && found.dirName[0];
        int length = snprintf(path, sizeof path, "%s%s%s", has_folder ? found.dirName : "",
                              has_folder ? "/" : "", found.fileName);
        site->file = skopa_outlet_text(module.samples, length < PATH_MAX ? path : found.fileName);
        site->line = found.lineNumber;
    }
    free(found.fileName);
    free(found.dirName);
}

struct site sites_find(const CUpti_PCSamplingPCData *address)
{
    const uint64_t key[] = {address->cubinCrc, address->functionIndex, address->pcOffset};
    bool is_new;
    struct site *known = skopa_map_put(&sites, key, sizeof key, &is_new);
    if (known && !is_new)
        return *known;
    struct site site = {.offset = address->pcOffset,
                        .symbol = skopa_outlet_text(module.samples, address->functionName)};
    find_line(address, &site);
    if (known)
        *known = site;
    return site;
}
