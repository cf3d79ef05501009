/* What the timer's agent module and its collector agree on. They are built together. */
#ifndef TIMER_MESSAGES_H
#define TIMER_MESSAGES_H

#include <skopa/ext/stacks.h>

#include <time.h>

#define TIMER_CHANNEL "pcsample.timer"

/* The calling thread's clocks that advance by the kernel's tick: in user mode and in the kernel,
 * and in user mode alone. Linux makes their ids as (~tid << 3) | 4 | kind, with a tid of 0. */
#define CLOCK_THREAD_TICKS ((clockid_t)-4)
#define CLOCK_THREAD_USER_TICKS ((clockid_t)-3)

struct timer_setup {
    uint64_t period; /* of a thread's time in user mode */
    uint64_t tick;
    uint64_t stack_size;
    bool may_read_memory; /* no seccomp filter around skopa denies process_vm_readv */
};

enum timer_tag { TIMER_BEGIN, TIMER_MAPPINGS, TIMER_SAMPLE };

/* A thread's first message. */
struct begin_message {
    uint64_t image_start; /* the process's fork or exec */
    uint64_t covered;     /* the CPU time that the thread had used before */
    int32_t parent_pid;
};

/* What a mapping's `file` is interned as. The path follows. */
struct file_identity {
    uint8_t build_id_size;
    uint8_t build_id[SKOPA_MAX_BUILD_ID];
};

/* TIMER_MAPPINGS is an array of these. Each thread sends those that its samples need, since rings
 * are drained in no particular order. */
struct mapping_message {
    uint64_t number; /* counts up within the image */
    uint64_t time;
    uint64_t start;
    uint64_t length;
    uint64_t file_offset;
    uint32_t file;
};

struct sample_message {
    uint64_t time;
    uint64_t weight;
    uint64_t covered; /* begin_message.covered and all weights since, those of lost samples too */
    uint64_t cpu;     /* or SKOPA_MISSING_UNSIGNED */
    uint64_t pc;
    uint64_t known_registers;
    uint64_t registers[SKOPA_REGISTER_COUNT];
    uint64_t stack_size;
    unsigned char stack[];
};

#endif
