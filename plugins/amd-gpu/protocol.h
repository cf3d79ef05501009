/* What the amd-gpu module tells its collector, and the settings that it gets.
 *
 * Each message stands alone. Whatever several of them refer to is interned, since an interned text
 * cannot be dropped. Times are on skopa's clock, which is also HSA's. */
#ifndef AMD_GPU_PROTOCOL_H
#define AMD_GPU_PROTOCOL_H

#include <stdint.h>

#define AMD_GPU_CHANNEL "amd-gpu"

enum tag {
    TAG_STATUS,
    TAG_DISPATCH,
    TAG_COPY,
    TAG_MEMORY,
    TAG_CALL,
    TAG_PASSED_OVER,
    TAG_COUNTING,
    TAG_COUNTED
};

enum setup_flags {
    SETUP_COPIES = 1,
    SETUP_ALLOCATIONS = 2,
    SETUP_CALLS = 4,
    SETUP_LAUNCH_STACKS = 8
};

/* The module's settings. */
struct setup {
    uint32_t flags; /* setup_flags */
    uint16_t include_count;
    uint16_t exclude_count;
    /* Of the dispatches that pass the other filters, counted from 1 in each process. */
    uint64_t first_dispatch;
    uint64_t last_dispatch;
    uint64_t counter_patience; /* how long a kernel waits for another to leave the GPU */
    uint32_t pass_offset;      /* from the start of this, to that many of struct pass_plan */
    uint32_t pass_count;
    char patterns[]; /* those that include, then those that exclude; each ends with a zero byte */
};

enum { PASS_CAPACITY = 24 };

struct counter_plan {
    char block[12]; /* as aqlprofile names it */
    uint32_t event;
    uint32_t takes_maximum; /* of the block's instances, and not their sum */
};

/* Hardware counters that GPUs of one architecture count at once. */
struct pass_plan {
    char architecture[16];
    uint32_t count;
    struct counter_plan counters[PASS_CAPACITY];
};

/* How the hook fared, each time that a process starts the runtime. */
enum hook_outcome {
    OUTCOME_ATTACHED,
    OUTCOME_NO_GPU,         /* the runtime started, and has none */
    OUTCOME_UNKNOWN_LAYOUT, /* of the runtime's tables */
    OUTCOME_HELD,           /* `path` is another tool, which had hooked the queues first */
    OUTCOME_NO_RESOURCES,   /* memory, a signal or a thread */
    OUTCOME_HIP_HELD,       /* follows ATTACHED: `path` is another tool, which has HIP's hook */
    OUTCOME_UNKNOWN_HIP     /* follows ATTACHED: `path` is a HIP with no hook that is known here */
};

struct table_version {
    uint32_t major;
    uint32_t size; /* in bytes */
};

struct status_message {
    uint32_t outcome;
    uint32_t path; /* interned; unless the outcome says otherwise, the runtime's library */
    struct table_version root, core, amd; /* zero where not known */
};

/* Interned: a CPU or GPU, as the runtime knows it. */
struct agent_description {
    uint32_t is_gpu;
    uint32_t node;     /* the runtime's number, which may skip nodes that it cannot open */
    uint32_t domain;   /* on the PCI bus */
    uint32_t location; /* bus, device and function, as the topology's location_id */
    char architecture[64];
};

/* Interned. */
struct kernel_description {
    uint32_t vgprs;
    uint32_t accum_vgprs;
    uint32_t sgprs;
    char symbol[]; /* to the end, without ".kd" or a zero byte */
};

/* Who asked for something, and when. */
struct origin {
    uint64_t time;
    uint64_t correlation;
    int32_t tid;     /* in the program's own pid namespace */
    uint32_t stream; /* 1 more than HIP's stream's number; 0 if not known */
    uint32_t region; /* interned, or 0 */
    uint32_t stack;  /* from skopa_callers.take, or 0 */
};

/* `end` is 0 where the work could not be timed. */
struct dispatch_message {
    struct origin origin;
    uint64_t start;
    uint64_t end;
    uint64_t dispatch_id;
    uint32_t agent;  /* an agent_description */
    uint32_t kernel; /* a kernel_description, or 0 if the kernel is not known */
    uint32_t kernel_id;
    uint32_t queue_id;
    uint32_t grid[3];
    uint32_t lds_size;
    uint32_t scratch_size;
    uint16_t workgroup[3];
};

enum counting_outcome {
    COUNTING_READY,
    COUNTING_NO_PLAN, /* for its architecture */
    COUNTING_NO_LIBRARY,
    COUNTING_REFUSED, /* `detail` has the call, and aqlprofile's words */
    COUNTING_RESTARTED,
    COUNTING_NO_RESOURCES,
    COUNTING_OUTCOME_COUNT
};

/* Whether a GPU's hardware counters can be read, when a process first makes a queue on it. */
struct counting_message {
    uint64_t time;
    uint32_t agent;
    uint32_t outcome;
    uint32_t detail; /* interned */
};

enum reading_outcome { READING_TAKEN, READING_OVERLAPPED, READING_FAILED, READING_CUT_SHORT };

struct reading {
    uint32_t outcome;
    uint32_t pass; /* among all those of the setup */
    uint64_t values[PASS_CAPACITY];
};

/* In place of the dispatch_message. */
struct counted_message {
    struct dispatch_message dispatch;
    struct reading reading;
};

struct copy_message {
    struct origin origin;
    uint64_t start;
    uint64_t end;
    uint64_t size;
    uint32_t source; /* each an agent_description */
    uint32_t target;
    uint32_t is_timed_by_host; /* from the launch, so with any wait for other work */
};

enum memory_flags { MEMORY_FREED = 1, MEMORY_SELECTED = 2 };

struct memory_message {
    struct origin origin;
    uint64_t address;
    uint64_t size;
    uint64_t in_use; /* by this process on this agent, afterwards */
    uint32_t agent;
    uint32_t flags; /* memory_flags */
};

enum call_kind { CALL_LAUNCH, CALL_GRAPH, CALL_COPY, CALL_ALLOCATION, CALL_SYNCHRONIZATION };

struct call_message {
    uint64_t start;
    uint64_t end;
    uint64_t correlation;
    int32_t tid;
    uint32_t name; /* interned */
    uint32_t kind; /* a call_kind */
};

enum filter { FILTER_NAME, FILTER_SELECTION, FILTER_RANGE, FILTER_COUNT };

/* The first dispatch of a kernel that a filter kept out, so that an empty table has its reason. */
struct passed_over_message {
    uint32_t kernel; /* a kernel_description */
    uint32_t filter;
};

#endif
