/* Real programs, stopped at thousands of moments and unwound by both skopa and libdwfl. */
#include "files/module.h"
#include "tracee.h"
#include "unwind/architecture.h"

#include <dirent.h>
#include <elfutils/libdwfl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define SNAPSHOTS 2000
#define MAX_FRAMES 512

struct tally {
    int snapshots;
    int complete;
    int compared;
    int different;
    skopa_map places; /* a set of pcs */
};

struct answer {
    Dwfl *dwfl;
    size_t count;
    struct {
        const char *module;
        uint64_t address; /* as in a site */
    } frames[MAX_FRAMES];
};

static struct tracee tracee;
static struct tally tally;
static struct answer answer;

static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **path)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum;
    *path = NULL;
    return -1;
}

static void attach_libdwfl(void)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debug_file};
    dwfl_end(answer.dwfl);
    answer.dwfl = dwfl_begin(&callbacks);
    REQUIRE(answer.dwfl && dwfl_linux_proc_report(answer.dwfl, tracee.pid) == 0);
    REQUIRE(dwfl_report_end(answer.dwfl, NULL, NULL) == 0);
    REQUIRE(dwfl_linux_proc_attach(answer.dwfl, tracee.pid, true) == 0);
}

static int note_frame(Dwfl_Frame *frame, void *unused)
{
    (void)unused;
    Dwarf_Addr pc;
    Dwarf_Addr bias;
    bool interrupted;
    if (answer.count == MAX_FRAMES || !dwfl_frame_pc(frame, &pc, &interrupted))
        return DWARF_CB_ABORT;
    Dwfl_Module *module = dwfl_addrmodule(answer.dwfl, pc - !interrupted);
    if (!module || !dwfl_module_getelf(module, &bias))
        return DWARF_CB_ABORT;
    answer.frames[answer.count].module =
        dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    answer.frames[answer.count++].address = pc - !interrupted - bias;
    return DWARF_CB_OK;
}

/* On AArch64 libdwfl believes glibc's table for lazy binding, to which skopa adds the true sp. */
static bool is_mended(const struct rule *rule)
{
    const struct architecture *host = architecture_of_host();
    return host->has_link_register && rule->count > 0 &&
           rule->recoveries[rule->count - 1].target == host->stack_pointer;
}

/* libdwfl only guesses in code that has no unwind entry. The stepping tests cover that. */
static bool is_all_in_tables(const struct trace *trace)
{
    for (size_t i = 0; i < trace->count; i++) {
        const struct site *site = trace->sites[i];
        /* Nor do AArch64's tables cover the return from a signal handler, or a thread's start. */
        if (site->kind != SITE_FUNCTION || site->rule->flags & RULE_CLONE ||
            (site->module->kind == MODULE_VDSO && site->rule->flags & RULE_SIGNAL))
            return false;
        if (is_mended(site->rule))
            return false;
    }
    return true;
}

static bool agrees(const struct trace *trace)
{
    bool good = answer.count == trace->count;
    for (size_t i = 0; good && i < trace->count; i++) {
        const struct site *site = trace->sites[i];
        const char *module = answer.frames[i].module;
        good = site->address == answer.frames[i].address &&
               (site->module->kind == MODULE_VDSO ? strstr(module, "vdso") != NULL
                                                  : strcmp(site->module->path, module) == 0);
    }
    return good;
}

static void compare_thread(pid_t tid)
{
    if (tracee_report_mappings(&tracee))
        attach_libdwfl();
    tracee_take_snapshot(&tracee, tid);
    const struct trace *trace = bench_unwind(&tracee.snapshot);
    REQUIRE(skopa_map_intern(&tally.places, &tracee.snapshot.pc, sizeof(uint64_t), NULL));
    tally.snapshots++;
    tally.complete += trace->status == SKOPA_STACK_COMPLETE;
    if (!is_all_in_tables(trace))
        return;
    answer.count = 0;
    (void)dwfl_getthread_frames(answer.dwfl, tid, note_frame, NULL);
    tally.compared++;
    if (!agrees(trace) && tally.different++ < 5)
        printf("libdwfl has %zu frames, not these %u: %s\n", answer.count, trace->count,
               bench_describe(bench_name(trace), false));
}

static void compare_threads(void)
{
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/task", tracee.pid);
    DIR *folder = opendir(path);
    REQUIRE(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        int status;
        if (tid == 0 || !tracee_request(PTRACE_SEIZE, tid, PTRACE_O_EXITKILL))
            continue;
        REQUIRE(tracee_request(PTRACE_INTERRUPT, tid, 0) && waitpid(tid, &status, __WALL) == tid);
        REQUIRE(WIFSTOPPED(status));
        compare_thread(tid);
        REQUIRE(tracee_request(PTRACE_DETACH, tid, status >> 16 ? 0 : WSTOPSIG(status)));
    }
    closedir(folder);
}

/* The program must not end by itself. */
static void compare_program(const char *const *arguments, double share_in_tables)
{
    process_needs(arguments[0]);
    bench_open();
    struct process process = process_start(arguments);
    tracee.pid = process.pid;
    const int wanted_places = 50;
    while (tally.snapshots < SNAPSHOTS ||
           (skopa_map_count(&tally.places) < wanted_places && tally.snapshots < 50 * SNAPSHOTS)) {
        (void)usleep(200);
        compare_threads();
    }
    REQUIRE(kill(process.pid, SIGKILL) == 0);
    (void)process_wait(process);
    printf("%d snapshots at %u addresses: %d complete, %d compared\n", tally.snapshots,
           skopa_map_count(&tally.places), tally.complete, tally.compared);
    CHECK_EQUAL(tally.different, 0);
    CHECK_BETWEEN(tally.compared, share_in_tables * tally.snapshots, tally.snapshots);
    CHECK_BETWEEN(tally.complete, 0.99 * tally.snapshots, tally.snapshots);
    CHECK(skopa_map_count(&tally.places) >= wanted_places);
    skopa_map_free(&tally.places);
    dwfl_end(answer.dwfl);
    tracee_free(&tracee);
    bench_close();
}

/* The least share of snapshots that libdwfl can unwind too. AArch64's PLT has no unwind entries. */
#if defined(__aarch64__)
#define COMPARABLE 0.75
#else
#define COMPARABLE 0.95
#endif

TEST(stacks_of_sqlite3_agree_with_libdwfl)
{
    compare_program(ARGUMENTS("sqlite3", ":memory:",
                              "with recursive n(i) as (select 1 union all select i + 1 from n) "
                              "select count(distinct hex(randomblob(2))), "
                              "max(length(printf('%.3f', i / 7.0))) from n"),
                    COMPARABLE);
}

/* It decompresses partly in assembly that has no unwind entries. */
TEST(stacks_of_zstd_agree_with_libdwfl)
{
    compare_program(ARGUMENTS("zstd", "-q", "-b1", "-i100000", test_stage("bin/skopa")), 0.5);
}

TEST(stacks_of_python3_agree_with_libdwfl)
{
    compare_program(ARGUMENTS("python3", "-c",
                              "import json, re, time, zlib\n"
                              "while True:\n"
                              "    text = json.dumps({'at': [time.time()] * 9})\n"
                              "    sorted(re.split('[0-4]', text), key=lambda part: -len(part))\n"
                              "    json.loads(zlib.decompress(zlib.compress(text.encode())))\n"),
                    COMPARABLE);
}

/* libdwfl reads the process itself, and so sees the red zone that these functions keep their
 * frame's address in. */
TEST(stacks_in_openssls_hashes_agree_with_libdwfl)
{
    compare_program(ARGUMENTS("python3", "-c",
                              "import hashlib\n"
                              "while True:\n"
                              "    for size in 5, 200, 9000:\n"
                              "        hashlib.sha256(b'x' * size).digest()\n"
                              "        hashlib.sha512(b'x' * size).digest()\n"),
                    0);
}

TEST(stacks_through_signals_alloca_and_the_vdso_agree_with_libdwfl)
{
    compare_program(ARGUMENTS(test_stage("tests/workloads/acrobat")), 0.3);
}
