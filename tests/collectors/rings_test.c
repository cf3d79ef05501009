/* Sharing locked memory, and reading the real kernel's rings. The records are of renaming this
 * thread to a number, so that each one's content and order are known. */
#include "harness.h"

#include "common/event.h"
#include "common/merge.h"
#include "common/records.h"
#include "common/registers.h"
#include "common/timebase.h"

#include <sched.h>
#include <sys/prctl.h>

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

static struct ring_plan plan_for(uint64_t home, uint64_t away, uint64_t allowance)
{
    struct ring_plan plan;
    REQUIRE(ring_plan_make(&(struct ring_demand){4 * MIB, home, away, 4 * KIB}, allowance, &plan));
    return plan;
}

TEST(the_allowance_is_shared_over_the_cpus)
{
    struct ring_plan plan = plan_for(2, 0, 8 * MIB + 516 * KIB * 2);
    CHECK(plan.home_size == 4 * MIB && !plan.limited);
    plan = plan_for(128, 0, 8 * MIB + 516 * KIB * 128);
    CHECK(plan.home_size == 512 * KIB && plan.limited);
    CHECK_EQUAL(plan_for(2, 0, 8 * MIB).home_size, 2 * MIB);
    CHECK(!ring_plan_make(&(struct ring_demand){4 * MIB, 128, 0, 4 * KIB}, MIB, &plan));
    CHECK_EQUAL(plan.home_size, RING_LEAST_SIZE);
}

TEST(a_pinned_rank_spends_its_memory_on_its_own_cpus)
{
    struct ring_plan plan = plan_for(1, 127, UINT64_MAX);
    CHECK(plan.home_size == 4 * MIB && plan.away_size == 256 * KIB);
    plan = plan_for(1, 127, 8 * MIB);
    CHECK(plan.home_size == 4 * MIB && plan.away_size == 16 * KIB && !plan.limited);
}

TEST(a_ring_is_whole_pages_and_holds_several_samples)
{
    struct ring_plan plan;
    CHECK(ring_plan_make(&(struct ring_demand){16 * KIB, 1, 0, 64 * KIB}, UINT64_MAX, &plan));
    CHECK_EQUAL(plan.home_size, 64 * KIB);
    CHECK(ring_plan_make(&(struct ring_demand){3 * MIB, 1, 0, 4 * KIB}, UINT64_MAX, &plan));
    CHECK_EQUAL(plan.home_size, 2 * MIB);
    CHECK_EQUAL(ring_plan_stack_size(256 * KIB, 65528), 65528);
    CHECK_EQUAL(ring_plan_stack_size(64 * KIB, 65528), 16 * KIB);
    CHECK_EQUAL(ring_plan_stack_size(MIB, 1001), 1000);
}

TEST(a_ring_fills_to_half_only_if_the_rest_is_known_to_be_enough)
{
    CHECK_EQUAL(ring_plan_watermark(4 * MIB, 2 * MIB), 2 * MIB);
    CHECK_EQUAL(ring_plan_watermark(2 * MIB, 2 * MIB), 512 * KIB);
    CHECK_EQUAL(ring_plan_watermark(4 * MIB, 0), MIB);
}

/* Of a full copy from address 100,000 on, which wraps after 4,000 of its 10,000 bytes. */
static void check_trimmed(uint64_t stack_start, size_t first, size_t second)
{
    skopa_snapshot snapshot = {.flags = SKOPA_SNAPSHOT_PARTIAL, .stack_size = {4000, 6000}};
    snapshot.registers[REGISTERS_DWARF_SP] = 100000;
    records_trim_stack(&snapshot, stack_start);
    CHECK_EQUAL(snapshot.stack_size[0], first);
    CHECK_EQUAL(snapshot.stack_size[1], second);
    CHECK_EQUAL(snapshot.flags, first + second == 10000 ? SKOPA_SNAPSHOT_PARTIAL : 0);
}

TEST(a_copy_ends_just_above_the_start_of_its_own_stack)
{
    check_trimmed(101000, 1512, 0);
    check_trimmed(105000, 4000, 1512);
    check_trimmed(109900, 4000, 6000);
    check_trimmed(900000, 4000, 6000);
    check_trimmed(99992, 4000, 6000);
}

/* Of a copy of 4,000 bytes, which had room for more. */
static uint32_t flags_of_short_copy(uint64_t distance)
{
    skopa_snapshot snapshot = {.stack_size = {4000}};
    snapshot.registers[REGISTERS_DWARF_SP] = 100000;
    records_trim_stack(&snapshot, 100000 + distance);
    return snapshot.flags;
}

TEST(a_copy_that_ends_below_the_start_of_its_own_stack_is_partial)
{
    CHECK_EQUAL(flags_of_short_copy(30000), SKOPA_SNAPSHOT_PARTIAL);
    CHECK_EQUAL(flags_of_short_copy(3900), 0);
    CHECK_EQUAL(flags_of_short_copy(128 * MIB), 0);
}

struct reading {
    struct rings rings;
    long written;
    long read;
    long misplaced;
    uint64_t lost;
    int gaps;
    long read_before_gap;
};

static void open_rings(struct reading *reading)
{
    struct perf_event_attr attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    attributes.disabled = 0;
    attributes.inherit = 0;
    attributes.comm = 1;
    skopa_error error;
    if (!event_check_access(&error))
        test_skip(error.what);
    *reading = (struct reading){0};
    REQUIRE_OK(rings_open(&reading->rings, &attributes, 0, RING_LEAST_SIZE, &error), &error);
}

static void write_on(struct reading *reading, size_t ring, long count)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET((size_t)reading->rings.items[ring % reading->rings.count].cpu, &cpus);
    REQUIRE(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
    for (long i = 0; i < count; i++) {
        /* Names of two words, so that some are split by the ring's end. */
        char name[24];
        (void)snprintf(name, sizeof name, "#%0*ld", reading->written % 3 ? 14 : 5,
                       reading->written);
        reading->written++;
        REQUIRE(prctl(PR_SET_NAME, name) == 0);
    }
}

static bool take(void *context, const struct ring_record *record)
{
    struct reading *reading = context;
    struct name_record name;
    uint64_t lost;
    if (record->header.type == PERF_RECORD_LOST && records_read_loss(record, &lost))
        reading->lost += lost;
    else if (record->header.type == PERF_RECORD_COMM && records_read_name(record, &name) &&
             name.name[0] == '#')
        reading->misplaced += strtol(name.name + 1, NULL, 10) != reading->read++;
    return true;
}

static void note_gap(void *context)
{
    struct reading *reading = context;
    reading->gaps++;
    reading->read_before_gap = reading->read;
}

static void read_until(struct reading *reading, uint64_t horizon)
{
    CHECK(merge_round(&reading->rings, horizon, &(struct merge_reader){reading, take, note_gap}));
}

TEST(records_of_all_cpus_come_whole_and_in_order_as_the_rings_wrap)
{
    struct reading reading;
    open_rings(&reading);
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 4; i++)
            write_on(&reading, test_random(&seed), (long)(test_random(&seed) % 60));
        read_until(&reading, UINT64_MAX);
    }
    CHECK(reading.written > 10000);
    CHECK_EQUAL(reading.read, reading.written);
    CHECK(reading.misplaced == 0 && reading.lost == 0 && reading.gaps == 0);
    rings_close(&reading.rings);
}

static bool any(const void *context, const struct ring_record *record)
{
    return context != record;
}

TEST(a_round_leaves_what_came_after_its_horizon)
{
    struct reading reading;
    struct timebase timebase;
    open_rings(&reading);
    timebase_init(&timebase);
    write_on(&reading, 1, 5);
    write_on(&reading, 0, 5);
    uint64_t horizon = timebase_now(&timebase);
    write_on(&reading, 1, 3);
    read_until(&reading, horizon);
    CHECK_EQUAL(reading.read, 10);
    CHECK(merge_look_ahead(&reading.rings, any, NULL) > horizon);
    read_until(&reading, timebase_now(&timebase));
    CHECK(reading.read == 13 && reading.misplaced == 0);
    CHECK_EQUAL(merge_look_ahead(&reading.rings, any, NULL), 0);
    rings_close(&reading.rings);
}

TEST(a_loss_that_no_record_follows_is_counted_exactly)
{
    struct reading reading;
    open_rings(&reading);
    write_on(&reading, 1, 5000);
    CHECK(merge_is_pressing(&reading.rings));
    read_until(&reading, UINT64_MAX);
    CHECK(reading.gaps == 1 && reading.read_before_gap == reading.read);
    CHECK(reading.read < 5000 && reading.lost == 0);
    CHECK(rings_settle_losses(&reading.rings));
    read_until(&reading, UINT64_MAX);
    CHECK_EQUAL((uint64_t)reading.read + reading.lost, 5000);
    rings_close(&reading.rings);
}
