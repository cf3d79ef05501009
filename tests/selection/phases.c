/* phases SCENARIO [NUMBER]: programs with known work inside and outside a selection. The functions
 * named `wanted` run only where a test selects, and those named `unwanted` only elsewhere. */
#include "../workloads/burn.h"

#include <skopa/agent.h>
#include <skopa/ext/selection.h>
#include <skopa/mark.h>

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define THREADS 4

static long number;
static pthread_barrier_t together;

DISTINCT static void wanted(double seconds)
{
    BURN(seconds);
}

DISTINCT static void unwanted(double seconds)
{
    BURN(seconds);
}

/* Causes exactly so many page faults. */
static void touch(long pages)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (size_t)(pages + 1) * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        exit(1);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < (size_t)pages; i++)
        ((volatile char *)memory)[i * page_size] = 1;
    munmap(memory, size);
}

static void work_outside(void)
{
    unwanted(0.05);
    SKOPA_INSTANT("outside");
    touch(3000);
}

static void work_inside(void)
{
    touch(1000);
    SKOPA_INSTANT("inside");
    wanted(0.1);
}

static void run_threads(void *(*function)(void *), int count)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < count; i++) {
        if (pthread_create(&threads[i], NULL, function, NULL) != 0)
            exit(1);
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* `main` is never ended. */
static void regions(void)
{
    SKOPA_BEGIN("main");
    for (int i = 0; i < 3; i++) {
        SKOPA_BEGIN("setup");
        work_outside();
        SKOPA_END();
        SKOPA_BEGIN("solve");
        SKOPA_BEGIN("solve");
        SKOPA_END();
        SKOPA_BEGIN("step");
        work_inside();
        SKOPA_END();
        SKOPA_END();
    }
    work_outside();
}

static void pauses(void)
{
    skopa_pause();
    for (int i = 0; i < 3; i++) {
        work_outside();
        skopa_resume();
        skopa_resume();
        work_inside();
        skopa_pause();
        skopa_pause();
    }
    work_outside();
}

static void pause_in_region(void)
{
    work_outside();
    SKOPA_BEGIN("solve");
    pauses();
    SKOPA_END();
    skopa_resume();
    work_outside();
}

static void resume_only(void)
{
    skopa_resume();
    work_inside();
}

static void *help(void *unused)
{
    SKOPA_INSTANT("worker");
    unwanted(0.1);
    return unused;
}

/* A thread and a child work while the main thread is inside, and never enter themselves. */
static void helpers(void)
{
    SKOPA_BEGIN("solve");
    work_inside();
    run_threads(help, 1);
    if (fork() == 0) {
        SKOPA_INSTANT("child");
        SKOPA_END();
        _exit(0);
    }
    wait(NULL);
    SKOPA_INSTANT("inside");
    SKOPA_END();
    work_outside();
}

/* With a number, nobody leaves before all have entered. Without, a thread may enter just as the
 * last one leaves. */
static void *take_part(void *unused)
{
    touch(3000);
    pthread_barrier_wait(&together);
    SKOPA_BEGIN("solve");
    touch(500);
    if (number)
        pthread_barrier_wait(&together);
    touch(500);
    SKOPA_END();
    pthread_barrier_wait(&together);
    touch(3000);
    return unused;
}

static void team(void)
{
    pthread_barrier_init(&together, NULL, THREADS);
    run_threads(take_part, THREADS);
}

static void *end_inside(void *unused)
{
    SKOPA_BEGIN("solve");
    SKOPA_BEGIN("solve");
    work_inside();
    return unused;
}

static void thread_ends(void)
{
    run_threads(end_inside, 1);
    work_outside();
}

/* Waits until skopa has noticed the death. */
static void child_dies(void)
{
    if (fork() == 0) {
        end_inside(NULL);
        (void)raise(SIGKILL);
    }
    wait(NULL);
    const skopa_selection *selection = skopa_agent_connect()->extension(SKOPA_EXT_SELECTION);
    while (selection->is_selected())
        usleep(1000);
    usleep(200000);
    work_outside();
}

/* Markers lie as close to each edge as they can. A thousand visits touch a page each. */
static void visits(void)
{
    for (long i = 0; i < number; i++) {
        SKOPA_INSTANT("outside");
        SKOPA_BEGIN("solve");
        SKOPA_INSTANT("inside");
        if (i % (number / 1000) == 0)
            touch(1);
        SKOPA_END();
        SKOPA_INSTANT("outside");
        if (i % (number / 1000) == 0)
            touch(2);
    }
}

/* Marks each 10 ms of CPU time, for `number` of them. */
static void steady(void)
{
    for (long i = 0; i < number; i++) {
        wanted(0.01);
        SKOPA_INSTANT("tick");
    }
    puts("done");
    exit(7);
}

/* Stops its parent, the recorder, and prints how many of its calls then slept. */
static void unanswered(void)
{
    SKOPA_BEGIN("solve");
    SKOPA_END();
    int status = 0;
    kill(getppid(), SIGSTOP);
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/stat", getppid());
    for (char state = 0; state != 'T' && status >= 0;) {
        FILE *file = fopen(path, "r");
        status = file ? fscanf(file, "%*s %*s %c", &state) : -1;
        if (file)
            (void)fclose(file);
    }
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_THREAD, &before);
    for (int i = 0; i < 10; i++) {
        SKOPA_BEGIN("solve");
        SKOPA_INSTANT("inside");
        SKOPA_END();
        skopa_pause();
        skopa_resume();
    }
    getrusage(RUSAGE_THREAD, &after);
    kill(getppid(), SIGCONT);
    printf("%ld\n", after.ru_nvcsw - before.ru_nvcsw);
}

static void *ask(void *unused)
{
    const skopa_selection *selection = skopa_agent_connect()->extension(SKOPA_EXT_SELECTION);
    putchar(selection->is_selected() ? 'y' : 'n');
    return unused;
}

/* Outside, inside, on another thread, in a child, paused, resumed, and outside again. */
static void questions(void)
{
    (void)setvbuf(stdout, NULL, _IONBF, 0);
    ask(NULL);
    SKOPA_BEGIN("solve");
    ask(NULL);
    run_threads(ask, 1);
    if (fork() == 0)
        _exit(ask(NULL) != NULL);
    wait(NULL);
    skopa_pause();
    ask(NULL);
    skopa_resume();
    ask(NULL);
    SKOPA_END();
    ask(NULL);
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {{"regions", regions},
                     {"pauses", pauses},
                     {"pause-in-region", pause_in_region},
                     {"resume-only", resume_only},
                     {"helpers", helpers},
                     {"team", team},
                     {"thread-ends", thread_ends},
                     {"child-dies", child_dies},
                     {"visits", visits},
                     {"steady", steady},
                     {"unanswered", unanswered},
                     {"questions", questions}};
    number = count > 2 ? strtol(arguments[2], NULL, 10) : 0;
    for (size_t i = 0; count > 1 && i < SKOPA_COUNT_OF(scenarios); i++) {
        if (strcmp(arguments[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
