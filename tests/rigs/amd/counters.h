/* What the stand-in for aqlprofile puts in a command buffer, for the stand-in driver to run. It is
 * framed as PM4, and stands for the writes to registers that a GPU would get. */
#ifndef AMD_RIG_COUNTERS_H
#define AMD_RIG_COUNTERS_H

#include <stdint.h>

enum { PM4_COUNTERS = 0xf0 };

enum counter_action { COUNTERS_START, COUNTERS_READ, COUNTERS_STOP, COUNTER_ACTION_COUNT };

struct counter_command {
    uint32_t : 8, operation : 8, words_less_two : 14;
    uint32_t action;
    uint32_t sample_count;
    const uint32_t *events; /* of each sample; also tells one selection of counters from another */
    uint64_t *samples;
};

#endif
