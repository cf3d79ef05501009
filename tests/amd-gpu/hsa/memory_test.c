/* Copies and allocations. The runtime makes some of its own, which are smaller than the scenes'. */
#include "recording.h"

#define OUR_COPIES "memory_copies c where size >= 500000"
#define OUR_ALLOCATIONS "gpu_allocations where size >= 1 << 20"

/* The scenes' second GPU, which on a machine with one is the first. */
static const char *second_gpu(void)
{
    return query("select min(1, max(device)) from gpu_devices");
}

TEST(copies_of_every_kind_have_their_direction_devices_and_bytes)
{
    while (next_runtime()) {
        SUCCEED(record("copies", ""));
        check_all_kernels(2);
        const char *second = second_gpu();
        CHECK_TEXT(query("select size, replace(name, 'MEMORY_COPY_', ''),"
                         " src_gpu, dst_gpu, region from " OUR_COPIES " order by end"),
                   test_format("906000|HOST_TO_DEVICE||0|chain\n"
                               "905000|DEVICE_TO_DEVICE|0|0|chain\n"
                               "904000|DEVICE_TO_DEVICE|0|%s|chain\n"
                               "903000|DEVICE_TO_DEVICE|%s|0|chain\n"
                               "902000|DEVICE_TO_HOST|0||chain\n"
                               "901000|HOST_TO_HOST|||chain\n"
                               "600000|HOST_TO_DEVICE||%s|\n"
                               "601000|DEVICE_TO_HOST|%s||\n"
                               "501000|HOST_TO_DEVICE||%s|\n"
                               "500000|DEVICE_TO_HOST|%s||",
                               second, second, second, second, second, second));
        CHECK_TEXT(query("select count(*) from " OUR_COPIES " and tid = pid"
                         " and (abs(bytes_per_second - size * 1e9 / duration) <= 1"
                         " or bytes_per_second is null and size = 901000)"),
                   "10");
        /* All but the copy within the host go through a GPU. */
        if (!amd_rig_is_real())
            CHECK_TEXT(query("select count(*) from origin, ran_copies r, " OUR_COPIES
                             " and bytes = size and c.start + time <= r.start + 1000"
                             " and c.start + time + duration >= r.end - 5000"),
                       "9");
    }
}

TEST(copies_pass_hundreds_that_are_held_back_and_a_spinning_wait_keeps_its_timeout)
{
    while (next_runtime()) {
        SUCCEED(record("backlog", ""));
        CHECK_TEXT(query("select size, count(*) from memory_copies where size in (1111, 2222)"
                         " group by size order by max(end); select * from losses"),
                   "2222|40\n1111|300");
    }
}

TEST(a_copy_that_is_left_out_does_not_get_the_times_of_its_signals_last_kernel)
{
    while (next_runtime()) {
        test_write_file("own.csv", SUCCEED(record("timing", "copies: false")).out);
        amend("create table own(kind text, size int, start int, end int)");
        amend(".import --csv own.csv own");
        CHECK_TEXT(query("select count(*) from own k join own c using (size)"
                         " where k.kind = 'kernel' and c.kind = 'copy' and c.start > k.start"),
                   "4");
    }
}

TEST(allocations_and_frees_add_up_to_the_memory_in_use_on_each_gpu)
{
    while (next_runtime_on_stand_in()) {
        const char *addresses = SUCCEED(record("allocations", "")).out;
        CHECK_TEXT(query("select name, device, size / 1048576.0 from " OUR_ALLOCATIONS
                         " order by time_ns"),
                   "allocate|0|1.0\nallocate|0|2.0\nallocate|1|4.0\nallocate||8.0\nfree|0|1.0\n"
                   "allocate|0|16.0\nfree||8.0\nfree|1|4.0\nfree|0|2.0\nfree|0|16.0");
        CHECK_TEXT(test_format("%s\n", query("select address from " OUR_ALLOCATIONS
                                             " and name = 'allocate' order by time_ns")),
                   addresses);
        CHECK_TEXT(query("select device, bytes / 1048576.0 from gpu_memory order by time_ns"),
                   "0|1.0\n0|3.0\n1|4.0\n0|2.0\n0|18.0\n1|0.0\n0|16.0\n0|0.0");
    }
}

TEST(copies_and_allocations_can_be_left_out)
{
    while (next_runtime()) {
        SUCCEED(record("copies", "copies: false, allocations: false"));
        check_all_kernels(2);
        CHECK_TEXT(query("select count(*) from gpu_launches;"
                         "select name from sqlite_schema"
                         " where name in ('gpu_allocations', 'gpu_memory')"),
                   "2");
    }
}
