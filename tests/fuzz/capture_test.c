/* The fuzz target for captures, without libFuzzer. */
#include "capture.h"
#include "harness.h"

#define INPUTS 100

TEST(seeded_captures_give_their_tables_or_a_reason)
{
    uint64_t state = 1;
    uint8_t bytes[1500];
    for (size_t i = 0; i < INPUTS; i++) {
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = (uint8_t)(test_random(&state) >> 24);
        CHECK_EQUAL(LLVMFuzzerTestOneInput(bytes, sizeof bytes), 0);
    }
    CHECK(fuzz_capture_accepted() > INPUTS / 2);
}
