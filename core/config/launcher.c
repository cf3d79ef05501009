/* What an MPI launcher or a batch scheduler says about this process, through the environment. */
#include "config/pattern.h"

struct launcher {
    const char *rank;
    const char *launch; /* the same in all ranks, and not in the job's next launch */
    const char *size;
};

/* Slurm is last because mpirun's children inherit its variables, which then differ by node. */
static const struct launcher launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE", "OMPI_COMM_WORLD_SIZE"},
    {"PMIX_RANK", "PMIX_NAMESPACE", NULL},
    {"PMI_RANK", "SLURM_STEP_ID", "PMI_SIZE"},
    {"MV2_COMM_WORLD_RANK", "SLURM_STEP_ID", "MV2_COMM_WORLD_SIZE"},
    {"PALS_RANKID", "PALS_APID", NULL},
    {"FLUX_TASK_RANK", NULL, "FLUX_JOB_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_ID", "SLURM_STEP_NUM_TASKS"},
};

static const char *variable(const char *name)
{
    const char *value = name ? getenv(name) : NULL;
    return value && *value ? value : NULL;
}

static bool variable_is(const char *name, const char *wanted)
{
    const char *value = variable(name);
    return value && strcmp(value, wanted) == 0;
}

static const struct launcher *find_launcher(void)
{
    /* sbatch gives the script itself a rank, though nothing launched it. */
    bool in_batch_script = variable_is("ENVIRONMENT", "BATCH") && !variable("SLURM_STEP_ID");
    for (size_t i = 0; i < sizeof launchers / sizeof launchers[0]; i++) {
        const char *rank = variable(launchers[i].rank);
        if (rank && !rank[strspn(rank, "0123456789")] &&
            !(in_batch_script && strcmp(launchers[i].rank, "SLURM_PROCID") == 0))
            return &launchers[i];
    }
    return NULL;
}

const char *launcher_rank(void)
{
    const struct launcher *launcher = find_launcher();
    return launcher ? variable(launcher->rank) : NULL;
}

bool launcher_has_peers(void)
{
    const struct launcher *launcher = find_launcher();
    return launcher && !variable_is(launcher->size, "1");
}

const char *launcher_job(void)
{
    static const char *const schedulers[] = {"FLUX_JOB_ID", "SLURM_JOB_ID", "PBS_JOBID",
                                             "LSB_JOBID"};
    static char both[128];
    const char *job = NULL;
    for (size_t i = 0; !job && i < sizeof schedulers / sizeof schedulers[0]; i++)
        job = variable(schedulers[i]);
    const struct launcher *launcher = find_launcher();
    const char *launch = launcher ? variable(launcher->launch) : NULL;
    if (!job || !launch)
        return job ? job : launch;
    (void)snprintf(both, sizeof both, "%s.%s", job, launch);
    return both;
}
