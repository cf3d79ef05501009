/* Launchers tell through the environment. skopa never talks to one: the program must find its
 * connection unused. */
#include "config/launcher.h"

#include "job/rank_set.h"

#include <skopa/plugin.h>
#include <skopa/util/file.h>

#include <sys/socket.h>
#include <unistd.h>

#define MAX_COMMAND_LINE (1 << 20)

/* The names of its variables. */
struct launcher {
    const char *rank;
    const char *launch; /* the same in all ranks, and not in the job's next launch */
    const char *size;
    const char *local_size;
    const char *sign; /* without it the rank is another launcher's; or NULL */
};

/* Ranks inherit the variables of what started their launcher, such as `srun --pty bash`, so the
 * innermost comes first: an mpirun, then a scheduler's launcher, then the interfaces that those
 * speak. Slurm's own variables differ by node under mpirun, and are last. */
static const struct launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
     NULL},
    {"PMI_RANK", "SLURM_STEP_ID", "PMI_SIZE", "MPI_LOCALNRANKS", "MPI_LOCALNRANKS"},
    {"PALS_RANKID", "PALS_APID", "PMI_SIZE", "PALS_LOCAL_SIZE", NULL},
    {"PMIX_RANK", "PMIX_NAMESPACE", NULL, NULL, NULL},
    {"PMI_RANK", "SLURM_STEP_ID", "PMI_SIZE", NULL, NULL},
    {"MV2_COMM_WORLD_RANK", "SLURM_STEP_ID", "MV2_COMM_WORLD_SIZE", "MV2_COMM_WORLD_LOCAL_SIZE",
     NULL},
    {"FLUX_TASK_RANK", NULL, "FLUX_JOB_SIZE", NULL, NULL},
    {"SLURM_PROCID", "SLURM_STEP_ID", NULL, NULL, NULL},
};

static const char *variable(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value && *value ? value : NULL;
}

static bool read_number(const char *name, uint32_t *number)
{
    const char *value = variable(name);
    return value && rank_parse(value, number);
}

/* sbatch gives the script itself a rank, though nothing launched it. */
static bool is_in_batch_script(void)
{
    const char *kind = variable("ENVIRONMENT");
    return kind && strcmp(kind, "BATCH") == 0 && !variable("SLURM_STEP_ID");
}

/* `srun -n 4 --pty bash` makes the shell rank 0 of 4, and the leader of the terminal's session. */
static bool is_in_interactive_shell(void)
{
    uint32_t task;
    return variable("SLURM_PTY_PORT") && read_number("SLURM_TASK_PID", &task) &&
           (pid_t)task == getsid(0) && (pid_t)task != getpid();
}

static bool is_inherited(const struct launcher *launcher)
{
    bool is_slurm = strcmp(launcher->rank, "SLURM_PROCID") == 0;
    bool is_interface = strncmp(launcher->rank, "PMI", 3) == 0 && !launcher->sign;
    return (is_slurm && is_in_batch_script()) ||
           ((is_slurm || is_interface) && is_in_interactive_shell());
}

static const struct launcher *find_launcher(uint32_t *rank)
{
    for (size_t i = 0; i < SKOPA_COUNT_OF(launchers); i++) {
        const struct launcher *launcher = &launchers[i];
        if ((!launcher->sign || variable(launcher->sign)) && !is_inherited(launcher) &&
            read_number(launcher->rank, rank))
            return launcher;
    }
    return NULL;
}

/* "2(x3),1" is three nodes of two tasks, and then one of one. */
static uint32_t count_slurm_tasks_here(void)
{
    const char *at = variable("SLURM_STEP_TASKS_PER_NODE");
    uint32_t node = 0;
    (void)read_number("SLURM_NODEID", &node);
    while (at) {
        char *end;
        unsigned long tasks = strtoul(at, &end, 10);
        unsigned long nodes = strncmp(end, "(x", 2) == 0 ? strtoul(end + 2, NULL, 10) : 1;
        if (node < nodes)
            return tasks < RANK_LIMIT ? (uint32_t)tasks : 0;
        node -= (uint32_t)nodes;
        at = strchr(end, ',');
        at += at != NULL;
    }
    return 0;
}

static void read_sizes(const struct launcher *launcher, struct launch *launch)
{
    uint32_t task;
    bool is_slurm_task = read_number("SLURM_PROCID", &task) && task == launch->rank;
    if (!read_number(launcher->size, &launch->size) && is_slurm_task)
        (void)read_number("SLURM_STEP_NUM_TASKS", &launch->size);
    if (!read_number(launcher->local_size, &launch->local_size) && is_slurm_task)
        launch->local_size = count_slurm_tasks_here();
    if (launch->size <= launch->rank)
        launch->size = 0;
    launch->has_peers = launch->size != 1;
}

int launcher_descriptor(void)
{
    uint32_t number;
    return read_number("PMI_FD", &number) ? (int)number : -1;
}

/* MPICH's mpiexec sets no id. But its proxy on each host, which made the rank's socket, has on its
 * command line the port that mpiexec listens at: "--control-port HOST:PORT". */
static bool find_hydra_port(uint32_t *port)
{
    static const char option[] = "\0--control-port";
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (getsockopt(launcher_descriptor(), SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return false;
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d/cmdline", (int)proxy.pid);
    skopa_buffer line = {0};
    skopa_error ignored;
    (void)skopa_file_read(path, MAX_COMMAND_LINE, &line, &ignored);
    const char *words = skopa_buffer_text(&line);
    const char *found = memmem(words, line.size, option, sizeof option);
    const char *colon = found ? strrchr(found + sizeof option, ':') : NULL;
    bool has_port = colon && rank_parse(colon + 1, port);
    skopa_buffer_free(&line);
    return has_port;
}

static void name_job(const struct launcher *launcher, struct launch *launch)
{
    static const char *const schedulers[] = {"FLUX_JOB_ID", "SLURM_JOB_ID", "PBS_JOBID",
                                             "LSB_JOBID"};
    const char *job = NULL;
    for (size_t i = 0; !job && i < SKOPA_COUNT_OF(schedulers); i++)
        job = variable(schedulers[i]);
    const char *id = launcher ? variable(launcher->launch) : NULL;
    char digits[16];
    uint32_t port;
    if (launcher && strcmp(launcher->rank, "PMI_RANK") == 0 && find_hydra_port(&port)) {
        (void)snprintf(digits, sizeof digits, "%u", port);
        id = digits;
    }
    (void)snprintf(launch->job, sizeof launch->job, "%s%s%s", job ? job : "", job && id ? "." : "",
                   id ? id : "");
}

struct launch launcher_ask(void)
{
    struct launch launch = {0};
    const struct launcher *launcher = find_launcher(&launch.rank);
    launch.has_rank = launcher != NULL;
    if (launcher)
        read_sizes(launcher, &launch);
    name_job(launcher, &launch);
    return launch;
}
