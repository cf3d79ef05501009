/* Which dispatch a sample belongs to, in a ring of four slots. */
#include "module/ledger.h"

#include "harness.h"

#define US UINT64_C(1000)

static struct ledger ledger = {.slot_count = 4};

/* Its id is 100 more than its packet. */
static void place(uint64_t packet, uint64_t time)
{
    ledger_place(&ledger, &(skopa_gpu_dispatch){.id = 100 + packet, .packet = packet}, time);
}

static void finish(uint64_t packet, uint64_t start, uint64_t end)
{
    ledger_finish(&ledger, 100 + packet, start, end, end);
}

static int64_t packet_at(uint32_t slot, uint64_t time)
{
    const skopa_gpu_dispatch *dispatch = ledger_find(&ledger, slot, time);
    return dispatch ? (int64_t)dispatch->packet : -1;
}

TEST(a_running_kernel_keeps_its_samples_though_its_slot_has_been_filled_again)
{
    place(1, 10 * US);
    place(5, 20 * US);
    CHECK_EQUAL(packet_at(1, 5000 * US), 1);
    finish(1, 15 * US, 6000 * US);
    CHECK_EQUAL(packet_at(1, 5000 * US), 1);
    CHECK_EQUAL(packet_at(1, 6002 * US), 1);
    CHECK_EQUAL(packet_at(1, 6100 * US), 5);
    ledger_free(&ledger);
}

TEST(a_sample_goes_to_the_lap_that_ran_at_its_time_where_some_slots_held_no_kernel)
{
    for (uint64_t packet = 0; packet < 400; packet++) {
        if (packet % 3 == 0)
            continue;
        place(packet, packet * 10 * US);
        finish(packet, (packet * 10 + 50) * US, (packet * 10 + 59) * US);
    }
    for (uint64_t packet = 1; packet < 400; packet += packet % 3) {
        for (uint64_t offset = 47; offset <= 62; offset += 5)
            CHECK_EQUAL(packet_at(packet % 4, (packet * 10 + offset) * US), (int64_t)packet);
    }
    ledger_free(&ledger);
}

TEST(a_long_kernel_has_its_samples_after_later_ones_in_its_slot_have_come_and_gone)
{
    place(2, 10 * US);
    place(6, 20 * US);
    finish(6, 30 * US, 90 * US);
    CHECK_EQUAL(packet_at(2, 50 * US), 6);
    CHECK_EQUAL(packet_at(2, 500 * US), 2);
    ledger_free(&ledger);
}

TEST(a_sample_far_from_every_dispatch_in_its_slot_belongs_to_none)
{
    place(2, 9000 * US);
    finish(2, 9100 * US, 9200 * US);
    CHECK_EQUAL(packet_at(2, 9150 * US), 2);
    CHECK_EQUAL(packet_at(3, 9150 * US), -1);
    CHECK_EQUAL(packet_at(1, 9150 * US), -1);
    CHECK_EQUAL(packet_at(2, 2000 * US), -1);
    CHECK_EQUAL(packet_at(2, 20000 * US), -1);
    ledger_free(&ledger);
}

TEST(only_dispatches_known_to_have_finished_before_a_flush_are_forgotten)
{
    for (uint64_t packet = 0; packet < 3; packet++)
        place(packet, US);
    finish(1, 2 * US, 3 * US);
    ledger_finish(&ledger, 102, 2 * US, 3 * US, 60000 * US);
    ledger_retire(&ledger, 50000 * US);
    CHECK_EQUAL(ledger.entries.count, 2);
    CHECK_EQUAL(packet_at(0, 55000 * US), 0);
    CHECK_EQUAL(packet_at(2, 3 * US), 2);
    ledger_free(&ledger);
}
