/* make-tape FREQUENCY SAMPLES PROGRAM [ARGUMENT...] >TAPE: samples a program of one process, and
 * ends it once the tape has that many samples. */
#include "tape.h"

#include "common/event.h"
#include "common/merge.h"

#include <skopa/util/clock.h>

#include <err.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define STACK_SIZE 65528
#define RING_SIZE (UINT64_C(4) << 20)

static bool take(void *context, const struct ring_record *record)
{
    static uint64_t words[UINT16_MAX / WORD + 1];
    long *wanted = context;
    struct perf_event_header header = record->header;
    if (header.type == PERF_RECORD_SAMPLE) {
        skopa_snapshot snapshot;
        if (*wanted == 0 || !records_read_sample(record, &snapshot))
            return true;
        size_t room = (snapshot.stack_size[0] + snapshot.stack_size[1]) / WORD * WORD;
        header.size = (uint16_t)(tape_room_at() + room + 2 * WORD);
        (void)ring_copy(record, 0, header.size - WORD, words + 1);
        words[tape_room_at() / WORD] = words[header.size / WORD - 1] = room;
        --*wanted;
    } else if (header.type == PERF_RECORD_MMAP2 || records_is_exec(record)) {
        (void)ring_copy(record, 0, header.size - WORD, words + 1);
    } else {
        return true;
    }
    memcpy(words, &header, sizeof header);
    return fwrite(words, header.size, 1, stdout) == 1;
}

/* A tape may lack samples. One that lacks a mapping shows by its cut stacks. */
static void pass_over_gap(void *context)
{
    (void)context;
}

static pid_t start_stopped(char **command)
{
    pid_t child = fork();
    if (child == 0) {
        if (dup2(STDERR_FILENO, STDOUT_FILENO) >= 0 && raise(SIGSTOP) == 0)
            execvp(command[0], command);
        err(127, "cannot run %s", command[0]);
    }
    if (child < 0 || waitpid(child, NULL, WUNTRACED) < 0)
        err(1, "cannot start a process");
    return child;
}

int main(int count, char **arguments)
{
    long frequency = count > 3 ? strtol(arguments[1], NULL, 10) : 0;
    long wanted = count > 3 ? strtol(arguments[2], NULL, 10) : 0;
    if (frequency <= 0 || wanted <= 0)
        errx(2, "usage: make-tape FREQUENCY SAMPLES PROGRAM [ARGUMENT...] >TAPE");
    struct perf_event_attr attributes =
        event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
    attributes.sample_period = SKOPA_SECOND / (uint64_t)frequency;
    records_request(&attributes, STACK_SIZE);
    pid_t child = start_stopped(arguments + 3);
    struct rings rings;
    skopa_error error = {.what = "the program ended too soon, or the tape cannot be written"};
    bool runs = rings_open(&rings, &attributes, child, RING_SIZE, &error) && !kill(child, SIGCONT);
    const struct merge_reader reader = {&wanted, take, pass_over_gap};
    for (siginfo_t end = {0}; runs && wanted > 0; (void)usleep(1000))
        runs = waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 &&
               merge_round(&rings, skopa_clock_read(CLOCK_MONOTONIC), &reader) && end.si_pid == 0;
    (void)kill(child, SIGKILL);
    (void)waitpid(child, NULL, 0);
    rings_close(&rings);
    if (wanted > 0 || fflush(stdout) != 0)
        errx(1, "%s", error.what);
    return 0;
}
