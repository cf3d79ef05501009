#include "bench.h"

#include "base/clock.h"
#include "capture/reader.h"
#include "capture/writer.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    struct resolver resolver;
    skopa_buffer request; /* not yet unwound */
    skopa_buffer trace;
    skopa_value values[1];
    struct capture_writer *writer;
    struct reader *reader;
} bench;

static void deliver(void)
{
    bench.trace.size = 0;
    if (bench.request.size > 0)
        bench.resolver.unwind(bench.resolver.self, bench.request.data, bench.request.size,
                              &bench.trace);
    bench.request.size = 0;
    REQUIRE(!bench.trace.failed);
}

void *stream_defer(skopa_stream *stream, size_t size)
{
    (void)stream;
    deliver();
    void *room = skopa_buffer_reserve(&bench.request, size);
    REQUIRE(room);
    bench.request.size = size;
    return room;
}

skopa_value *stream_defer_record(skopa_stream *stream, skopa_schema_id schema, skopa_track_id track,
                                 uint64_t time, size_t size, void **request)
{
    (void)schema, (void)track, (void)time;
    *request = stream_defer(stream, size);
    return bench.values;
}

void bench_open(void)
{
    skopa_error error;
    (void)unlink("bench.skopa");
    REQUIRE_OK(symbols_create(&bench.resolver, &error), &error);
    bench.writer = capture_writer_create("bench.skopa", &error);
    REQUIRE_OK(bench.writer, &error);
    bench.reader = reader_open("bench.skopa", &(struct read_options){.follow = true}, &error);
    REQUIRE_OK(bench.reader, &error);
}

void bench_close(void)
{
    reader_close(bench.reader);
    capture_writer_destroy(bench.writer);
    symbols_destroy(&bench.resolver);
    skopa_buffer_free(&bench.request);
    skopa_buffer_free(&bench.trace);
}

const char *build_id_text(const char *path)
{
    const char *label = "Build ID: ";
    const char *found = strstr(RUN("readelf", "-n", path).out, label);
    found = found ? found + strlen(label) : "";
    return test_format("%.*s", (int)strcspn(found, "\n"), found);
}

skopa_mapping bench_mapping(const char *path)
{
    struct stat status;
    skopa_mapping mapping = {.size = sizeof mapping, .pid = BENCH_PID, .start = BENCH_BASE};
    mapping.path = test_keep(realpath(path, NULL));
    REQUIRE(stat(path, &status) == 0);
    mapping.length = (uint64_t)status.st_size;
    for (const char *id = build_id_text(path); *id; id += 2)
        mapping.build_id[mapping.build_id_size++] =
            (uint8_t)strtoul(test_format("%.2s", id), NULL, 16);
    mapping.inode = mapping.build_id_size ? 0 : status.st_ino;
    mapping.time = clock_now();
    return mapping;
}

void bench_map(const char *path)
{
    skopa_mapping mapping = bench_mapping(path);
    STACKS->map(NULL, &mapping);
    deliver();
}

const struct trace *bench_unwind(const skopa_snapshot *snapshot)
{
    REQUIRE(STACKS->add(NULL, 1, 0, snapshot->time, snapshot));
    deliver();
    const struct trace *trace = (const void *)bench.trace.data;
    REQUIRE(bench.trace.size >= sizeof *trace && trace->count > 0);
    return trace;
}

const struct trace *bench_unwind_pc(uint64_t pc, uint64_t time)
{
    return bench_unwind(&(skopa_snapshot){
        .size = sizeof(skopa_snapshot), .pid = BENCH_PID, .time = time, .pc = pc});
}

skopa_stack_id bench_name(const struct trace *trace)
{
    size_t size = sizeof *trace + trace->count * sizeof(struct site *);
    return bench.resolver.name(bench.resolver.self, trace, size,
                               capture_writer_encoder(bench.writer));
}

const skopa_catalog *bench_catalog(void)
{
    skopa_error error;
    skopa_batch batch;
    if (encoder_pending(capture_writer_encoder(bench.writer)) > 0) {
        REQUIRE_OK(capture_writer_flush(bench.writer, &error), &error);
        enum read_result result;
        while ((result = reader_next(bench.reader, &batch, &error)) == READ_BATCH)
            continue;
        REQUIRE_OK(result == READ_WAITING, &error);
    }
    return reader_catalog(bench.reader);
}

const char *bench_string(skopa_string_id id)
{
    const skopa_catalog *catalog = bench_catalog();
    return id ? catalog->string(catalog, id) : "";
}

const skopa_frame *bench_leaf(skopa_stack_id stack)
{
    const skopa_catalog *catalog = bench_catalog();
    REQUIRE(catalog->stack(catalog, stack));
    return catalog->frame(catalog, catalog->stack(catalog, stack)->frame);
}

const char *bench_describe(skopa_stack_id stack, bool lines)
{
    const skopa_catalog *catalog = bench_catalog();
    skopa_buffer text = {0};
    for (; stack; stack = catalog->stack(catalog, stack)->caller) {
        const skopa_frame *frame = bench_leaf(stack);
        const char *slash = strrchr(bench_string(frame->file), '/');
        skopa_buffer_printf(&text, "%s%s", text.size ? " < " : "", bench_string(frame->function));
        if (lines && frame->line)
            skopa_buffer_printf(&text, " %s:%u", slash ? slash + 1 : bench_string(frame->file),
                                frame->line);
    }
    return test_keep(skopa_buffer_take(&text));
}

const char *bench_look_up(uint64_t address, bool lines)
{
    return bench_describe(bench_name(bench_unwind_pc(BENCH_BASE + address, clock_now())), lines);
}

const char *bench_notices(void)
{
    const skopa_catalog *catalog = bench_catalog();
    skopa_buffer text = {0};
    for (uint32_t id = 1; id <= catalog->count(catalog, SKOPA_CATALOG_NOTICES); id++)
        skopa_buffer_printf(&text, "%s\n%s\n", catalog->notice(catalog, id)->what,
                            catalog->notice(catalog, id)->remedy);
    return test_keep(skopa_buffer_take(&text));
}

uint64_t symbol_address(const char *path, const char *symbol, uint64_t *size)
{
    /* Each line is: name, type, address, and the size if there is one. */
    const char *table = test_format("\n%s", SUCCEED(RUN("nm", "--portability", path)).out);
    const char *line = strstr(table, test_format("\n%s ", symbol));
    REQUIRE(line);
    char *end;
    uint64_t address = strtoull(line + strlen(symbol) + 4, &end, 16);
    if (size)
        *size = strtoull(test_format("%.*s", (int)strcspn(end, "\n"), end), NULL, 16);
    return address;
}

const char *c_library_path(void)
{
    Dl_info info;
    void *handle = dlopen("libc.so.6", RTLD_NOW);
    REQUIRE(handle && dladdr(dlsym(handle, "qsort"), &info));
    return info.dli_fname;
}

void copy_workload(const char *name, const char *to)
{
    SUCCEED(RUN("cp", test_stage(test_format("tests/workloads/%s", name)), to));
}
