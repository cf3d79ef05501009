/* pcsample's options. */
#ifndef PCSAMPLE_OPTIONS_H
#define PCSAMPLE_OPTIONS_H

#include <skopa/collector.h>

enum method { METHOD_AUTO, METHOD_PERF, METHOD_TIMER, METHOD_OFF };

enum sample_event { EVENT_AUTO, EVENT_CYCLES, EVENT_CPU_CLOCK };

struct options {
    enum method method;
    enum sample_event event;
    uint64_t frequency;
    bool frequency_chosen;
    bool sheds_load;
    uint32_t stack_size;
    bool stack_size_chosen;
    bool joins_stacks;
    uint64_t ring_size;
};

#endif
