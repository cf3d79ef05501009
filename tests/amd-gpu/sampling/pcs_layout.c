/* It compiles only if pcsample's declarations of ROCr's PC sampling agree with ROCm 6's headers. */
#include "module/pcs.h"

#ifdef HAS_ROCM_6
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ven_amd_pc_sampling.h>

#define SAME(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #ours)
#define SAME_MEMBER(ours, theirs)                                                                  \
    SAME(offsetof(struct pcs_configuration, ours),                                                 \
         offsetof(hsa_ven_amd_pcs_configuration_t, theirs))
#define HAS_TYPE(theirs, ...)                                                                      \
    _Static_assert(__builtin_types_compatible_p(__typeof__(theirs), __VA_ARGS__), #theirs)

SAME(PCS_SUCCESS, HSA_STATUS_SUCCESS);
SAME(PCS_BUSY, HSA_STATUS_ERROR_RESOURCE_BUSY);
SAME(PCS_HOST_TRAP, HSA_VEN_AMD_PCS_METHOD_HOSTTRAP_V1);
SAME(PCS_STOCHASTIC, HSA_VEN_AMD_PCS_METHOD_STOCHASTIC_V1);
SAME(PCS_MICROSECONDS, HSA_VEN_AMD_PCS_INTERVAL_UNITS_MICRO_SECONDS);
SAME(PCS_CYCLES, HSA_VEN_AMD_PCS_INTERVAL_UNITS_CLOCK_CYCLES);
SAME(PCS_POWER_OF_TWO, HSA_VEN_AMD_PCS_CONFIGURATION_FLAGS_INTERVAL_POWER_OF_2);

SAME(sizeof(struct pcs_configuration), sizeof(hsa_ven_amd_pcs_configuration_t));
SAME_MEMBER(method, method);
SAME_MEMBER(unit, units);
SAME_MEMBER(least_interval, min_interval);
SAME_MEMBER(most_interval, max_interval);
SAME_MEMBER(flags, flags);

SAME(sizeof(uint64_t), sizeof(hsa_agent_t));
SAME(sizeof(uint64_t), sizeof(hsa_ven_amd_pcs_t));

HAS_TYPE(hsa_ven_amd_pcs_data_copy_callback_t, pcs_copy *);
HAS_TYPE(hsa_ven_amd_pcs_data_ready_callback_t, pcs_receiver *);
HAS_TYPE(hsa_ven_amd_pcs_iterate_configuration,
         uint32_t(hsa_agent_t, uint32_t (*)(const hsa_ven_amd_pcs_configuration_t *, void *),
                  void *));
HAS_TYPE(hsa_ven_amd_pcs_create, uint32_t(hsa_agent_t, uint32_t, uint32_t, size_t, size_t, size_t,
                                          pcs_receiver *, void *, hsa_ven_amd_pcs_t *));
HAS_TYPE(hsa_ven_amd_pcs_start, uint32_t(hsa_ven_amd_pcs_t));
HAS_TYPE(hsa_ven_amd_pcs_stop, uint32_t(hsa_ven_amd_pcs_t));
HAS_TYPE(hsa_ven_amd_pcs_flush, uint32_t(hsa_ven_amd_pcs_t));
HAS_TYPE(hsa_ven_amd_pcs_destroy, uint32_t(hsa_ven_amd_pcs_t));
#endif

int main(void)
{
    return 0;
}
