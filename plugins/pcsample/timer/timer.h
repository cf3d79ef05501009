/* Sampling on CPU timers inside the program: `method: timer`. The functions follow the collector's
 * callbacks. */
#ifndef TIMER_TIMER_H
#define TIMER_TIMER_H

#include "../options.h"

struct timer;

enum skopa_availability timer_probe(const struct options *options, skopa_error *why);
struct timer *timer_open(const skopa_host *host, skopa_stream *stream,
                         const struct options *options, skopa_error *error);
bool timer_prepare(struct timer *timer, const skopa_launch *launch, skopa_error *error);
void timer_start(struct timer *timer);
bool timer_poll(struct timer *timer, skopa_error *error);
bool timer_cut(struct timer *timer, uint64_t time, skopa_error *error);
bool timer_stop(struct timer *timer, skopa_error *error);
void timer_close(struct timer *timer); /* takes NULL */

#endif
