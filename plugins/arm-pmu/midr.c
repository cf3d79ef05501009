/* From the top, a MIDR has the implementer (8 bits), the variant (4), the architecture (4), the
 * part (12) and the revision (4). Arm writes the variant and the revision as rXpY. */
#include "midr.h"

#include <skopa/plugin.h>

#include <stdlib.h>
#include <string.h>

#define IMPLEMENTER_SHIFT 24
#define VARIANT_SHIFT 20
#define ARCHITECTURE_BY_REGISTERS 0xf0000U
#define PART_SHIFT 4

#define ARM 0x41
#define MICROSOFT 0x6d /* its Cobalt 100 is an N2 */
#define ANY_REVISION 0xff

const char *midr_core(uint32_t midr)
{
    static const struct {
        uint32_t implementer, part;
        uint32_t last_revision; /* 0xXY for rXpY */
        const char *core;
    } cores[] = {
        {ARM, 0xd0c, ANY_REVISION, "neoverse-n1"},
        {ARM, 0xd40, ANY_REVISION, "neoverse-v1"},
        {ARM, 0xd49, 0x02, "neoverse-n2-r0p0"},
        {ARM, 0xd49, ANY_REVISION, "neoverse-n2"},
        {MICROSOFT, 0xd49, 0x02, "neoverse-n2-r0p0"},
        {MICROSOFT, 0xd49, ANY_REVISION, "neoverse-n2"},
        {ARM, 0xd4f, ANY_REVISION, "neoverse-v2"},
        {ARM, 0xd8e, ANY_REVISION, "neoverse-n3"},
        {ARM, 0xd84, ANY_REVISION, "neoverse-v3"},
    };
    uint32_t revision = (midr >> VARIANT_SHIFT & 0xf) << 4 | (midr & 0xf);
    for (size_t i = 0; i < SKOPA_COUNT_OF(cores); i++) {
        if (cores[i].implementer == midr >> IMPLEMENTER_SHIFT &&
            cores[i].part == (midr >> PART_SHIFT & 0xfff) && revision <= cores[i].last_revision)
            return cores[i].core;
    }
    return MIDR_ANY_CORE;
}

static bool read_field(const char *line, const char *key, uint32_t *value)
{
    if (strncmp(line, key, strlen(key)) != 0)
        return false;
    line += strlen(key);
    line += strspn(line, " \t");
    if (*line == ':')
        *value = (uint32_t)strtoul(line + 1, NULL, 0);
    return *line == ':';
}

uint32_t midr_from_cpuinfo(const char *text, int cpu)
{
    static const struct {
        const char *key;
        unsigned shift;
    } fields[] = {{"CPU implementer", IMPLEMENTER_SHIFT},
                  {"CPU variant", VARIANT_SHIFT},
                  {"CPU part", PART_SHIFT},
                  {"CPU revision", 0}};
    uint32_t processor = UINT32_MAX;
    uint32_t midr = 0;
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        if (read_field(line, "processor", &processor) || processor != (uint32_t)cpu)
            continue;
        for (size_t i = 0; i < SKOPA_COUNT_OF(fields); i++) {
            uint32_t value = 0;
            if (read_field(line, fields[i].key, &value))
                midr |= value << fields[i].shift | ARCHITECTURE_BY_REGISTERS;
        }
    }
    return midr;
}
