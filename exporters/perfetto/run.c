/* Draws what the catalog says of the run. */
#include "run.h"

#include "arguments.h"
#include "facts.h"

/* Sets these events apart from the records', whose category is their schema's name. */
#define CATEGORY "skopa"

void run_begin(struct run *run, struct trace *trace, bool live)
{
    *run = (struct run){.trace = trace, .uuid = trace_new_uuid(trace)};
    trace_name_group(trace, run->uuid, live ? "Run (live)" : "Run");
}

static uint64_t number_fact(const struct run *run, const char *key, uint64_t otherwise)
{
    uint64_t number;
    return facts_number(run->trace->catalog, key, &number) ? number : otherwise;
}

uint64_t run_start_time(const struct run *run)
{
    return number_fact(run, "window_from_ns", 0);
}

uint64_t run_clamp_time(const struct run *run, uint64_t time)
{
    uint64_t from = run_start_time(run);
    uint64_t to = number_fact(run, "window_to_ns", UINT64_MAX);
    return time < from ? from : time > to ? to : time;
}

uint64_t run_end_time(const struct run *run)
{
    return run_clamp_time(run, number_fact(run, "duration_ns", 0));
}

struct packet run_open_event(struct trace *trace, uint64_t time, enum event_type type,
                             uint64_t track, const char *name)
{
    struct packet packet = trace_open_event(trace, time, type, track);
    protobuf_add_text(&trace->packets, EVENT_CATEGORY, CATEGORY);
    protobuf_add_text(&trace->packets, EVENT_NAME, name);
    return packet;
}

static void end_slice(const struct run *run, uint64_t track)
{
    trace_close_packet(run->trace,
                       trace_open_event(run->trace, run_end_time(run), TYPE_END, track));
}

void run_add_banner(const struct run *run, uint64_t group, const char *row, const char *text,
                    const char *remedy)
{
    struct trace *trace = run->trace;
    uint64_t start = run_start_time(run);
    uint64_t lane = trace_add_track(trace, start, group, row);
    struct packet packet = run_open_event(trace, start, TYPE_BEGIN, lane, text);
    if (*remedy)
        arguments_add_text(trace, "remedy", remedy);
    trace_close_packet(trace, packet);
    end_slice(run, lane);
}

void run_add_notice(struct run *run, const skopa_notice *notice)
{
    skopa_buffer name = {0};
    skopa_buffer_printf(&name, "%s%s%s", notice->source, *notice->source ? ": " : "", notice->what);
    run_add_banner(run, run->uuid, "notices", trace_text(run->trace, &name), notice->remedy);
    skopa_buffer_free(&name);
    run->notice_count++;
}

/* This slice also makes the time line reach both ends of the run. */
static void add_facts(const struct run *run, uint64_t track)
{
    struct trace *trace = run->trace;
    const skopa_catalog *catalog = trace->catalog;
    const char *command = catalog->find_fact(catalog, "command");
    struct packet packet =
        run_open_event(trace, run_start_time(run), TYPE_BEGIN, track, command ? command : "run");
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_FACTS); id++) {
        const skopa_fact *fact = catalog->fact(catalog, id);
        arguments_add_text(trace, fact->key, fact->value);
    }
    trace_close_packet(trace, packet);
    end_slice(run, track);
}

static const char *final_title(const struct run *run)
{
    if (number_fact(run, "complete", 1) == 0)
        return "Run (INCOMPLETE)";
    if (run->lost_records)
        return "Run (records lost)";
    if (facts_widening(run->trace->catalog))
        return "Run (a part)";
    if (run->lacks_ranks)
        return "Run (some ranks)";
    return run->notice_count > 0 ? "Run (see notices)" : "Run";
}

void run_finish(struct run *run)
{
    struct trace *trace = run->trace;
    const skopa_catalog *catalog = trace->catalog;
    uint64_t track = trace_add_track(trace, run_start_time(run), run->uuid, "facts");
    add_facts(run, track);
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_NOTICES); id++)
        run_add_notice(run, catalog->notice(catalog, id));
    trace_name_group(trace, run->uuid, final_title(run));
    /* Perfetto loads a file that was cut short without a word, so only this shows it whole. */
    trace_close_packet(
        trace, run_open_event(trace, run_end_time(run), TYPE_INSTANT, track, "end of trace"));
}
