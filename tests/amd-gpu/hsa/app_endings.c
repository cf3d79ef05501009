/* The scenes of hsa_app in which a process ends with no orderly shutdown. */
#include "app_endings.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The child has none of the runtime's threads, and runs its parent's exit handlers. */
void scene_fork(void)
{
    hsa_signal_t gate = host_signal(1);
    run_some(100);
    queue_barrier(&queue, HSA_PACKET_TYPE_BARRIER_AND, gate, NO_SIGNAL, NO_SIGNAL);
    launch_some(&queue, 5, NO_SIGNAL);
    fflush(NULL);
    pid_t child = fork();
    if (child == 0)
        exit(0);
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    hsa_signal_store_screlease(gate, 0);
    run_some(100);
}

/* Exits while five kernels have yet to finish. */
void scene_exit(void)
{
    run_some(100);
    for (uint32_t i = 0; i < 5; i++)
        queue_launch(&queue, (struct launch){.items = LONG_KERNEL + i});
    exit(0);
}

/* Finishes 100 kernels, and launches five that can never start. */
static void get_stuck(void)
{
    run_some(100);
    queue_barrier(&queue, HSA_PACKET_TYPE_BARRIER_AND, host_signal(1), NO_SIGNAL, NO_SIGNAL);
    launch_some(&queue, 5, NO_SIGNAL);
    fflush(NULL);
}

void scene_stuck_exit(void)
{
    get_stuck();
    exit(0);
}

void scene_stuck_abort(void)
{
    EXPECT(setrlimit(RLIMIT_CORE, &(struct rlimit){0}) == 0);
    get_stuck();
    abort();
}

void scene_stuck_kill(void)
{
    get_stuck();
    kill(getpid(), SIGKILL);
}

/* Is killed a second into a kernel of four. */
void scene_running_kill(void)
{
    queue_launch(&queue, (struct launch){.items = 4000000000});
    fflush(NULL);
    sleep(1);
    kill(getpid(), SIGKILL);
}

static hsa_signal_t held_back, all_done;

static void leave(int signal)
{
    (void)signal;
    usleep(20000); /* as if it saved its state */
    hsa_signal_store_screlease(held_back, 0);
    while (hsa_signal_load_scacquire(all_done) > 0)
        usleep(200);
    exit(0); /* NOLINT(bugprone-signal-handler): programs do */
}

void shut_down_if_interrupted(void)
{
    if (held_back.handle)
        CALL(hsa_shut_down());
}

/* A signal's handler calls exit, most likely from within a wait. The runtime is shut down after
 * the handlers that it or a tool has registered, as HIP 6 does it. */
void scene_interrupted(void)
{
    run_some(100);
    held_back = host_signal(1);
    queue_barrier(&queue, HSA_PACKET_TYPE_BARRIER_AND, held_back, NO_SIGNAL, NO_SIGNAL);
    all_done = host_signal(20);
    launch_some(&queue, 20, all_done);
    fflush(NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = leave}, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1};
    timer_t timer;
    EXPECT(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    EXPECT(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 2000000}, NULL) == 0);
    for (;;)
        hsa_signal_wait_scacquire(held_back, HSA_SIGNAL_CONDITION_EQ, 1, 0, HSA_WAIT_STATE_ACTIVE);
}

static hsa_signal_t launch_last(void)
{
    hsa_signal_t left = host_signal(10);
    launch_some(&queue, 10, left);
    fflush(NULL);
    return left;
}

void scene_any_kill(void)
{
    hsa_signal_value_t value;
    hsa_amd_signal_wait_any(1, (hsa_signal_t[]){launch_last()},
                            (hsa_signal_condition_t[]){HSA_SIGNAL_CONDITION_LT},
                            (hsa_signal_value_t[]){1}, UINT64_MAX, HSA_WAIT_STATE_BLOCKED, &value);
    kill(getpid(), SIGKILL);
}

void scene_group_kill(void)
{
    hsa_signal_group_t group;
    hsa_signal_t signal = launch_last();
    hsa_signal_value_t value;
    CALL(hsa_signal_group_create(1, &signal, 1, &host_cpu.agent, &group));
    CALL(hsa_signal_group_wait_any_scacquire(
        group, (hsa_signal_condition_t[]){HSA_SIGNAL_CONDITION_LT}, (hsa_signal_value_t[]){1},
        HSA_WAIT_STATE_BLOCKED, &signal, &value));
    kill(getpid(), SIGKILL);
}
