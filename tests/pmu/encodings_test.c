/* The x86 codes in metrics/, against libpfm4. */
#include "answers.h"

#include "common/metrics/model.h"
#include "rigs/pmu/libpfm.h"

#include <inttypes.h>
#include <string.h>

/* Where libpfm4's name is not the vendor's with a colon for the dot. The first that fits is taken.
 */
static const struct {
    const char *core; /* or NULL for any */
    const char *ours, *theirs;
} translations[] = {
    {"skylake", "UOPS_RETIRED.SLOTS", "UOPS_RETIRED:RETIRE_SLOTS"},
    {"zen2", "bp_l1_tlb_miss_l2_tlb_miss.all", ZEN2_ITLB_WALKS},
    {NULL, "bp_l1_tlb_miss_l2_tlb_miss.all", ZEN3_ITLB_WALKS},
    {NULL, "bp_l1_tlb_miss_l2_tlb_hit", "L1_ITLB_MISS_L2_ITLB_HIT"},
    {NULL, "ex_ret_brn", "RETIRED_BRANCH_INSTRUCTIONS"},
    {NULL, "ex_ret_brn_misp", "RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED"},
    {NULL, "ex_ret_ops", "RETIRED_OPS"},
    {NULL, "ls_dispatch.all", "LS_DISPATCH:LD_DISPATCH:STORE_DISPATCH:LD_ST_DISPATCH"},
    {"zen5", "l2_request_g1.all_dc", ZEN5_L1D_MISSES},
    {"zen6", "l2_request_g1.all_dc", ZEN5_L1D_MISSES},
    {NULL, "l2_request_g1.all_dc", ZEN2_L1D_MISSES},
    {NULL, "l2_cache_req_stat.ic_access_in_l2", ZEN_L1I_MISSES},
    {NULL, "l2_cache_req_stat.ic_dc_hit_in_l2", ZEN_L2_HITS},
    {NULL, "l2_cache_req_stat.ic_dc_miss_in_l2", ZEN_L2_MISSES},
    {NULL, "l2_cache_req_stat.ls_rd_blk_c", ZEN_L2_STATUS ":LS_RD_BLK_C"},
    {NULL, "ls_l1_d_tlb_miss.all_l2_miss", ZEN_DTLB_WALKS},
    {NULL, "ls_l1_d_tlb_miss.all",
     ZEN_DTLB_WALKS ":TLB_RELOAD_4K_L2_HIT:TLB_RELOAD_COALESCED_PAGE_HIT:TLB_RELOAD_2M_L2_HIT"
                    ":TLB_RELOAD_1G_L2_HIT"},
    {NULL, "de_no_dispatch_per_slot.no_ops_from_frontend", "DISPATCH_STALLS_1:FE_NO_OPS"},
    {NULL, "de_no_dispatch_per_slot.backend_stalls", "DISPATCH_STALLS_1:BE_STALLS"},
    {NULL, "de_no_dispatch_per_slot.smt_contention", "DISPATCH_STALLS_1:SMT_CONTENTION"},
    {NULL, "de_src_op_disp.all", "OPS_SOURCE_DISPATCHED_FROM_DECODER:DECODER:OPCACHE:LOOP_BUFFER"},
};

static const char *translate(const char *core, const char *name)
{
    for (size_t i = 0; i < sizeof translations / sizeof *translations; i++) {
        if (strcmp(translations[i].ours, name) == 0 &&
            (!translations[i].core || strcmp(translations[i].core, core) == 0))
            return translations[i].theirs;
    }
    size_t dot = strcspn(name, ".");
    return name[dot] ? test_format("%.*s:%s", (int)dot, name, name + dot + 1) : name;
}

static void check_core(const char *core, const char *table)
{
    struct model model = {0};
    skopa_error error;
    size_t checked = 0;
    needs_x86();
    REQUIRE_OK(model_read_core(&model, test_stage("share/skopa/metrics"), core, &error), &error);
    for (size_t i = 0; i < model.definitions.count; i++) {
        const struct definition *event = &model.definitions.items[i];
        if (event->kind != DEFINITION_EVENT)
            continue;
        uint64_t config;
        bool is_known = libpfm_encode(table, translate(core, event->name), &config);
        test_check(is_known && config == event->code, __FILE__, __LINE__,
                   "%s on %s is %#" PRIx64 ", and in libpfm4 %s", event->name, core, event->code,
                   is_known ? test_format("%#" PRIx64, config) : "unknown");
        checked++;
    }
    CHECK(checked > 0);
    model_free(&model);
}

TEST(amd_s_codes_are_those_of_libpfm4)
{
    check_core("zen2", "amd64_fam17h_zen2");
    check_core("zen3", "amd64_fam19h_zen3");
    check_core("zen4", "amd64_fam19h_zen4");
    check_core("zen5", "amd64_fam19h_zen4");
    check_core("zen6", "amd64_fam19h_zen4");
}

TEST(intel_s_codes_are_those_of_libpfm4)
{
    check_core("skylake", "skx");
    check_core("icelake", "icx");
    check_core("sapphirerapids", "spr");
    check_core("goldencove", "spr");
    check_core("lioncove", "spr");
}
