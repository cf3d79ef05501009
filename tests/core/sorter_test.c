/* The sorter, in memory and through its temporary file. */
#include "capture/sorter.h"
#include "process.h"

#include <sys/resource.h>

struct numbered {
    skopa_record header;
    skopa_value values[SKOPA_MAX_FIELDS]; /* its duration, its number, and padding */
};

static bool in_order(const struct numbered *first, const struct numbered *second)
{
    if (first->header.time != second->header.time)
        return first->header.time < second->header.time;
    if (first->values[0].u != second->values[0].u)
        return first->values[0].u > second->values[0].u;
    return first->values[1].u < second->values[1].u;
}

static void check_order(struct sorter *sorter, uint64_t count)
{
    struct numbered previous = {0};
    uint64_t seen = 0;
    uint64_t misplaced = 0;
    for (uint32_t taken = 1; taken > 0;) {
        const skopa_record *records[100];
        skopa_error error;
        taken = 100;
        REQUIRE_OK(sorter_take(sorter, records, &taken, &error), &error);
        for (uint32_t i = 0; i < taken; i++, seen++) {
            struct numbered current = {0};
            memcpy(&current, records[i], records[i]->size);
            misplaced += seen > 0 && !in_order(&previous, &current);
            previous = current;
        }
    }
    CHECK_EQUAL(seen, count);
    CHECK_EQUAL(misplaced, 0);
}

/* Times lie in clusters that are `spacing` apart. */
static void check_sorting(size_t memory, uint64_t count, uint64_t spacing)
{
    skopa_error error;
    struct sorter *sorter = sorter_create(memory, ".");
    REQUIRE(sorter);
    uint64_t seed = count;
    for (uint64_t i = 0; i < count; i++) {
        struct numbered record = {.header.time = test_random(&seed) % 1000 * spacing};
        record.header.time += test_random(&seed) % 4;
        record.header.size = (uint16_t)skopa_record_size(2 + (uint32_t)(test_random(&seed) % 63));
        record.values[0].u = test_random(&seed) % 4;
        record.values[1].u = i;
        REQUIRE_OK(sorter_add(sorter, &record.header, record.values[0].u, &error), &error);
    }
    check_order(sorter, count);
    sorter_rewind(sorter);
    check_order(sorter, count);
    sorter_destroy(sorter);
}

TEST(sorting_orders_by_time_then_longest_then_as_added)
{
    check_sorting(64 << 20, 0, 1);
    check_sorting(64 << 20, 20000, 1);
    check_sorting(64 << 20, 20000, UINT64_MAX / 1000);
}

TEST(sorting_more_than_fits_in_memory_leaves_no_file)
{
    check_sorting(100000, 20000, 1234567);
    check_sorting(1, 50, 1);
    CHECK_LACKS(RUN("ls", "-a").out, "sorting");
}

TEST(sorting_needs_no_thread)
{
    struct rlimit usual;
    REQUIRE(getrlimit(RLIMIT_NPROC, &usual) == 0 &&
            setrlimit(RLIMIT_NPROC, &(struct rlimit){0, usual.rlim_max}) == 0);
    check_sorting(100000, 5000, 1);
    REQUIRE(setrlimit(RLIMIT_NPROC, &usual) == 0);
}

TEST(sorting_names_a_folder_that_it_cannot_use)
{
    skopa_error error;
    struct sorter *sorter = sorter_create(1, "absent");
    skopa_record record = {.size = sizeof record};
    REQUIRE(sorter && sorter_add(sorter, &record, 0, &error));
    CHECK(!sorter_add(sorter, &record, 0, &error));
    CHECK_TEXT(error.what, "cannot create a temporary file in absent: no such file or directory");
    sorter_destroy(sorter);
}
