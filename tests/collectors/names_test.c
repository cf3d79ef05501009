/* Event names. The codes are those of perf_event_open(2) and of Intel's manual. */
#include "harness.h"

#include "common/metrics/aliases.h"
#include "common/metrics/vocabulary.h"
#include "cpu-perf/pfm.h"

#include <stdlib.h>

/* As on a core whose file defines nothing. */
static bool encoding_parse(const char *name, struct encoding *encoding, skopa_error *error)
{
    static char folder[] = "";
    static const char *const no_cores[] = {NULL};
    const struct family family = {.cores = no_cores, .library = &pfm_library};
    const struct kinds kinds = {.count = 1, .items[0].type = PERF_TYPE_RAW};
    struct vocabulary vocabulary = {&family, &kinds, kinds.items, .folder = folder};
    return vocabulary_encode(&vocabulary, name, 0, encoding, error);
}

static struct encoding parse(const char *name)
{
    struct encoding encoding;
    skopa_error error;
    REQUIRE_OK(encoding_parse(name, &encoding, &error), &error);
    return encoding;
}

static const char *refusal_of(const char *name)
{
    struct encoding encoding;
    skopa_error error;
    REQUIRE(!encoding_parse(name, &encoding, &error));
    return test_format("%s\n%s", error.what, error.remedy);
}

TEST(perfs_aliases_have_the_kernels_codes)
{
    static const struct {
        const char *typed;
        const char *shown;
        uint32_t type;
        uint64_t config;
    } cases[] = {
        {"CYCLES", "cycles", 0, 0},
        {"branch-misses", "branch-misses", 0, 5},
        {"major-faults", "major-faults", 1, 6},
        {"l1-dcache-load-misses", "L1-dcache-load-misses", 3, 0x10000},
        {"LLC-stores", "LLC-stores", 3, 0x102},
        {"dTLB-prefetch-misses:U", "dTLB-prefetch-misses:u", 3, 0x10203},
        {"R1A8", "r1a8", 4, 0x1a8},
        {"r0x1000001a0:ku", "r0x1000001a0:uk", 4, 0x1000001a0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct encoding encoding = parse(cases[i].typed);
        CHECK_TEXT(encoding.name, cases[i].shown);
        CHECK_EQUAL(encoding.attributes.type, cases[i].type);
        CHECK_EQUAL(encoding.attributes.config, cases[i].config);
    }
}

TEST(every_alias_that_libpfm4_knows_has_its_code_there)
{
    int compared = 0;
    struct alias alias;
    for (size_t i = 0; aliases_get(i, &alias); i++) {
        struct encoding encoding;
        skopa_error error;
        if (!encoding_parse(test_format("perf::%s", alias.name), &encoding, &error))
            continue;
        compared++;
        CHECK_EQUAL(encoding.attributes.type, alias.type);
        CHECK_EQUAL(encoding.attributes.config, alias.config);
    }
    CHECK(compared > 50);
}

TEST(modifiers_choose_the_modes)
{
    static const char *const names[] = {"cycles", "perf::cycles"};
    for (size_t i = 0; i < 2; i++) {
        struct encoding plain = parse(names[i]);
        struct encoding user = parse(test_format("%s:u", names[i]));
        struct encoding kernel = parse(test_format("%s:k", names[i]));
        CHECK(!plain.modes_chosen && !plain.attributes.exclude_kernel);
        CHECK(user.modes_chosen && user.attributes.exclude_kernel && !user.attributes.exclude_user);
        CHECK(kernel.modes_chosen && !kernel.attributes.exclude_kernel &&
              kernel.attributes.exclude_user);
    }
}

TEST(a_processors_own_events_take_unit_masks_and_modifiers)
{
#if !defined(__x86_64__)
    test_skip("libpfm4 has Intel's events only on x86");
#endif
    REQUIRE(setenv("LIBPFM_FORCE_PMU", "skx", 1) == 0);
    struct encoding encoding = parse("uops_issued.any:c=2:i");
    CHECK_EQUAL(encoding.attributes.type, PERF_TYPE_RAW);
    CHECK_EQUAL(encoding.attributes.config, 0x0e | 0x01 << 8 | 1 << 23 | 2 << 24);
    CHECK_CONTAINS(refusal_of("UOPS_ISUED:ANY"), "Did you mean 'UOPS_ISSUED'?");
    CHECK_CONTAINS(refusal_of("MEM_LOAD_RETIRED:L3_MIS"), "'MEM_LOAD_RETIRED:L3_MISS'?");
    CHECK_CONTAINS(refusal_of("MEM_LOAD_RETIRED"), "L1_HIT");
}

TEST(a_name_that_is_no_event_is_refused_with_its_cause)
{
    CHECK_CONTAINS(refusal_of("page_faults"), "Did you mean 'page-faults'?");
    CHECK_CONTAINS(refusal_of("cycles:zz"), "unknown modifier");
    CHECK_CONTAINS(refusal_of("cycles,instructions"), "an item of its own");
    CHECK_CONTAINS(refusal_of("r12345678901234567"), "unknown event");
    CHECK_CONTAINS(refusal_of(""), "unknown event");
    CHECK_CONTAINS(refusal_of(test_format("%0300d", 0)), "longer than");
}
