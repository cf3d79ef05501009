/* Where ROCr keeps its functions in the tables that it hands to a tool. Its own header for them is
 * C++ and describes one release, so they are listed here for all, and a test checks the list.
 *
 * A table is a header and then pointers. New ones are appended, with one exception: ROCm 5.6 put
 * two in the middle of the AMD table and left its version as it was. */
#ifndef AMD_GPU_LAYOUT_H
#define AMD_GPU_LAYOUT_H

#include "../protocol.h"

#include <stddef.h>

struct table_header {
    uint32_t major;
    uint32_t size; /* in bytes, with this header; ROCr calls it the minor version */
    uint32_t step;
    uint32_t reserved;
};

struct root_table {
    struct table_header header;
    struct table_header *core;
    struct table_header *amd;
};

#define NO_SLOT 0xffff

/* X(name without "hsa_", slot) */
#define CORE_CALLS(X)                                                                              \
    X(iterate_agents, 5)                                                                           \
    X(agent_get_info, 6)                                                                           \
    X(queue_create, 7)                                                                             \
    X(queue_destroy, 9)                                                                            \
    X(queue_load_write_index_scacquire, 13)                                                        \
    X(queue_load_write_index_relaxed, 14)                                                          \
    X(queue_store_write_index_relaxed, 15)                                                         \
    X(queue_store_write_index_screlease, 16)                                                       \
    X(queue_cas_write_index_scacq_screl, 17)                                                       \
    X(queue_cas_write_index_scacquire, 18)                                                         \
    X(queue_cas_write_index_relaxed, 19)                                                           \
    X(queue_cas_write_index_screlease, 20)                                                         \
    X(queue_add_write_index_scacq_screl, 21)                                                       \
    X(queue_add_write_index_scacquire, 22)                                                         \
    X(queue_add_write_index_relaxed, 23)                                                           \
    X(queue_add_write_index_screlease, 24)                                                         \
    X(queue_load_read_index_scacquire, 11)                                                         \
    X(memory_allocate, 33)                                                                         \
    X(memory_free, 34)                                                                             \
    X(memory_copy, 35)                                                                             \
    X(signal_destroy, 38)                                                                          \
    X(signal_load_relaxed, 39)                                                                     \
    X(signal_load_scacquire, 40)                                                                   \
    X(signal_store_relaxed, 41)                                                                    \
    X(signal_store_screlease, 42)                                                                  \
    X(signal_wait_relaxed, 43)                                                                     \
    X(signal_wait_scacquire, 44)                                                                   \
    X(signal_subtract_screlease, 67)                                                               \
    X(executable_destroy, 84)                                                                      \
    X(executable_symbol_get_info, 93)                                                              \
    X(executable_iterate_symbols, 94)                                                              \
    X(system_get_major_extension_table, 98)                                                        \
    X(signal_silent_store_screlease, 103)                                                          \
    X(signal_group_wait_any_scacquire, 106)                                                        \
    X(signal_group_wait_any_relaxed, 107)

/* X(name without "hsa_", slot before ROCm 5.6, slot since) */
#define AMD_CALLS(X)                                                                               \
    X(amd_profiling_set_profiler_enabled, 2, 2)                                                    \
    X(amd_profiling_async_copy_enable, 3, 3)                                                       \
    X(amd_profiling_get_dispatch_time, 4, 4)                                                       \
    X(amd_profiling_get_async_copy_time, 5, 5)                                                     \
    X(amd_signal_async_handler, 7, 7)                                                              \
    X(amd_signal_wait_any, 9, 9)                                                                   \
    X(amd_memory_pool_get_info, 11, 11)                                                            \
    X(amd_agent_iterate_memory_pools, 12, 12)                                                      \
    X(amd_memory_pool_allocate, 13, 13)                                                            \
    X(amd_memory_pool_free, 14, 14)                                                                \
    X(amd_memory_async_copy, 15, 15)                                                               \
    X(amd_agents_allow_access, 17, 19)                                                             \
    X(amd_pointer_info, 26, 28)                                                                    \
    X(amd_signal_create, 31, 33)                                                                   \
    X(amd_memory_async_copy_rect, 38, 40)

/* The same, for those that the C headers of ROCm 5.2 do not declare. A table may end before them.
 */
#define UNDECLARED_AMD_CALLS(X)                                                                    \
    X(amd_memory_async_copy_on_engine, NO_SLOT, 16)                                                \
    X(amd_queue_intercept_create, 35, 37)                                                          \
    X(amd_queue_intercept_register, 36, 38)                                                        \
    X(amd_vmem_handle_create, NO_SLOT, 57)                                                         \
    X(amd_vmem_handle_release, NO_SLOT, 58)

enum layout { LAYOUT_UNKNOWN, LAYOUT_5_2, LAYOUT_5_6, LAYOUT_6, LAYOUT_7 };

/* One of an AMD call's two slots. */
static inline size_t layout_pick(enum layout layout, size_t before_5_6, size_t since)
{
    return layout == LAYOUT_5_2 ? before_5_6 : since;
}

static inline size_t layout_slot_count(struct table_version table)
{
    return table.size < sizeof(struct table_header)
               ? 0
               : (table.size - sizeof(struct table_header)) / sizeof(void *);
}

/* Whether the root table may be read any further than its header. */
static inline int layout_knows_root(struct table_version root)
{
    return root.major >= 1 && root.major <= 3 && root.size >= sizeof(struct root_table);
}

static inline enum layout layout_identify(struct table_version root, struct table_version core,
                                          struct table_version amd)
{
    size_t slots = layout_slot_count(amd);
    uint32_t major = root.major == 1 ? 1 : 2;
    if (!layout_knows_root(root) || core.major != major || amd.major != major ||
        layout_slot_count(core) < 125)
        return LAYOUT_UNKNOWN;
    if (major == 2 && slots >= 73)
        return LAYOUT_7;
    if (major == 2)
        return slots >= 67 ? LAYOUT_6 : LAYOUT_UNKNOWN;
    if (slots == 48 || slots == 51)
        return LAYOUT_5_2;
    return slots == 55 ? LAYOUT_5_6 : LAYOUT_UNKNOWN;
}

#endif
