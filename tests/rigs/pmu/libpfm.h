/* x86 encodings by libpfm4, whatever the processor that it runs on. */
#ifndef PMU_RIG_LIBPFM_H
#define PMU_RIG_LIBPFM_H

#include <stdbool.h>
#include <stdint.h>

#define ZEN_L2_STATUS "CORE_TO_L2_CACHEABLE_REQUEST_ACCESS_STATUS"
#define ZEN5_L1D_MISSES "REQUESTS_TO_L2_GROUP1:RD_BLK_L:RD_BLK_X:LS_RD_BLK_C_S"
#define ZEN2_L1D_MISSES ZEN5_L1D_MISSES ":CHANGE_TO_X"
#define ZEN_L1I_MISSES ZEN_L2_STATUS ":IC_FILL_MISS:IC_FILL_HIT_S:IC_FILL_HIT_X"
#define ZEN_L2_HITS                                                                                \
    ZEN_L2_STATUS ":IC_FILL_HIT_S:IC_FILL_HIT_X:LS_RD_BLK_X:LS_RD_BLK_L_HIT_S:LS_RD_BLK_L_HIT_X:"  \
                  "LS_RD_BLK_C_S"
#define ZEN_L2_MISSES ZEN_L2_STATUS ":IC_FILL_MISS:LS_RD_BLK_C"
#define ZEN_DTLB_WALKS                                                                             \
    "L1_DTLB_MISS:TLB_RELOAD_4K_L2_MISS:TLB_RELOAD_COALESCED_PAGE_MISS:TLB_RELOAD_2M_L2_MISS:"     \
    "TLB_RELOAD_1G_L2_MISS"
#define ZEN2_ITLB_WALKS "L1_ITLB_MISS_L2_ITLB_MISS:IF4K:IF2M:IF1G"
#define ZEN3_ITLB_WALKS ZEN2_ITLB_WALKS ":COALESCED4K"

/* The perf_event_attr.config of "EVENT:MASK:..." on a PMU such as "skl". False if it has none. */
bool libpfm_encode(const char *pmu, const char *event, uint64_t *config);

#endif
