/* Counts are not charged to functions yet. */
#include "common/counting/attribution.h"

struct attribution *attribution_create(const skopa_host *host,
                                       const struct attribution_group *groups, size_t count,
                                       double cycle_rate, skopa_error *error)
{
    (void)host, (void)groups, (void)count, (void)cycle_rate;
    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "this build cannot count by function");
    return NULL;
}

bool attribution_attach(struct attribution *attribution, pid_t pid, skopa_error *error)
{
    (void)attribution, (void)pid, (void)error;
    return false;
}

bool attribution_poll(struct attribution *attribution, skopa_error *error)
{
    (void)attribution, (void)error;
    return false;
}

bool attribution_stop(struct attribution *attribution, skopa_error *error)
{
    (void)attribution, (void)error;
    return false;
}

void attribution_destroy(struct attribution *attribution)
{
    (void)attribution;
}

uint64_t attribution_least_turn(const struct attribution *attribution)
{
    (void)attribution;
    return 0;
}

void attribution_switch(struct attribution *attribution, size_t index, bool on)
{
    (void)attribution, (void)index, (void)on;
}
