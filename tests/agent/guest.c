/* A workload that is its own agent module. Its argument names what it does around the records that
 * it writes. It exits with 0 unless it finds itself disturbed. */
#include "inbox.h"

#include <skopa/agent.h>

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const skopa_agent *agent;
static const skopa_outlet *outlet;
static _Thread_local skopa_stream *stream;
static char *program;

static void expect(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "guest: %s\n", what);
        _exit(1);
    }
}

static skopa_value *begin_letter(const char *text, skopa_track_id track)
{
    skopa_string_id id = skopa_stream_text(stream, text);
    skopa_value *values = stream->add(stream, *(const skopa_schema_id *)outlet->setup, track,
                                      skopa_outlet_time(outlet));
    if (values)
        values[INBOX_TEXT].u = id;
    return values;
}

static void post(const char *text, uint64_t count)
{
    errno = EDOM;
    if (!stream)
        stream = outlet->open_stream(outlet);
    for (uint64_t number = 0; number < count; number++) {
        skopa_value *values = begin_letter(text, 0);
        if (values)
            values[INBOX_NUMBER].u = number;
    }
    stream->flush(stream);
    expect(errno == EDOM, "errno changed");
}

static void await_child(pid_t child)
{
    int status;
    expect(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a child failed");
}

static void await_file(const char *path)
{
    for (int waits = 0; access(path, F_OK) != 0; waits++) {
        expect(waits < 6000, "a file never came");
        usleep(10000);
    }
}

static void become(char *act)
{
    execl(program, program, act, NULL);
    _exit(127);
}

static void family(void)
{
    char spawned[] = "spawned";
    char vforked[] = "vforked";
    char replaced[] = "replaced";
    post("parent", 100);
    pid_t child = fork();
    if (child == 0) {
        for (int descriptor = 0; descriptor < 1024; descriptor++)
            close(descriptor);
        post("forked", 100);
        _exit(0);
    }
    await_child(child);
    /* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork): it is what is tested */
    if ((child = vfork()) == 0) {
        execl(program, program, vforked, NULL);
        _exit(127);
    }
    await_child(child);
    expect(posix_spawn(&child, program, NULL, NULL, (char *[]){program, spawned, NULL}, environ) ==
               0,
           "posix_spawn failed");
    await_child(child);
    post("parent", 100);
    become(replaced);
}

/* The child comes to the unfinished record when the parent is long past it. */
static void fork_midway(void)
{
    post("parent", 1);
    begin_letter("midway", 0);
    pid_t child = fork();
    if (child == 0) {
        await_file("go");
        post("forked", 100);
        _exit(0);
    }
    post("parent", 99);
    usleep(200000);
    expect(close(creat("go", 0600)) == 0, "no file");
    await_child(child);
}

static void *post_and_close(void *count)
{
    pthread_setname_np(pthread_self(), "postman");
    post("thread", *(uint64_t *)count);
    outlet->close_stream(stream);
    return NULL;
}

static void run_threads(int waves, uint64_t count)
{
    for (int wave = 0; wave < waves; wave++) {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++)
            expect(pthread_create(&threads[i], NULL, post_and_close, &count) == 0, "no thread");
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    }
}

static void post_while_cancelled(void)
{
    pthread_cancel(pthread_self());
    post("cancelled", 100);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
}

static void go_deep(void)
{
    post("first", 1);
    const skopa_frame_info frame = {.size = sizeof frame, .function = "down"};
    skopa_stack_id stack = 0;
    for (int i = 0; i < 4100; i++)
        stack = stream->stack(stream, stack, &frame);
    begin_letter("deep", 0)[INBOX_STACK].u = stack;
    stream->flush(stream);
}

static void describe(void)
{
    post("first", 1);
    skopa_track_id device = skopa_stream_track(stream, SKOPA_TRACK_DEVICE, 0, 0, "abacus");
    skopa_track_id queue = skopa_stream_track(stream, SKOPA_TRACK_QUEUE, device, 3, "wire");
    skopa_frame_info frame = {.size = sizeof frame, .function = "outer"};
    skopa_stack_id stack = stream->stack(stream, 0, &frame);
    frame.function = "inner";
    stack = stream->stack(stream, stack, &frame);
    usleep(50000);
    begin_letter(agent->extension(INBOX_GREETING), queue)[INBOX_STACK].u = stack;
    stream->fact(stream, "mood", "sunny");
    stream->lose(stream, 7, 0, 0, "the dog ate them");
    expect(!agent->extension("nobody.offers/1") && !agent->outlet("no such channel"),
           "found nothing");
}

/* Writes noise over all of skopa's memory that this process can write to. */
static void scribble(uint64_t seed)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[512];
    int found = 0;
    while (maps && fgets(line, sizeof line, maps)) {
        if (!strstr(line, " rw-s ") || !strstr(line, "skopa-arena"))
            continue;
        char *end;
        uintptr_t start = strtoull(line, &end, 16);
        size_t size = strtoull(end + 1, NULL, 16) - start;
        uint32_t *words;
        memcpy(&words, &start, sizeof words);
        /* Small numbers pass more checks than wild ones do, and so reach further. */
        uint32_t mask = (uint32_t[]){UINT32_MAX, 3, 0x38, 0xffff003f}[seed % 4];
        for (size_t i = 0; i < size / 4;
             i = i == 1 << 16 && size > 4 << 20 ? (size - (1 << 20)) / 4 : i + 1) {
            seed = seed * 6364136223846793005U + 1442695040888963407U;
            words[i] = (uint32_t)(seed >> 32) & mask;
        }
        found++;
    }
    expect(found >= 2 && fclose(maps) == 0, "the arena is not mapped");
}

static void vandal(void)
{
    for (uint64_t round = 0; round < 12; round++) {
        post("vandal", 100);
        scribble(round);
        usleep(30000);
    }
}

static void orphan(void)
{
    post("before", 1);
    FILE *pid = fopen("pid", "we");
    expect(pid && fprintf(pid, "%d\n", getpid()) > 0 && fclose(pid) == 0, "no pid file");
    await_file("go");
    post("after", 200000);
    if (fork() == 0) {
        post("forked", 200000);
        _exit(0);
    }
    expect(wait(NULL) > 0, "no child");
}

/* All the children are alive at once, so that each needs a further slot. */
static void confine(void)
{
    const size_t limit = (size_t)256 << 20;
    expect(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}) == 0, "no limit");
    pid_t children[40];
    int status;
    for (size_t i = 0; i < SKOPA_COUNT_OF(children); i++) {
        if ((children[i] = fork()) == 0) {
            post("confined", 1);
            expect(mmap(NULL, limit / 2, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
                       MAP_FAILED,
                   "no address space is left");
            _exit(raise(SIGSTOP));
        }
        expect(waitpid(children[i], &status, WUNTRACED) > 0 && WIFSTOPPED(status), "no stop");
    }
    for (size_t i = 0; i < SKOPA_COUNT_OF(children); i++) {
        kill(children[i], SIGCONT);
        await_child(children[i]);
    }
}

static void act(const char *name)
{
    if (strcmp(name, "family") == 0)
        family();
    else if (strcmp(name, "crowd") == 0)
        run_threads(1500, 3);
    else if (strcmp(name, "flood") == 0)
        run_threads(1, 50000);
    else if (strcmp(name, "describe") == 0)
        describe();
    else if (strcmp(name, "deep") == 0)
        go_deep();
    else if (strcmp(name, "vandal") == 0)
        vandal();
    else if (strcmp(name, "orphan") == 0)
        orphan();
    else if (strcmp(name, "confine") == 0)
        confine();
    else if (strcmp(name, "midway") == 0)
        fork_midway();
    else if (strcmp(name, "cancelled") == 0)
        post_while_cancelled();
    else
        post(name, 100);
}

int main(int count, char **arguments)
{
    program = arguments[0];
    int first_free = dup(0);
    expect(count == 2 && close(first_free) == 0, "usage: guest ACT");
    agent = skopa_agent_connect();
    outlet = agent ? agent->outlet("inbox") : NULL;
    if (!outlet)
        return puts("no agent") < 0;
    act(arguments[1]);
    expect(dup(0) == first_free, "the agent kept a descriptor");
    if (strcmp(arguments[1], "killed") == 0)
        raise(SIGKILL);
    /* The image before this one closed nothing, and its process lives on. */
    char closed[32];
    snprintf(closed, sizeof closed, "closed-%d", getpid());
    if (strcmp(arguments[1], "replaced") == 0)
        await_file(closed);
    return puts("done") < 0;
}
