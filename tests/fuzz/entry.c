/* Where libFuzzer calls a target. */
#include "fuzz.h"
#include "pen.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* libFuzzer mutates only inputs that covered something, and code that GCC built tells it of
 * nothing. */
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t covered[8];

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    covered[0] = 1;
    pen_enter();
    bool is_of_use = fuzz_one(bytes, size);
    pen_leave();
    return is_of_use ? 0 : -1;
}
