/* An edge is the moment at which the counters are read: the selection turns on or off at that very
 * time, so that each reading lies wholly inside or outside. */
#include "select/selector.h"

#include "arena/channel.h"
#include "base/clock.h"
#include "pipeline/pipeline.h"
#include "pipeline/stream.h"

#include <skopa/schemas.h>

#define SOURCE "selection"
#define RING_SIZE ((size_t)8 << 20)
/* Threads may wait for edges for this part of the run's time, and save up so much of it. */
#define WAITING_SHARE 50
#define WAITING_RESERVE (10 * SKOPA_MILLISECOND)
/* Longer than a thread waits at an edge before it sends its turn. */
#define TURN_PATIENCE (500 * SKOPA_MILLISECOND)

static void pass_on(struct selector *selector, enum transition kind, uint32_t value, uint64_t time,
                    bool at_edge)
{
    struct item_transition item = {time, value, (uint16_t)kind, at_edge};
    stream_send(selector->stream, ITEM_TRANSITION, &item, sizeof item);
}

static uint64_t cut(struct selector *selector)
{
    uint64_t now = clock_now();
    collectors_cut(selector->collectors, now);
    return now;
}

static void pass_turn_on(struct selector *selector, unsigned turns, uint64_t time, bool at_edge)
{
    if (turns_follow(turns, selector->turns))
        selector->turns = turns;
    selector->turn_missed = 0;
    pass_on(selector, TRANSITION_TURN, turns, time, at_edge);
}

/* A source's state is not NULL while its thread is inside. */
static void cross(struct selector *selector, skopa_source *source, uint64_t time, bool at_edge)
{
    int32_t owner = selector->config->scope == SCOPE_THREAD ? source->tid : source->pid;
    source->state = source->state ? NULL : selector;
    pass_on(selector, source->state ? TRANSITION_ENTER : TRANSITION_LEAVE, (uint32_t)owner, time,
            at_edge);
}

static void take_message(void *context, skopa_source *source, uint32_t tag, const void *body,
                         size_t size)
{
    struct selector *selector = context;
    if (size != sizeof(uint64_t))
        return;
    /* A time from the future would wait in the filter for ever. */
    bool at_edge = tag & TAG_AT_EDGE;
    uint64_t time = *(const uint64_t *)body;
    if (time > (at_edge ? selector->edge : selector->channel->drained)) {
        uint64_t now = at_edge ? selector->edge : channel_time(selector->channel);
        time = time < now ? time : now;
    }
    if ((tag & TAG_TRANSITION_MASK) == TRANSITION_TURN)
        pass_turn_on(selector, tag >> TAG_TURNS_SHIFT & TURNS_MASK, time, at_edge);
    else if ((tag & TAG_TRANSITION_MASK) == (source->state ? TRANSITION_LEAVE : TRANSITION_ENTER))
        cross(selector, source, time, at_edge);
}

/* For a process that ended inside a region. */
static void close_source(void *context, skopa_source *source, uint64_t time)
{
    (void)time;
    struct selector *selector = context;
    if (!source->state || selector->is_ending)
        return;
    if (--selector->board->inside <= 0)
        selector->board->counting = false;
    cross(selector, source, cut(selector), true);
}

static bool can_be_reported(const struct selector *selector)
{
    const struct arena *arena = &selector->collectors->services.arena;
    for (size_t i = 0; i < arena->channel_count; i++) {
        if (arena->channels[i]->info.flags & SKOPA_CHANNEL_SELECTS)
            return true;
    }
    return false;
}

static bool open_channel(struct selector *selector, skopa_error *error)
{
    const struct config_selection *config = selector->config;
    struct selection_setup head = {config->scope, (uint32_t)config->region_count};
    skopa_buffer setup = {0};
    skopa_buffer_append(&setup, &head, sizeof head);
    for (size_t i = 0; i < config->region_count; i++)
        skopa_buffer_append(&setup, config->regions[i], strlen(config->regions[i]) + 1);
    skopa_channel_info info = {.size = sizeof info,
                               .kind = SKOPA_CHANNEL_RINGS,
                               .flags = SKOPA_CHANNEL_FAST_CLOCK,
                               .name = SELECTION_CHANNEL,
                               .buffer_size = RING_SIZE,
                               .setup = setup.data,
                               .setup_size = setup.size,
                               .context = selector,
                               .message = take_message,
                               .closed = close_source};
    if (setup.failed)
        skopa_fail_memory(error);
    else
        selector->channel =
            (struct channel *)channels_extension.open(&selector->host.api, &info, error);
    skopa_buffer_free(&setup);
    if (!selector->channel)
        return false;
    selector->channel->why_full = "the program entered regions or paused faster than skopa read, "
                                  "and those visits are left out of the selection";
    selector->stream = selector->channel->api.stream;
    return true;
}

bool selector_prepare(struct selector *selector, const struct config_selection *config,
                      struct collectors *collectors, skopa_error *error)
{
    static const struct plugin no_plugin = {.descriptor.name = SOURCE};
    struct pipeline *pipeline = collectors->services.pipeline;
    *selector = (struct selector){.config = config, .collectors = collectors, .due = UINT64_MAX};
    host_init(&selector->host, &no_plugin, NULL, NULL);
    selector->host.services = &collectors->services;
    if (can_be_reported(selector))
        (void)open_channel(selector, error);
    else if (config->delay || config->duration)
        selector->stream = pipeline_open_stream(pipeline, SOURCE, NULL, error);
    else
        return true;
    if (!selector->stream)
        return false;
    stream_give_priority(selector->stream);
    selector->schema = pipeline_define_schema(pipeline, skopa_schema_selection(), error);
    return selector->schema != 0;
}

bool selector_check(struct selector *selector, skopa_error *error)
{
    const struct config_selection *config = selector->config;
    struct commons *commons = selector->collectors->services.arena.commons;
    if (selector->channel && commons && can_be_reported(selector)) {
        selector->board = &commons->switchboard;
        return true;
    }
    selector->channel = NULL;
    if (config->region_count == 0 && !config->start_paused)
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s, and no collector of this run reports that",
               config->region_count ? "`regions` needs to know when the program is inside them"
                                    : "`start_paused` needs to know when the program resumes");
    return skopa_advise(error, "Add the collector that records the program's markers to "
                               "`collectors`: `skopa list plugins` shows it.\n"
                               "To select by time alone, use --delay and --duration.");
}

static void activate(struct selector *selector)
{
    const struct config_selection *config = selector->config;
    struct item_selection item = {.start = selector->start,
                                  .turns = config->start_paused,
                                  .scope = config->scope,
                                  .schema = selector->schema,
                                  .has_regions = config->region_count > 0,
                                  .is_open = selector->is_open};
    stream_send(selector->stream, ITEM_SELECTION, &item, sizeof item);
    selector->is_active = true;
    selector_describe(selector);
}

static void set_open(struct selector *selector, bool open, uint64_t time)
{
    uint64_t length = open ? selector->config->duration : selector->config->delay;
    selector->is_open = open;
    selector->due = length ? time + length : UINT64_MAX;
    selector->host.api.poll_at(&selector->host.api, selector->due);
    if (selector->board)
        selector->board->open = open;
}

void selector_start(struct selector *selector)
{
    const struct config_selection *config = selector->config;
    selector->start = selector->allowed_at = clock_now();
    selector->turns = config->start_paused;
    set_open(selector, config->delay == 0, selector->start);
    if (selector->board) {
        selector->board->turns = selector->turns;
        selector->board->allowance = selector->allowance = WAITING_RESERVE;
        bell_start(&selector->bell, &selector->board->rung, selector->collectors->services.epoll);
    }
    if (config->region_count || config->start_paused || config->delay || config->duration)
        activate(selector);
}

static void answer(struct selector *selector, unsigned ticket)
{
    selector->board->edge = selector->edge;
    selector->board->answered = selector->answered = ticket;
    futex_wake_all(&selector->board->answered);
}

static void ration(struct selector *selector, uint64_t now)
{
    uint64_t earned = selector->allowance + (now - selector->allowed_at) / WAITING_SHARE;
    uint64_t most = selector->board->waited + WAITING_RESERVE;
    selector->board->allowance = selector->allowance = earned < most ? earned : most;
    selector->allowed_at = now;
}

bool selector_answer(struct selector *selector)
{
    struct switchboard *board = selector->board;
    unsigned rung = board ? board->rung : 0;
    if (board && !selector->is_active && board->turns != 0)
        activate(selector);
    if (!selector->is_active)
        return true;
    if (board && rung != selector->answered) {
        selector->edge = cut(selector);
        answer(selector, rung);
    }
    uint64_t now = clock_now();
    if (board)
        ration(selector, now);
    if (now < selector->due) {
        selector->host.api.poll_at(&selector->host.api, selector->due);
        return true;
    }
    if (selector->is_open)
        return false;
    uint64_t edge = cut(selector);
    pass_on(selector, TRANSITION_OPEN, 0, edge, true);
    set_open(selector, true, edge);
    return true;
}

/* A turn's message is missing if its ring was full, or its process ended before sending it. */
static void recover_turn(struct selector *selector, uint64_t now)
{
    unsigned turns = selector->board->turns & TURNS_MASK;
    if (!turns_follow(turns, selector->turns))
        selector->turn_missed = 0;
    else if (selector->turn_missed == 0)
        selector->turn_missed = now;
    else if (now - selector->turn_missed >= TURN_PATIENCE)
        pass_turn_on(selector, turns, cut(selector), true);
}

void selector_report(struct selector *selector)
{
    if (!selector->is_active)
        return;
    uint64_t watermark = clock_now();
    if (selector->channel) {
        sources_drain(selector->channel, false);
        recover_turn(selector, watermark);
    }
    /* Transitions may then be left in the rings. */
    if (!selector->stream->congested(selector->stream))
        stream_send(selector->stream, ITEM_WATERMARK, &watermark, sizeof watermark);
}

void selector_finish(struct selector *selector, uint64_t time)
{
    selector->is_ending = true;
    if (selector->board) {
        selector->board->open = false;
        if (!selector->is_active && selector->board->turns != 0)
            activate(selector);
    }
    if (selector->is_active) {
        collectors_cut(selector->collectors, selector->edge = time);
        pass_on(selector, TRANSITION_CLOSE, 0, time, true);
        if (selector->channel)
            sources_drain(selector->channel, true);
        stream_send(selector->stream, ITEM_WATERMARK, &(uint64_t){UINT64_MAX}, sizeof(uint64_t));
        selector_explain(selector);
    }
    selector_free(selector);
    if (selector->board)
        answer(selector, selector->board->rung);
}

void selector_free(struct selector *selector)
{
    bell_stop(&selector->bell);
}
