/* What the exporters' own tests cannot reach: fractions of a copy, and a live output. */
#include "gpu/thinning.h"
#include "harness.h"

static bool read_nothing(const skopa_export_host *host, const char *const *schemas,
                         batch_consumer *consume, void *context, skopa_error *error)
{
    (void)host, (void)schemas, (void)consume, (void)context, (void)error;
    return true;
}

static const void *find_extension(const skopa_export_host *host, const char *name)
{
    static const skopa_rereading rereading = {.size = sizeof rereading, .read = read_nothing};
    (void)host, (void)name;
    return &rereading;
}

TEST(records_worth_less_than_one_copy_keep_their_share)
{
    enum { SMALL_RECORDS = 50000, SMALL = 100, LARGE = SMALL_RECORDS * SMALL * 9 };
    struct thinning thinning = {.host = &(skopa_export_host){.extension = find_extension}};
    uint64_t small = 0;
    uint64_t large = 0;
    for (int reading = 0; reading < 2; reading++) {
        skopa_error error;
        REQUIRE_OK(reading == 0 || thinning_finish(&thinning, NULL, NULL, &error), &error);
        large += thinning_copies(&thinning, LARGE);
        for (int i = 0; i < SMALL_RECORDS; i++)
            small += thinning_copies(&thinning, SMALL);
    }
    CHECK_BETWEEN(large, 0.899 * THINNING_LIMIT, 0.901 * THINNING_LIMIT);
    CHECK_BETWEEN(small, 0.095 * THINNING_LIMIT, 0.105 * THINNING_LIMIT);
}

TEST(a_live_output_has_the_first_samples_and_says_so)
{
    const skopa_export_host host = {.live = true, .extension = find_extension};
    struct thinning thinning = {.host = &host};
    skopa_error notice;
    CHECK_EQUAL(thinning_copies(&thinning, 70), 70);
    CHECK(!thinning_explain(&thinning, "it", &notice));
    CHECK_EQUAL(thinning_copies(&thinning, 1000000), 0);
    CHECK_EQUAL(thinning_copies(&thinning, 1), 0);
    REQUIRE(thinning_explain(&thinning, "it", &notice));
    CHECK_TEXT(notice.what, "it has only the first 70 of the 1000071 GPU samples");
}
