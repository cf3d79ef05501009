/* The records of <skopa/schemas.h> that markers become. */
#include "journal.h"

#define TEXT_OF(number) #number
#define SPELT(macro) TEXT_OF(macro)

bool journal_define(struct journal *journal, const skopa_host *host, skopa_error *error)
{
    return (journal->regions = host->define_schema(host, skopa_schema_regions(), error)) &&
           (journal->marks = host->define_schema(host, skopa_schema_marks(), error)) &&
           (journal->counters = host->define_schema(host, skopa_schema_mark_counters(), error));
}

/* A failure is not remembered: a stray message may hold the id that a later name gets. */
__attribute__((noinline)) static skopa_string_id look_up(struct journal *journal, uint32_t id)
{
    skopa_channel *channel = journal->channel;
    skopa_string_id string = channel->string(channel, id);
    journal->recent[id % RECENT_NAMES] = (struct recent_name){id, string};
    journal->lacked_name |= id == 0;
    return string ? string : skopa_stream_text(channel->stream, "[name not kept]");
}

static inline skopa_string_id name_string(struct journal *journal, uint32_t id)
{
    const struct recent_name *recent = &journal->recent[id % RECENT_NAMES];
    return recent->id == id && recent->string ? recent->string : look_up(journal, id);
}

static inline skopa_string_id category_string(struct journal *journal, uint32_t id)
{
    if (id)
        return name_string(journal, id);
    if (!journal->own_category)
        journal->own_category = skopa_stream_text(journal->channel->stream, "skopa");
    return journal->own_category;
}

static void add_region(struct journal *journal, const struct region *region, uint64_t duration)
{
    skopa_stream *stream = journal->channel->stream;
    skopa_string_id name = name_string(journal, region->name);
    skopa_string_id category = category_string(journal, region->category);
    skopa_value *values = stream->add(stream, journal->regions, region->track, region->start);
    if (!values)
        return;
    values[SKOPA_REGION_NAME].u = name;
    values[SKOPA_REGION_DURATION].u = duration;
    values[SKOPA_REGION_CATEGORY].u = category;
    values[SKOPA_REGION_DEPTH].u = region->depth;
    values[SKOPA_REGION_OPEN].u = duration == SKOPA_MISSING_UNSIGNED;
}

void journal_add_region(struct journal *journal, const struct region *region, uint64_t end)
{
    /* Two processors' counters can differ by a few ticks. */
    add_region(journal, region, end > region->start ? end - region->start : 0);
}

void journal_add_open_region(struct journal *journal, const struct region *region)
{
    add_region(journal, region, SKOPA_MISSING_UNSIGNED);
}

void journal_add_mark(struct journal *journal, skopa_track_id track, uint64_t time, uint32_t name,
                      uint32_t category)
{
    skopa_stream *stream = journal->channel->stream;
    skopa_string_id label = name_string(journal, name);
    skopa_string_id group = category_string(journal, category);
    skopa_value *values = stream->add(stream, journal->marks, track, time);
    if (!values)
        return;
    values[SKOPA_INSTANT_NAME].u = label;
    values[SKOPA_INSTANT_CATEGORY].u = group;
}

void journal_add_counter(struct journal *journal, skopa_track_id track, uint64_t time,
                         uint32_t name, double value)
{
    skopa_stream *stream = journal->channel->stream;
    skopa_string_id label = name_string(journal, name);
    skopa_value *values = stream->add(stream, journal->counters, track, time);
    if (!values)
        return;
    values[SKOPA_COUNTER_NAME].u = label;
    values[SKOPA_COUNTER_VALUE].real = value;
}

void journal_count(struct journal *journal, enum mishap mishap, uint64_t time)
{
    __typeof__(journal->mishaps[0]) *tally = &journal->mishaps[mishap];
    if (tally->count++ == 0)
        tally->from = tally->to = time;
    tally->from = time < tally->from ? time : tally->from;
    tally->to = time > tally->to ? time : tally->to;
}

void journal_report(struct journal *journal)
{
    static const char *const reasons[MISHAPS] = {
        [MISHAP_NO_BEGIN] = "the program ended a region that it had not begun, or had begun "
                            "before a fork",
        [MISHAP_TOO_DEEP] = "a thread had over " SPELT(MAX_DEPTH) " regions open; end each region "
                                                                  "that you begin",
        [MISHAP_TOO_MANY_RANGES] = "over " SPELT(MAX_OPEN_RANGES) " ranges were open at once; stop "
                                                                  "each range that you start",
        [MISHAP_END_UNKNOWN] = "a region's other end may be among the markers that were dropped",
        [MISHAP_MALFORMED] = "the program overwrote a marker before skopa read it",
        [MISHAP_NO_MEMORY] = "skopa had no memory for an open region"};
    skopa_stream *stream = journal->channel->stream;
    for (size_t i = 0; i < MISHAPS; i++) {
        stream->lose(stream, journal->mishaps[i].count, journal->mishaps[i].from,
                     journal->mishaps[i].to, reasons[i]);
        journal->mishaps[i].count = 0;
    }
}
