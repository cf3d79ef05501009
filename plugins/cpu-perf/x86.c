/* The model numbers are those by which Linux's perf chooses its tables. */
#include "x86.h"

#include <skopa/plugin.h>

#include <stdlib.h>
#include <string.h>

#define MAX_MODELS 10
#define NOVA_LAKE_FAMILY 18

/* What follows the key's colon on its first line, or "". */
static const char *find_value(const char *cpuinfo, const char *key)
{
    for (const char *line = cpuinfo; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *colon = line + strlen(key) + strspn(line + strlen(key), " \t");
        if (*colon == ':')
            return colon + 1 + strspn(colon + 1, " ");
    }
    return "";
}

static const char *amd_core(long family, long model)
{
    static const struct {
        long family, first, last;
        const char *core;
    } cores[] = {
        {0x17, 0x30, 0xff, "zen2"}, {0x19, 0x00, 0x0f, "zen3"}, {0x19, 0x20, 0x2f, "zen3"},
        {0x19, 0x40, 0x5f, "zen3"}, {0x19, 0x00, 0xff, "zen4"}, {0x1a, 0x00, 0x2f, "zen5"},
        {0x1a, 0x40, 0x4f, "zen5"}, {0x1a, 0x60, 0x7f, "zen5"}, {0x1a, 0x00, 0xff, "zen6"},
    };
    for (size_t i = 0; i < SKOPA_COUNT_OF(cores); i++) {
        if (cores[i].family == family && cores[i].first <= model && model <= cores[i].last)
            return cores[i].core;
    }
    return X86_ANY_CORE;
}

static const char *intel_core(long model, const char *pmu)
{
    static const struct {
        const char *core;
        const char *small_core; /* of a hybrid processor */
        unsigned char models[MAX_MODELS];
    } cores[] = {
        {"skylake", NULL, {0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6}},
        {"icelake", NULL, {0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7}},
        {"sapphirerapids", NULL, {0x8f, 0xcf, 0xad, 0xae}},
        {"goldencove", "gracemont", {0x97, 0x9a, 0xb7, 0xba, 0xbf}},
        {"goldencove", "crestmont", {0xaa, 0xac, 0xb5}},
        {"lioncove", "skymont", {0xbd, 0xc5, 0xc6, 0xcc, 0xd5, 0xe5}},
        {"gracemont", NULL, {0xbe}},
        {"crestmont", NULL, {0xaf, 0xb6}},
        {"skymont", NULL, {0xdd}},
    };
    for (size_t i = 0; model > 0 && model <= 0xff && i < SKOPA_COUNT_OF(cores); i++) {
        if (!memchr(cores[i].models, (int)model, MAX_MODELS))
            continue;
        if (cores[i].small_core && strcmp(pmu, "cpu_atom") == 0)
            return cores[i].small_core;
        /* Arrow Lake H has a third kind. */
        return strcmp(pmu, "cpu_lowpower") == 0 ? "crestmont" : cores[i].core;
    }
    return X86_ANY_CORE;
}

const char *x86_core(const char *cpuinfo, const char *pmu)
{
    const char *vendor = find_value(cpuinfo, "vendor_id");
    long family = strtol(find_value(cpuinfo, "cpu family"), NULL, 10);
    long model = strtol(find_value(cpuinfo, "model"), NULL, 10);
    if (strncmp(vendor, "AuthenticAMD", strlen("AuthenticAMD")) == 0)
        return amd_core(family, model);
    if (strncmp(vendor, "GenuineIntel", strlen("GenuineIntel")) != 0)
        return X86_ANY_CORE;
    if (family == 6)
        return intel_core(model, pmu);
    /* Lion Cove's events are architectural, and its formulas need no width. */
    return family >= NOVA_LAKE_FAMILY && strcmp(pmu, "cpu_atom") != 0 ? "lioncove" : X86_ANY_CORE;
}
