/* Address spaces over time, against a plain list of everything that happened. */
#include "harness.h"
#include "unwind/space.h"

#define PAGE UINT64_C(4096)
#define PAGES 24
#define MODULES 5

static struct module modules[MODULES];
static struct spaces spaces;

static void map(int32_t pid, uint64_t time, uint64_t page, uint64_t pages, int module)
{
    struct mapping mapping = {page * PAGE, (page + pages) * PAGE, 0, time,
                              FOREVER,     &modules[module]};
    REQUIRE(spaces_map(&spaces, pid, &mapping));
}

static const struct mapping *find(int32_t pid, uint64_t time, uint64_t page)
{
    const struct space *space = spaces_find(&spaces, pid, time);
    return space && space->layout ? layout_find(space->layout, page * PAGE, time) : NULL;
}

static long module_at(int32_t pid, uint64_t time, uint64_t page)
{
    const struct mapping *mapping = find(pid, time, page);
    return mapping ? mapping->module - modules : -1;
}

static void finish(void)
{
    spaces_free(&spaces);
    for (size_t i = 0; i < MODULES; i++)
        CHECK_EQUAL(modules[i].mapping_count, 0);
}

struct event {
    uint64_t page;
    uint64_t pages;
    int module;
};

/* Event N happened at time N + 1. */
static bool matches_history(const struct event *events, size_t time, uint64_t page)
{
    const struct mapping *found = find(7, time, page);
    for (size_t i = time; i-- > 0;) {
        if (page - events[i].page < events[i].pages)
            return found && found->module == &modules[events[i].module] &&
                   found->file_offset + page * PAGE - found->start ==
                       (page - events[i].page) * PAGE;
    }
    return !found;
}

TEST(an_address_resolves_to_what_was_mapped_there_at_the_time)
{
    enum { EVENTS = 30 };
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        struct event events[EVENTS];
        REQUIRE(spaces_exec(&spaces, 0, 7));
        for (size_t i = 0; i < EVENTS; i++) {
            events[i] = (struct event){test_random(&seed) % PAGES, 1 + test_random(&seed) % 8,
                                       (int)(test_random(&seed) % MODULES)};
            map(7, i + 1, events[i].page, events[i].pages, events[i].module);
        }
        /* A second stream reports the same, later. */
        for (size_t i = 0; round % 2 && i < EVENTS; i++)
            map(7, i + 1, events[i].page, events[i].pages, events[i].module);
        int wrong = 0;
        for (size_t time = 0; time <= EVENTS; time++) {
            for (uint64_t page = 0; page < PAGES + 8; page++)
                wrong += !matches_history(events, time, page);
        }
        CHECK_EQUAL(wrong, 0);
        finish();
    }
}

TEST(a_fork_copies_an_exec_clears_and_late_snapshots_see_the_past)
{
    map(1, 10, 0, 1, 0);
    REQUIRE(spaces_fork(&spaces, 20, 1, 2));
    CHECK(spaces_find(&spaces, 1, 20)->layout == spaces_find(&spaces, 2, 20)->layout);
    map(1, 30, 0, 1, 1);
    map(2, 30, 1, 1, 2);
    REQUIRE(spaces_exec(&spaces, 40, 2));
    map(2, 50, 1, 1, 3);
    spaces_exit(&spaces, 60, 2);
    REQUIRE(spaces_fork(&spaces, 70, 1, 2));
    CHECK_EQUAL(module_at(1, 35, 0), 1);
    CHECK_EQUAL(module_at(1, 35, 1), -1);
    CHECK_EQUAL(module_at(2, 15, 0), -1);
    CHECK_EQUAL(module_at(2, 35, 0), 0);
    CHECK_EQUAL(module_at(2, 35, 1), 2);
    CHECK_EQUAL(module_at(2, 55, 0), -1);
    CHECK_EQUAL(module_at(2, 55, 1), 3);
    CHECK_EQUAL(module_at(2, 75, 0), 1);
    CHECK_EQUAL(module_at(2, 75, 1), -1);
    finish();
}

TEST(an_exec_reported_again_by_a_slower_stream_loses_no_mapping)
{
    REQUIRE(spaces_exec(&spaces, 10, 1));
    map(1, 20, 0, 1, 4);
    REQUIRE(spaces_exec(&spaces, 11, 1));
    CHECK_EQUAL(module_at(1, 30, 0), 4);
    finish();
}

TEST(a_collector_inside_the_program_wipes_nothing_of_one_that_follows_it)
{
    /* The follower's reports come before, amid and after the other's. */
    for (int turn = 0; turn < 4; turn++) {
        for (int step = 0; step < 4; step++) {
            if (step == turn) {
                REQUIRE(spaces_exec(&spaces, 10, 2));
                map(2, 11, 0, 1, 0);
            }
            if (step == 0)
                REQUIRE(spaces_enter(&spaces, 20, 1, 2));
            else if (step == 1)
                map(2, 30, 1, 1, 1);
            else if (step == 2)
                spaces_leave(&spaces, 31, 2);
        }
        map(2, 40, 2, 1, 2);
        for (int page = 0; page < 3; page++)
            CHECK_EQUAL(module_at(2, 50, (uint64_t)page), page);
        CHECK_EQUAL(spaces_find(&spaces, 2, 50)->parent, 1);
        finish();
    }
}

TEST(a_process_that_nobody_follows_starts_afresh_when_it_is_entered_again)
{
    REQUIRE(spaces_enter(&spaces, 10, 1, 2));
    map(2, 11, 0, 1, 0);
    REQUIRE(spaces_enter(&spaces, 20, 1, 2));
    spaces_leave(&spaces, 30, 2);
    CHECK_EQUAL(module_at(2, 15, 0), 0);
    CHECK_EQUAL(module_at(2, 25, 0), -1);
    CHECK_EQUAL(spaces_find(&spaces, 2, 25)->until, 30);
    finish();
}

TEST(what_has_ended_is_forgotten_so_memory_stays_flat)
{
    const uint64_t step = 10 * SKOPA_MILLISECOND;
    const size_t remembered = SPACE_MEMORY / step;
    for (int32_t i = 1; i <= 20000; i++) {
        uint64_t time = (uint64_t)i * step;
        map(1, time, 0, 1, i % 2);
        REQUIRE(spaces_fork(&spaces, time + 1, 1, i + 1) && spaces_exec(&spaces, time + 2, i + 1));
        map(i + 1, time + 3, 0, 1, 2);
        spaces_exit(&spaces, time + 4, i + 1);
    }
    CHECK_BETWEEN(spaces.all.capacity, 2 * remembered, 10 * remembered);
    CHECK_BETWEEN(modules[2].mapping_count, remembered, 5 * remembered);
    CHECK_BETWEEN(spaces_find(&spaces, 1, FOREVER)->layout->replaced.count, remembered,
                  5 * remembered);
    CHECK_EQUAL(module_at(19801, 19800 * step + 3, 0), 2);
    finish();
}
