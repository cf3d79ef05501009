/* Drives the extension and the resolver on one thread, and reads the stacks back from a capture.
 * There is one bench in a test. It stands in for the pipeline, so that a test can see each trace.
 */
#ifndef BENCH_H
#define BENCH_H

#include "process.h"
#include "symbols.h"
#include "trace.h"

#include <skopa/catalog.h>

#define BENCH_PID INT32_MAX /* of a process that does not exist */
#define BENCH_BASE UINT64_C(0x7f0000000000)

#define STACKS (&symbols_stacks_extension)

void bench_open(void);
void bench_close(void);

/* The mapping of a whole file at BENCH_BASE, from now on, with the build id that readelf finds or
 * else with its inode. The files of these tests have offsets equal to their addresses. */
skopa_mapping bench_mapping(const char *path);
void bench_map(const char *path);

/* The trace is valid until the next. */
const struct trace *bench_unwind(const skopa_snapshot *snapshot);

/* A trace of BENCH_PID that has only a pc. */
const struct trace *bench_unwind_pc(uint64_t pc, uint64_t time);

skopa_stack_id bench_name(const struct trace *trace);

/* With all that has been named so far. */
const skopa_catalog *bench_catalog(void);
const skopa_frame *bench_leaf(skopa_stack_id stack);
const char *bench_string(skopa_string_id id); /* "" for none */

/* "leaf < caller < root", or with `lines` "leaf file.c:12 < ...". */
const char *bench_describe(skopa_stack_id stack, bool lines);

/* Describes an address in the file that is mapped at BENCH_BASE now. */
const char *bench_look_up(uint64_t address, bool lines);

/* Every notice, each as two lines. */
const char *bench_notices(void);

/* According to nm and readelf. The build id is in hexadecimal, or "". */
uint64_t symbol_address(const char *path, const char *symbol, uint64_t *size);
const char *build_id_text(const char *path);

const char *c_library_path(void);

/* Copies one of the stage's workloads into the scratch folder. */
void copy_workload(const char *name, const char *to);

#define SHELL(command) SUCCEED(RUN("sh", "-ec", command))

#endif
