/* Compares the module's list of slots with the runtime's own header. Prints each difference, and
 * then the layout that the module takes these tables for and how many slots agreed. */
#pragma GCC diagnostic ignored "-Wpedantic" /* the module's headers are C */
#include "agent/runtime.h"

#define AMD_INTERNAL_BUILD
#include <hsa/hsa_api_trace.h>

#include <cstdio>
#include <type_traits>

namespace
{

int agreed;

/* The module declares some functions itself, with plain types for the runtime's enums and handles.
 */
template <class Result, class... Ours, class... Theirs>
constexpr bool passes_alike(Result (*)(Ours...), Result (*)(Theirs...))
{
    if constexpr (sizeof...(Ours) == sizeof...(Theirs))
        return ((sizeof(Ours[1]) == sizeof(Theirs[1])) && ...);
    return false;
}

void compare(const char *name, size_t listed, size_t real, bool is_alike)
{
    if (listed == real && is_alike)
        agreed++;
    else
        std::printf("%s: listed at %zu, lies at %zu, alike %d\n", name, listed, real, is_alike);
}

/* The second overload is for a function that this release lacks. */
#define CHECKER(name, ...)                                                                         \
    template <class Table>                                                                         \
    auto check_##name(const Table &table, size_t listed, int)->decltype(table.hsa_##name##_fn, 0)  \
    {                                                                                              \
        compare(#name, listed,                                                                     \
                (offsetof(Table, hsa_##name##_fn) - sizeof(ApiTableVersion)) / sizeof(void *),     \
                passes_alike(static_cast<name##_call *>(nullptr), table.hsa_##name##_fn));         \
        return 0;                                                                                  \
    }                                                                                              \
    template <class Table> int check_##name(const Table &, size_t listed, long)                    \
    {                                                                                              \
        size_t count = (sizeof(Table) - sizeof(ApiTableVersion)) / sizeof(void *);                 \
        compare(#name, listed < count ? listed : NO_SLOT, NO_SLOT, true);                          \
        return 0;                                                                                  \
    }

ALL_CALLS(CHECKER)

} // namespace

static_assert(sizeof(table_header) == sizeof(ApiTableVersion));
static_assert(offsetof(table_header, major) == offsetof(ApiTableVersion, major_id));
static_assert(offsetof(table_header, size) == offsetof(ApiTableVersion, minor_id));
static_assert(offsetof(root_table, core) == offsetof(HsaApiTable, core_));
static_assert(offsetof(root_table, amd) == offsetof(HsaApiTable, amd_ext_));
static_assert(std::is_same_v<packet_handler *, hsa_amd_queue_intercept_handler>);

int main()
{
    layout found = layout_identify({HSA_API_TABLE_MAJOR_VERSION, sizeof(HsaApiTable)},
                                   {HSA_CORE_API_TABLE_MAJOR_VERSION, sizeof(CoreApiTable)},
                                   {HSA_AMD_EXT_API_TABLE_MAJOR_VERSION, sizeof(AmdExtTable)});
    const CoreApiTable core{};
    const AmdExtTable amd{};
#define CHECK_CORE(name, slot) check_##name(core, slot, 0);
#define CHECK_AMD(name, early, late) check_##name(amd, layout_pick(found, early, late), 0);
    CORE_CALLS(CHECK_CORE)
    AMD_CALLS(CHECK_AMD)
    UNDECLARED_AMD_CALLS(CHECK_AMD)
    std::printf("layout %d, %d agreed\n", found, agreed);
    return 0;
}
