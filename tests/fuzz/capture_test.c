/* Most recipes must get as far as the tables, or the target would try only the refusals. */
#include "capture.h"
#include "fuzz.h"
#include "harness.h"

#define INPUTS 100

TEST(seeded_captures_give_their_tables_or_a_reason)
{
    uint64_t state = 1;
    uint8_t bytes[1500];
    for (size_t i = 0; i < INPUTS; i++) {
        for (size_t at = 0; at < sizeof bytes; at++)
            bytes[at] = (uint8_t)(test_random(&state) >> 24);
        CHECK(fuzz_one(bytes, sizeof bytes));
    }
    CHECK(fuzz_capture_accepted() > INPUTS / 2);
}
