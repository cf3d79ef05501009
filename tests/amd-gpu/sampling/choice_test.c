/* Methods and intervals, on GPUs and drivers that the stand-in is not. */
#include "explain.h"
#include "module/choice.h"
#include "probe.h"

#include "harness.h"

#include <inttypes.h>

static const struct pcs_configuration host_trap = {PCS_HOST_TRAP, PCS_MICROSECONDS, 1, SIZE_MAX, 0};
static const struct pcs_configuration stochastic = {PCS_STOCHASTIC, PCS_CYCLES, 256, 1U << 31,
                                                    PCS_POWER_OF_TWO};

static struct offers offer(const struct pcs_configuration *first,
                           const struct pcs_configuration *second, bool is_rocm_7)
{
    struct offers offers = {.runtime_has_stochastic = is_rocm_7};
    (void)choice_add_offer(first, &offers);
    if (second)
        (void)choice_add_offer(second, &offers);
    return offers;
}

static const char *choose(struct offers offers, enum gpu_method method, uint64_t interval)
{
    struct gpu_status status = {.architecture = "gfx942"};
    status.outcome = choice_make(&offers, &(struct gpu_setup){interval, method}, &status);
    if (status.outcome == GPU_SAMPLING)
        return test_format("%s %" PRIu64, gpu_method_names[status.method], status.interval);
    skopa_error why;
    (void)explain_status(&status, "GPU 0", "libhsa", &why);
    return test_format("%s\n%s", why.what, why.remedy);
}

TEST(auto_is_stochastic_only_where_both_the_driver_and_the_runtime_have_it)
{
    CHECK_TEXT(choose(offer(&host_trap, &stochastic, true), GPU_AUTO, 0), "stochastic 1048576");
    CHECK_TEXT(choose(offer(&host_trap, &stochastic, false), GPU_AUTO, 0), "host_trap 512");
    CHECK_TEXT(choose(offer(&host_trap, NULL, true), GPU_AUTO, 7), "host_trap 7");
    CHECK_CONTAINS(choose(offer(&host_trap, &stochastic, false), GPU_STOCHASTIC, 0),
                   "needs ROCm 7.0 or later");
    CHECK_CONTAINS(choose(offer(&host_trap, NULL, true), GPU_STOCHASTIC, 0),
                   "amdgpu-dkms, of ROCm 7.0");
}

TEST(a_method_that_the_driver_lists_before_it_is_safe_is_not_used)
{
    struct offers offers = offer(&host_trap, &stochastic, true);
    offers.driver_revision = DRIVER_REVISION(1, 3);
    CHECK_TEXT(choose(offers, GPU_AUTO, 0), "stochastic 1048576");
    offers.driver_revision = DRIVER_REVISION(1, 2);
    CHECK_TEXT(choose(offers, GPU_AUTO, 0), "host_trap 512");
    CHECK_CONTAINS(choose(offers, GPU_STOCHASTIC, 0), "amdgpu-dkms, of ROCm 7.0");
    offers.driver_revision = DRIVER_REVISION(0, 2);
    CHECK_CONTAINS(choose(offers, GPU_AUTO, 0), "the driver offers no PC sampling on GPU 0");
}

TEST(a_default_interval_gives_way_to_the_devices_range_and_a_chosen_one_is_refused)
{
    const struct pcs_configuration slow = {PCS_HOST_TRAP, PCS_MICROSECONDS, 1000, 5000, 0};
    CHECK_TEXT(choose(offer(&slow, NULL, true), GPU_AUTO, 0), "host_trap 1000");
    CHECK_CONTAINS(choose(offer(&slow, NULL, true), GPU_AUTO, 10),
                   "from 1000 to 5000 us\nThe nearest is 1000.");
    struct offers both = offer(&host_trap, &stochastic, true);
    CHECK_CONTAINS(choose(both, GPU_AUTO, 1000000), "The nearest are 524288 and 1048576.");
    CHECK_CONTAINS(choose(both, GPU_AUTO, 100), "The nearest is 256.");
    CHECK_CONTAINS(choose(both, GPU_AUTO, UINT64_MAX), "The nearest is 2147483648.");
}

TEST(a_gpu_that_is_being_sampled_can_be_joined_only_in_the_same_method)
{
    const struct pcs_configuration in_use = {PCS_HOST_TRAP, PCS_MICROSECONDS, 0, 0, 0};
    CHECK_TEXT(choose(offer(&in_use, NULL, true), GPU_AUTO, 0), "host_trap 512");
    CHECK_CONTAINS(choose(offer(&in_use, NULL, true), GPU_STOCHASTIC, 0), "another process");
}

/* On a machine with one GPU, or with none for NULL. */
static const char *judge(enum gpu_method method, const char *architecture)
{
    static const char *const answers[] = {"available", "degraded", "unavailable"};
    struct gpu gpu = {.is_described = true};
    (void)snprintf(gpu.architecture, sizeof gpu.architecture, "%s",
                   architecture ? architecture : "");
    skopa_error why = {0};
    uint32_t answer = gpu_judge(&(struct gpu_setup){0, method},
                                &(struct topology){&gpu, architecture != NULL}, true, &why);
    return test_format("%s: %s", answers[answer], why.what);
}

TEST(a_method_that_the_gpu_lacks_is_refused_and_auto_does_without)
{
    CHECK_TEXT(judge(GPU_HOST_TRAP, "gfx908"),
               "unavailable: host-trap PC sampling needs an Instinct MI200 or later, which GPU 0 "
               "(gfx908) is not");
    CHECK_CONTAINS(judge(GPU_AUTO, "gfx1100"), "degraded: PC sampling needs an Instinct MI200");
    CHECK_TEXT(judge(GPU_STOCHASTIC, "gfx942"), "available: ");
    CHECK_TEXT(judge(GPU_STOCHASTIC, "gfx950"), "available: ");
    CHECK_TEXT(judge(GPU_AUTO, NULL), "available: ");
    CHECK_CONTAINS(judge(GPU_HOST_TRAP, NULL), "unavailable: gpu_method: host_trap finds no AMD");
}
