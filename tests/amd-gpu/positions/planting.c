#include "planting.h"

#include <skopa/util/buffer.h>

#include <inttypes.h>
#include <stdlib.h>

enum { FIRST_GRID = 100000 }; /* which lasts 0.1 ms */

/* ROCr turns the GPU's ticks into time anew for each lot. */
#define SLACK "5000"

static skopa_buffer plan, expected, commands;
static unsigned launch_count, planted_count;

void planting_begin(void)
{
    process_needs("sqlite3");
    process_needs("llvm-objdump-15");
    amd_rig_use_stand_in(AMD_ROCR_6);
    REQUIRE(setenv("AMD_RIG_SAMPLES", test_format("%s/plan.txt", getenv("HOME")), 1) == 0);
}

const char *code_object(const char *variant)
{
    const char *path = test_stage(test_format("tests/workloads/sampled-%s-gfx90a.hsaco", variant));
    if (!test_exists(path))
        test_needs("clang-15 and lld-15");
    return path;
}

/* The tools have an LLVM of their own, and no use for the stand-in. */
#define LLVM(...) SUCCEED(RUN("env", "-u", "LD_LIBRARY_PATH", "-u", "LD_PRELOAD", __VA_ARGS__)).out

/* A line is: TAB instruction SPACES // offset: encoding */
static void read_instructions(struct listing *listing, const char *at)
{
    for (const char *comment; (at = strstr(at, "\n\t")) && (comment = strstr(at, "// "));) {
        REQUIRE(listing->count < MOST_INSTRUCTIONS);
        at += 2;
        int length = (int)(comment - at);
        while (at[length - 1] == ' ')
            length--;
        listing->instructions[listing->count++] = (struct instruction){
            .offset = strtoull(comment + 3, NULL, 16), .text = test_format("%.*s", length, at)};
    }
}

/* A line is: file:line */
static void read_lines(struct listing *listing, const char *at)
{
    for (size_t i = 0; i < listing->count; i++) {
        int length = (int)strcspn(at, ":");
        REQUIRE(at[length] == ':');
        listing->instructions[i].file = test_format("%.*s", length, at);
        listing->instructions[i].line = (unsigned)strtoul(at + length + 1, NULL, 10);
        at += strcspn(at, "\n") + 1;
    }
}

struct listing *list(const char *path, const char *symbol)
{
    struct listing *listing = test_keep(calloc(1, sizeof *listing));
    listing->symbol = symbol;
    read_instructions(listing, LLVM("llvm-objdump-15", "--mcpu=gfx90a",
                                    test_format("--disassemble-symbols=%s", symbol), path));
    /* What follows a function's last instruction is padding. */
    while (listing->count > 0 &&
           strcmp(listing->instructions[listing->count - 1].text, "s_nop 0") == 0)
        listing->count--;
    REQUIRE(listing->count > 2);
    const char *addresses = "";
    for (size_t i = 0; i < listing->count; i++)
        addresses = test_format("%s0x%" PRIx64 "\n", addresses, listing->instructions[i].offset);
    test_write_file("addresses.txt", addresses);
    read_lines(listing, LLVM("llvm-symbolizer-15", "--output-style=GNU", "--functions=none",
                             "--no-inlines", "--obj", path, "@addresses.txt"));
    return listing;
}

void script(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    skopa_buffer_vprintf(&commands, format, arguments);
    va_end(arguments);
    skopa_buffer_add_char(&commands, '\n');
}

unsigned launch(const struct listing *kernel)
{
    unsigned grid = FIRST_GRID + launch_count++;
    script("run %u %s", grid, kernel->symbol);
    return grid;
}

void plant(unsigned grid, const struct listing *kernel, const struct instruction *instruction,
           struct snapshot snapshot)
{
    skopa_buffer_printf(&plan, "%u %" PRIu64 " %" PRIu64 " %" PRIu32 " %" PRIu32 "\n", grid,
                        instruction->offset - kernel->instructions[0].offset, snapshot.exec_mask,
                        snapshot.words[0], snapshot.words[1]);
    skopa_buffer_printf(&expected, "%u,%s,%" PRIu64 ",\"%s\",\"%s\",%u\n", grid, kernel->symbol,
                        instruction->offset, instruction->text, instruction->file,
                        instruction->line);
    planted_count++;
}

void plant_invalid(unsigned grid, uint32_t word)
{
    skopa_buffer_printf(&plan, "%u 0 0 %" PRIu32 "\n", grid, word);
}

void launch_and_plant_all(const struct listing *kernel)
{
    unsigned grid = launch(kernel);
    for (size_t i = 0; i < kernel->count; i++)
        plant(grid, kernel, &kernel->instructions[i], (struct snapshot){0});
}

struct outcome record(const char *program, const char *options)
{
    test_write_file("plan.txt", skopa_buffer_text(&plan));
    test_write_file("planted.csv", skopa_buffer_text(&expected));
    test_write_file("script.txt", skopa_buffer_text(&commands));
    test_write_file("pc.yaml", test_format("collectors:\n"
                                           "  amd-gpu: {telemetry: off}\n"
                                           "  pcsample: {method: off, %s}\n"
                                           "exporters: [sqlite]\n",
                                           options));
    struct outcome outcome =
        SKOPA("run", "-c", "pc.yaml", "-o", "out", "--force", "--",
              program ? program : test_stage("tests/workloads/hsa_app"), "script");
    if (!test_exists(DATABASE))
        test_abort(__FILE__, __LINE__, outcome.err, NULL);
    amend("create table planted(grid_x int, symbol text, offset int, instruction text,"
          " file text, line int);"
          "create view found as select grid_x, symbol, start, duration, s.*"
          " from gpu_samples s left join kernels using (pid, dispatch_id)");
    amend(".import --csv planted.csv planted");
    amend("update planted set file = null, line = null where line = 0");
    return outcome;
}

const char *query(const char *sql)
{
    return process_query(DATABASE, sql);
}

void amend(const char *command)
{
    SUCCEED(RUN("sqlite3", "-bail", DATABASE, command));
}

static const char *difference(const char *columns, const char *table, const char *other)
{
    return query(test_format("select grid_x, symbol, %s from %s except"
                             " select grid_x, symbol, %s from %s limit 5",
                             columns, table, columns, other));
}

void check_found(const char *columns)
{
    CHECK_TEXT(difference(columns, "planted", "found"), "");
    CHECK_TEXT(difference(columns, "found", "planted"), "");
    CHECK_TEXT(query("select count(*), sum(time_ns - start between -" SLACK " and duration + " SLACK
                     ") from found"),
               test_format("%u|%u", planted_count, planted_count));
}
