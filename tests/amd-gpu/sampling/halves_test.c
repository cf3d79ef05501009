/* A model of ROCr's two halves, since the real runtime's threads cannot be put in a chosen order.
 */
#include "module/halves.h"

#include "harness.h"

enum { HALF = 100, WATERMARK = 80 };

struct model {
    struct halves halves;
    bool is_thread_on_the_gpus_half;
    size_t filled;
    size_t lost;
};

static void swap(struct model *model)
{
    size_t lost = model->filled > HALF ? model->filled - HALF : 0;
    halves_note_delivery(&model->halves, model->filled - lost, lost);
    model->lost += lost;
    model->filled = 0;
}

static void flush(struct model *model)
{
    swap(model);
    model->is_thread_on_the_gpus_half ^= true;
}

/* The GPU writes in bursts, and then the flushes come. Returns how many samples were lost. */
static size_t run_round(struct model *model, unsigned bursts, size_t burst)
{
    model->lost = 0;
    for (unsigned i = 0; i < bursts; i++) {
        model->filled += burst;
        if (model->is_thread_on_the_gpus_half && model->filled >= WATERMARK)
            swap(model);
    }
    flush(model);
    if (halves_need_second_flush(&model->halves, HALF))
        flush(model);
    halves_end_round(&model->halves);
    return model->lost;
}

TEST(a_runtime_thread_that_waits_for_the_wrong_half_is_put_right_after_one_overflow)
{
    struct model model = {.is_thread_on_the_gpus_half = false};
    CHECK_EQUAL(run_round(&model, 50, 10), 400);
    CHECK_EQUAL(run_round(&model, 50, 10), 0);
    CHECK_EQUAL(run_round(&model, 1, 10), 0);
    CHECK(model.is_thread_on_the_gpus_half);
}

TEST(a_runtime_thread_that_only_cannot_keep_up_stays_on_its_half)
{
    struct model model = {.is_thread_on_the_gpus_half = true};
    CHECK_EQUAL(run_round(&model, 5, 150), 250);
    CHECK(model.is_thread_on_the_gpus_half);
}
