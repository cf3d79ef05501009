/* Reading the real kernel's samples. They are of this thread's page faults, so that each comes at a
 * known point. */
#include "harness.h"

#include "common/event.h"
#include "common/inspect.h"
#include "common/merge.h"
#include "common/registers.h"

#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE_SIZE_AT_MOST (64 << 10)
#define SAMPLES_UNTIL_KNOWN 16

static struct ring ring;

static void open_ring(unsigned tag)
{
    struct perf_event_attr attributes =
        event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
    attributes.inherit = 0;
    attributes.sample_period = 1;
    records_request(&attributes, 32768);
    records_request_tag(&attributes, tag);
    rings_set_layout(&attributes);
    attributes.mmap = attributes.mmap2 = 0;
    skopa_error error;
    if (!event_check_access(&error))
        test_skip(error.what);
    struct rings rings = {0};
    REQUIRE(rings_add(&rings, event_open_compatibly(&attributes, 0, -1), PAGE_SIZE_AT_MOST));
    ring = rings.items[0];
    free(rings.items);
}

/* It leaves the sample as the ring's next record. */
static void take_a_sample(void)
{
    volatile char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(page != MAP_FAILED && ioctl(ring.descriptor, PERF_EVENT_IOC_ENABLE, 0) == 0);
    *page = 1;
    REQUIRE(ioctl(ring.descriptor, PERF_EVENT_IOC_DISABLE, 0) == 0);
    REQUIRE(ring_refresh(&ring) && ring.next.header.type == PERF_RECORD_SAMPLE);
}

TEST(events_that_copy_as_much_stack_are_told_apart_by_their_tags)
{
    for (unsigned tag = 0; tag <= RECORDS_MAX_TAG; tag++) {
        open_ring(tag);
        take_a_sample();
        skopa_snapshot snapshot;
        CHECK(records_read_sample(&ring.next, &snapshot) && snapshot.stack_size[0] > 0);
        CHECK_EQUAL(records_read_tag(&ring.next), tag);
    }
}

TEST(a_sample_that_came_late_lacks_the_registers_that_the_kernel_did_not_keep)
{
    open_ring(0);
    take_a_sample();
    skopa_snapshot timely;
    skopa_snapshot late;
    REQUIRE(records_read_sample(&ring.next, &timely));
    ring.next.header.misc = PERF_RECORD_MISC_KERNEL;
    REQUIRE(records_read_sample(&ring.next, &late));
#ifdef __x86_64__
    CHECK_EQUAL(timely.known_registers, 0xffff);
    CHECK_EQUAL(late.known_registers, 0x0ff7);
#else
    CHECK_EQUAL(late.known_registers, timely.known_registers);
#endif
}

static uint32_t flags_after_trimming(struct thread *thread)
{
    const struct tasks tasks = {.has_procfs = true};
    skopa_snapshot snapshot;
    REQUIRE(records_read_sample(&ring.next, &snapshot));
    uint64_t start = 0;
    for (int i = 0; i < SAMPLES_UNTIL_KNOWN; i++)
        start = inspect_stack_start(&tasks, &(struct rings){0}, thread);
    records_trim_stack(&snapshot, start);
    return snapshot.flags;
}

/* `is_holed` points to whether pages are to be missing between the sample and the stack's start. */
__attribute__((no_sanitize("address"))) static void *sample_beneath_a_frame(void *is_holed)
{
    size_t page_size = (size_t)getpagesize();
    char *frame = __builtin_alloca(*(bool *)is_holed ? 2 * page_size : 1);
    __asm__ volatile("" : : "r"(frame) : "memory");
    if (*(bool *)is_holed)
        REQUIRE(madvise(frame + (-(uintptr_t)frame & (page_size - 1)), page_size, MADV_DONTNEED) ==
                0);
    open_ring(0);
    take_a_sample();
    struct thread thread = {.process = &(struct process){.pid = getpid()}, .tid = gettid()};
    CHECK_EQUAL(flags_after_trimming(&thread), *(bool *)is_holed ? SKOPA_SNAPSHOT_PARTIAL : 0);
    return NULL;
}

TEST(a_later_threads_copy_is_partial_only_if_it_stops_at_an_untouched_page)
{
#ifdef __SANITIZE_ADDRESS__
    test_skip("the sanitizer's own storage lies between a thread's stack and its descriptor");
#endif
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        bool is_holed = i;
        REQUIRE(pthread_create(&thread, NULL, sample_beneath_a_frame, &is_holed) == 0 &&
                pthread_join(thread, NULL) == 0);
    }
}
