/* Steps through a program one instruction at a time, from the loader's first to the exit. The calls
 * and returns seen on the way are the known answer for the stack at every one of them. */
#include "files/module.h"
#include "tracee.h"
#include "unwind/architecture.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_CALLS 64
#define MAX_SHOWN 5

#if defined(__x86_64__)
#define CALL_PUSHES 8
#define MAX_INSTRUCTION 15
#else
#define CALL_PUSHES 0
#define MAX_INSTRUCTION 4
#endif

struct call {
    uint64_t returns_to;
    uint64_t stack_pointer; /* on return */
};

struct thread {
    struct call calls[MAX_CALLS];
    size_t depth;
    uint64_t pc;
    uint64_t stack_pointer;
};

struct tally {
    long steps;
    long cut;
    long wrong; /* complete, and not the true stack */
    long in_handlers;
    long blind_doubtful; /* with only the stack pointer and the pc: cut or joined */
    long blind_wrong;
    skopa_map functions; /* the names of those stepped through */
};

static struct tracee tracee;
static struct tally tally;

static void push(struct thread *thread, uint64_t returns_to, uint64_t stack_pointer)
{
    REQUIRE(thread->depth < MAX_CALLS);
    thread->calls[thread->depth++] = (struct call){returns_to, stack_pointer};
}

static void watch_calls(struct thread *thread, bool entered_handler)
{
    uint64_t pc = tracee.snapshot.pc;
    uint64_t returns_to = tracee_return_address(&tracee);
    uint64_t caller_stack = tracee.stack_pointer + CALL_PUSHES;
    const struct call *top = thread->depth ? &thread->calls[thread->depth - 1] : NULL;
    if (entered_handler) {
        push(thread, thread->pc, thread->stack_pointer);
        push(thread, returns_to, caller_stack);
        tally.in_handlers++;
    } else if (top && top->returns_to == pc && top->stack_pointer == tracee.stack_pointer) {
        thread->depth--;
    } else if (caller_stack == thread->stack_pointer && pc != returns_to &&
               returns_to - thread->pc - 1 < MAX_INSTRUCTION) {
        push(thread, returns_to, caller_stack);
    }
    thread->pc = pc;
    thread->stack_pointer = tracee.stack_pointer;
}

static bool is_true(const struct thread *thread, const struct trace *trace)
{
    bool good = trace->count == thread->depth + 1;
    for (size_t i = 1; good && i < trace->count; i++)
        good = site_is_at(trace->sites[i], thread->calls[thread->depth - i].returns_to);
    return good;
}

/* Where glibc's tables for AArch64 are simply wrong: main is called through a jump inside _start,
 * which is a root, and the first instruction of lazy binding is said to have no frame. */
static bool is_misdescribed(const char *function, const struct site *site)
{
    return CALL_PUSHES == 0 &&
           (strcmp(function, "_start") == 0 ||
            (strcmp(function, "_dl_runtime_resolve") == 0 && site->address == site->start));
}

/* As a waiting thread is seen from outside. */
static void check_blind_stack(const struct thread *thread)
{
    skopa_snapshot snapshot = tracee.snapshot;
    snapshot.known_registers = UINT64_C(1) << architecture_of_host()->stack_pointer;
    const struct trace *trace = bench_unwind(&snapshot);
    bool is_complete = trace->status == SKOPA_STACK_COMPLETE;
    tally.blind_doubtful += !is_complete;
    if (is_complete && !is_true(thread, trace) && ++tally.blind_wrong <= MAX_SHOWN)
        printf("wrong without registers at 0x%" PRIx64 ", %zu calls deep: %s\n",
               trace->sites[0]->address, thread->depth, bench_describe(bench_name(trace), false));
}

static void check_stack(const struct thread *thread)
{
    const struct trace *trace = bench_unwind(&tracee.snapshot);
    bool is_cut = trace->status == SKOPA_STACK_CUT;
    bool is_wrong = !is_cut && !is_true(thread, trace);
    skopa_stack_id stack = bench_name(trace);
    const char *function = bench_string(bench_leaf(stack)->function);
    REQUIRE(skopa_map_intern(&tally.functions, function, strlen(function), NULL));
    if (is_misdescribed(function, trace->sites[0]))
        return;
    tally.steps++;
    tally.cut += is_cut;
    tally.wrong += is_wrong;
    if ((is_cut && tally.cut <= MAX_SHOWN) || (is_wrong && tally.wrong <= MAX_SHOWN))
        printf("%s at 0x%" PRIx64 ", %zu calls deep: %s\n", is_cut ? "cut" : "wrong",
               trace->sites[0]->address, thread->depth, bench_describe(stack, false));
    check_blind_stack(thread);
}

/* A new thread runs to its end before the one that made it goes on. */
static void step_through(pid_t tid)
{
    struct thread thread = {0};
    int status;
    REQUIRE(waitpid(tid, &status, __WALL) == tid);
    REQUIRE(tracee_request(PTRACE_SETOPTIONS, tid, PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL));
    for (int signal = 0; WIFSTOPPED(status);) {
        unsigned long child;
        if (status >> 16 == PTRACE_EVENT_CLONE && ptrace(PTRACE_GETEVENTMSG, tid, 0, &child) == 0)
            step_through((pid_t)child);
        tracee_take_snapshot(&tracee, tid);
        if (bench_unwind(&tracee.snapshot)->sites[0]->kind == SITE_UNKNOWN &&
            tracee_report_mappings(&tracee))
            tracee_take_snapshot(&tracee, tid);
        watch_calls(&thread, signal != 0);
        check_stack(&thread);
        signal = WSTOPSIG(status) == SIGUSR1 ? SIGUSR1 : 0;
        tracee_step(&tracee, signal);
        REQUIRE(waitpid(tid, &status, __WALL) == tid);
    }
    CHECK_EQUAL(status, 0);
}

static bool was_in(const char *function)
{
    return skopa_map_find(&tally.functions, function, strlen(function));
}

static void check_every_instruction(const char *workload)
{
    const char *path = test_stage(test_format("tests/workloads/%s", workload));
    tracee.pid = fork();
    REQUIRE(tracee.pid >= 0);
    if (tracee.pid == 0) {
        if (tracee_request(PTRACE_TRACEME, 0, 0))
            execle(path, path, "1", NULL, (char *[]){NULL});
        _exit(127);
    }
    bench_open();
    step_through(tracee.pid);
    printf("%ld instructions: %ld cut, %ld wrong\n", tally.steps, tally.cut, tally.wrong);
    printf("without registers: %ld not complete, %ld wrong\n", tally.blind_doubtful,
           tally.blind_wrong);
    CHECK_EQUAL(tally.blind_wrong, 0);
    CHECK_EQUAL(tally.wrong, 0);
    CHECK_EQUAL(tally.cut, 0);
    CHECK_EQUAL(tally.in_handlers, 2);
    CHECK(was_in("handwritten") && was_in("compare") && was_in("on_signal") && was_in("_fini"));
    CHECK_TEXT(bench_notices(), "");
    skopa_map_free(&tally.functions);
    tracee_free(&tracee);
    bench_close();
}

TEST(every_instruction_of_an_optimised_program_has_its_true_stack)
{
    check_every_instruction("acrobat");
}

TEST(every_instruction_of_a_static_program_has_its_true_stack)
{
    check_every_instruction("acrobat-static");
}

TEST(every_instruction_has_its_true_stack_from_debug_frame_alone)
{
    check_every_instruction("acrobat-debug-frame");
}

TEST(every_instruction_has_its_true_stack_with_no_unwind_tables)
{
    check_every_instruction("acrobat-bare");
}

TEST(frames_that_hang_on_the_frame_pointer_are_found_without_it)
{
    check_every_instruction("acrobat-plain");
    if (CALL_PUSHES > 0) /* or else a leaf's caller is in a register too */
        CHECK_BETWEEN((double)tally.blind_doubtful / (double)tally.steps, 0, 0.02);
}
