/* Draws each rank's life, and beneath it the phases that its main thread's samples show. */
#include "ranks.h"

#include "arguments.h"
#include "layout.h"

#include <facts.h>
#include <ranks/jobs.h>
#include <skopa/schemas.h>
#include <table/number.h>

#include <inttypes.h>

/* With no sample for so many periods, the thread was off its CPU or in the kernel. */
#define PERIODS_IN_A_GAP 20

void ranks_add_name(const skopa_catalog *catalog, uint32_t id, bool with_host, skopa_buffer *out)
{
    uint32_t highest = catalog->rank(catalog, catalog->count(catalog, SKOPA_CATALOG_RANKS))->number;
    skopa_buffer_printf(out, "rank %0*" PRIu32, snprintf(NULL, 0, "%" PRIu32, highest),
                        catalog->rank(catalog, id)->number);
    const char *host = with_host ? catalog->find_rank_fact(catalog, id, "host") : NULL;
    if (host)
        skopa_buffer_printf(out, " on %s", host);
}

/* A closed group shows nothing but its title. */
static void set_title(const struct ranks *ranks)
{
    struct trace *trace = ranks->run->trace;
    skopa_buffer title = {0};
    skopa_buffer_add_text(&title, "Ranks (");
    uint64_t error;
    if (!facts_number(trace->catalog, "clock_error_ns", &error)) {
        skopa_buffer_add_text(&title, "clocks MAY DIFFER");
    } else if (error == 0) {
        skopa_buffer_add_text(&title, "one clock");
    } else {
        skopa_buffer_add_text(&title, "clocks within ");
        number_add_duration(&title, (double)error);
    }
    skopa_buffer_add_char(&title, ')');
    trace_name_group(trace, ranks->uuid, trace_text(trace, &title));
    skopa_buffer_free(&title);
}

void ranks_init(struct ranks *ranks, struct run *run, uint64_t most)
{
    const skopa_catalog *catalog = run->trace->catalog;
    *ranks = (struct ranks){.run = run,
                            .count = catalog->count(catalog, SKOPA_CATALOG_RANKS),
                            .runtimes.catalog = catalog};
    if (ranks->count == 0)
        return;
    size_t drawn = most > 0 && most < ranks->count ? most : ranks->count;
    (void)trace_allocated(run->trace, SKOPA_ARRAY_REACH(&ranks->rows, drawn));
    ranks->uuid = trace_new_uuid(run->trace);
    set_title(ranks);
}

void ranks_free(struct ranks *ranks)
{
    SKOPA_ARRAY_FREE(&ranks->rows);
    runtimes_free(&ranks->runtimes);
}

static uint64_t row_uuid(struct ranks *ranks, uint32_t id)
{
    struct trace *trace = ranks->run->trace;
    struct rank_row *row = &ranks->rows.items[id];
    if (!row->uuid) {
        skopa_buffer name = {0};
        ranks_add_name(trace->catalog, id, true, &name);
        row->uuid = trace_add_track(trace, 0, ranks->uuid, trace_text(trace, &name));
        skopa_buffer_free(&name);
    }
    return row->uuid;
}

static skopa_string_id function_of(const skopa_catalog *catalog, skopa_stack_id id)
{
    return id ? catalog->frame(catalog, catalog->stack(catalog, id)->frame)->function : 0;
}

/* The outer part of `one` in which `other` has the same functions, at whatever addresses. */
static skopa_stack_id shared_callers(const skopa_catalog *catalog, skopa_stack_id one,
                                     skopa_stack_id other)
{
    skopa_stack_id shared = one;
    while (one && other && one != other) {
        const skopa_stack *first = catalog->stack(catalog, one);
        const skopa_stack *second = catalog->stack(catalog, other);
        if (first->depth > second->depth ||
            (first->depth == second->depth &&
             function_of(catalog, one) != function_of(catalog, other)))
            shared = first->caller;
        one = first->depth >= second->depth ? first->caller : one;
        other = second->depth >= first->depth ? second->caller : other;
    }
    return one == other ? shared : 0;
}

static void draw_phase(struct ranks *ranks, uint32_t id)
{
    struct trace *trace = ranks->run->trace;
    struct phase *phase = &ranks->rows.items[id].phase;
    if (phase->samples == 0)
        return;
    uint64_t row = row_uuid(ranks, id);
    const char *name = runtimes_function(&ranks->runtimes, phase->stack);
    struct packet packet = trace_open_event(trace, phase->start, TYPE_BEGIN, row);
    protobuf_add_text(&trace->packets, EVENT_CATEGORY,
                      phase->is_in_mpi ? "sampled in MPI" : "sampled outside MPI");
    protobuf_add_text(&trace->packets, EVENT_NAME, name ? name : "[outside MPI]");
    arguments_add_number(trace, "samples", phase->samples);
    trace_close_packet(trace, packet);
    trace_close_packet(trace, trace_open_event(trace, phase->end, TYPE_END, row));
    phase->samples = 0;
}

static uint64_t life_start(const struct ranks *ranks, uint32_t id)
{
    const skopa_catalog *catalog = ranks->run->trace->catalog;
    return run_clamp_time(ranks->run, catalog->rank(catalog, id)->start);
}

/* `next` is one sample, over the period before it. */
static void extend_phase(struct ranks *ranks, uint32_t id, struct phase next)
{
    const skopa_catalog *catalog = ranks->runtimes.catalog;
    struct phase *phase = &ranks->rows.items[id].phase;
    /* The slice of the rank's life is written last, and encloses only what begins after it. */
    if (phase->end == 0)
        phase->end = life_start(ranks, id) + 1;
    if (next.end <= phase->end)
        return;
    bool follows =
        phase->samples > 0 && (next.end - phase->end) / PERIODS_IN_A_GAP < next.end - next.start;
    if (follows && phase->is_in_mpi == next.is_in_mpi &&
        (!next.is_in_mpi ||
         function_of(catalog, phase->stack) == function_of(catalog, next.stack))) {
        if (!next.is_in_mpi)
            phase->stack = shared_callers(catalog, phase->stack, next.stack);
        phase->end = next.end;
        phase->samples++;
        return;
    }
    draw_phase(ranks, id);
    next.start = next.start > phase->end ? next.start : phase->end;
    *phase = next;
}

void ranks_add_sample(struct ranks *ranks, const skopa_record *record)
{
    const skopa_catalog *catalog = ranks->runtimes.catalog;
    const skopa_track *track = catalog->track(catalog, record->track);
    const skopa_value *values = skopa_record_values(record);
    skopa_stack_id stack = (skopa_stack_id)values[SKOPA_SAMPLE_STACK].u;
    uint64_t period = values[SKOPA_SAMPLE_WEIGHT].u;
    if (!track || !track->rank || track->tid != track->pid || !stack ||
        period == SKOPA_MISSING_UNSIGNED)
        return;
    if (!trace_had_memory(ranks->run->trace, runtimes_judge(&ranks->runtimes, stack)))
        return;
    skopa_stack_id call = runtimes_mpi_call(&ranks->runtimes, stack);
    extend_phase(ranks, track->rank,
                 (struct phase){.start = record->time > period ? record->time - period : 0,
                                .end = record->time,
                                .samples = 1,
                                .is_in_mpi = call != 0,
                                .stack = call ? call : stack});
}

static void add_state(const skopa_catalog *catalog, uint32_t id, skopa_buffer *out)
{
    const skopa_rank *rank = catalog->rank(catalog, id);
    const char *command = catalog->find_rank_fact(catalog, id, "command");
    const char *signal = catalog->find_rank_fact(catalog, id, "signal");
    if (rank->problem)
        skopa_buffer_printf(out, "%s: %s",
                            rank->state == SKOPA_RANK_MISSING ? "MISSING" : "INCOMPLETE",
                            rank->problem);
    else if (signal)
        skopa_buffer_printf(out, "KILLED by %s", signal);
    else if (rank->state == SKOPA_RANK_FILTERED)
        skopa_buffer_add_text(out, "left out by the filter");
    else
        skopa_buffer_add_text(out, command ? command : "run");
}

/* A rank whose length is not known has its state across the whole time line. */
static void draw_life(struct ranks *ranks, uint32_t id)
{
    static const char *const keys[] = {"command",           "host",          "pid",
                                       "exit_status",       "start_unix_ns", "clock_error_ns",
                                       "clock_synchronised"};
    struct trace *trace = ranks->run->trace;
    const skopa_catalog *catalog = trace->catalog;
    uint64_t end = run_end_time(ranks->run);
    if (jobs_time(catalog, id, "duration_ns", &end))
        end = run_clamp_time(ranks->run, end);
    uint64_t sampled_end = ranks->rows.items[id].phase.end;
    uint64_t row = row_uuid(ranks, id);
    skopa_buffer name = {0};
    add_state(catalog, id, &name);
    struct packet packet =
        run_open_event(trace, life_start(ranks, id), TYPE_BEGIN, row, trace_text(trace, &name));
    for (size_t i = 0; i < SKOPA_COUNT_OF(keys); i++) {
        const char *value = catalog->find_rank_fact(catalog, id, keys[i]);
        if (value)
            arguments_add_text(trace, keys[i], value);
    }
    trace_close_packet(trace, packet);
    trace_close_packet(
        trace, trace_open_event(trace, end > sampled_end ? end : sampled_end, TYPE_END, row));
    skopa_buffer_free(&name);
}

static void tell_of_clocks(const struct ranks *ranks, const skopa_export_host *host)
{
    const char *clocks = host->catalog->find_fact(host->catalog, "clocks");
    if (!clocks)
        return;
    run_add_banner(ranks->run, ranks->uuid, "clocks", clocks, "");
    uint64_t error;
    if (facts_number(host->catalog, "clock_error_ns", &error) && error == 0)
        return;
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "%s", clocks);
    host->notice(host, &notice);
}

static void tell_of_others(const struct ranks *ranks, const skopa_export_host *host)
{
    skopa_error notice;
    skopa_fail(&notice, SKOPA_ERROR_LIMIT,
               "the trace has only the lowest %zu of %" PRIu32 " ranks, so that the UI can load it",
               ranks->rows.count - 1, ranks->count);
    skopa_advise(&notice,
                 "Find those that stand out with `skopa report RUN --view ranks`, and choose "
                 "them with --ranks LIST.");
    skopa_advise(&notice, "To export all: --set exporters.perfetto.max_ranks=0");
    run_add_notice(ranks->run, &(skopa_notice){"perfetto", notice.what, notice.remedy, ""});
    host->notice(host, &notice);
    ranks->run->lacks_ranks = true;
}

void ranks_finish(struct ranks *ranks, const skopa_export_host *host)
{
    if (ranks->rows.count == 0)
        return;
    tell_of_clocks(ranks, host);
    for (uint32_t id = 1; id < ranks->rows.count; id++) {
        draw_phase(ranks, id);
        draw_life(ranks, id);
    }
    uint64_t size;
    if (facts_number(host->catalog, "rank_count", &size) && ranks->count < size)
        ranks->run->lacks_ranks = true;
    if (!ranks_are_drawing(ranks, ranks->count))
        tell_of_others(ranks, host);
    set_title(ranks);
}
