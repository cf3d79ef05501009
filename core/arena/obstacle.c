/* A preloaded module belongs in every process. One that a hook loads belongs only in those that use
 * the hook, which shows in a binary as the name of the hook's variable. */
#include "arena/obstacle.h"

#include "base/clock.h"
#include "base/executable.h"

#include <skopa/agent.h>

#include <sys/stat.h>

/* A loader that has used this much CPU time has long run the constructors. */
#define LOADING_TIME (100 * SKOPA_MILLISECOND)
/* Bytes of a process's binaries that one look searches, and so the largest that is searched. */
#define SEARCH_BUDGET ((size_t)64 << 20)

static bool is_entered(const struct channel *channel, skopa_buffer *maps)
{
    const char *text = skopa_buffer_text(maps);
    return strstr(text, ARENA_NAME) && strstr(text, channel->entry.module_path);
}

static bool is_invisible(int32_t pid, const char *path)
{
    char inside[PATH_MAX + 32];
    (void)snprintf(inside, sizeof inside, "/proc/%d/root/", pid);
    if (access(inside, F_OK) != 0)
        return false;
    (void)snprintf(inside, sizeof inside, "/proc/%d/root%s", pid, path);
    return access(inside, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static bool cannot_see(const struct channel *channel, int32_t pid)
{
    return is_invisible(pid, channel->entry.module_path) ||
           is_invisible(pid, channel->arena->agent_path);
}

/* The line of `status` holds the real id and the effective one. Root's children change users with
 * no help from a setuid file. */
static bool has_foreign_id(const char *status, const char *key, unsigned long own)
{
    const char *line = strstr(status, key);
    if (!line)
        return false;
    char *end;
    unsigned long real = strtoul(line + strlen(key), &end, 10);
    return real != strtoul(end, NULL, 10) || (real != own && geteuid() != 0);
}

static bool is_privileged(int32_t pid, const skopa_proc_stat *stat)
{
    skopa_buffer content = {0};
    bool found = skopa_proc_read(pid, 0, "status", &content);
    const char *status = skopa_buffer_text(&content);
    /* Capabilities from a user namespace of our own do not hide a process; a file's do. */
    const char *capabilities = stat->code_start == 1 ? strstr(status, "\nCapPrm:") : NULL;
    found = found && (has_foreign_id(status, "\nUid:", getuid()) ||
                      has_foreign_id(status, "\nGid:", getgid()) ||
                      (capabilities && geteuid() != 0 && strtoull(capabilities + 8, NULL, 16)));
    skopa_buffer_free(&content);
    return found;
}

static enum obstacle judge_executable(int32_t pid)
{
    char path[32];
    char loader[PATH_MAX];
    (void)snprintf(path, sizeof path, "/proc/%d/exe", pid);
    switch (executable_inspect(path, loader)) {
    case EXECUTABLE_FOREIGN:
        return OBSTACLE_ARCHITECTURE;
    case EXECUTABLE_STATIC:
        return OBSTACLE_STATIC;
    case EXECUTABLE_DYNAMIC:
        return strstr(loader, "ld-linux") ? OBSTACLE_NONE : OBSTACLE_LIBC;
    default:
        return OBSTACLE_NONE;
    }
}

/* The next variable after `entry`, or the first, whose value mentions `path`. */
static const char *find_mention(skopa_buffer *variables, const char *entry, const char *path)
{
    const char *first = skopa_buffer_text(variables);
    entry = entry ? entry + strlen(entry) + 1 : first;
    for (; entry < first + variables->size; entry += strlen(entry) + 1) {
        if (strstr(entry, path))
            return entry;
    }
    return NULL;
}

static enum obstacle judge_preload(const struct channel *channel, int32_t pid,
                                   const skopa_proc_stat *stat, skopa_buffer *variables)
{
    if (is_privileged(pid, stat))
        return OBSTACLE_PRIVILEGE;
    if (!skopa_proc_read(pid, 0, "environ", variables))
        return OBSTACLE_NOT_YET;
    enum obstacle obstacle = judge_executable(pid);
    if (obstacle)
        return obstacle;
    if (!find_mention(variables, NULL, channel->entry.preload_path) ||
        !find_mention(variables, NULL, channel->arena->agent_path))
        return OBSTACLE_ENVIRONMENT;
    if (cannot_see(channel, pid) || is_invisible(pid, channel->entry.preload_path))
        return OBSTACLE_INVISIBLE;
    return stat->user_time + stat->kernel_time < LOADING_TIME ? OBSTACLE_NOT_YET : OBSTACLE_UNKNOWN;
}

static bool names_hook(const struct channel *channel, const skopa_buffer *file,
                       skopa_buffer *variables)
{
    for (const char *entry = NULL;
         (entry = find_mention(variables, entry, channel->entry.module_path));) {
        if (strncmp(entry, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0 && file->size > 0 &&
            memmem(file->data, file->size, entry, strcspn(entry, "=")))
            return true;
    }
    return false;
}

static bool file_uses_hook(const struct channel *channel, const char *path, skopa_buffer *variables,
                           skopa_map *hook_users, size_t *budget)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    const uint64_t key[] = {status.st_dev, status.st_ino};
    bool *uses = skopa_map_get(hook_users, key, sizeof key);
    if (uses || (size_t)status.st_size > *budget)
        return uses && *uses;
    *budget -= (size_t)status.st_size;
    skopa_buffer file = {0};
    skopa_error ignored;
    uses = skopa_map_put(hook_users, key, sizeof key, NULL);
    if (uses && skopa_file_read(path, SEARCH_BUDGET, &file, &ignored))
        *uses = names_hook(channel, &file, variables);
    skopa_buffer_free(&file);
    return uses && *uses;
}

static bool uses_hook(const struct channel *channel, int32_t pid, skopa_buffer *maps,
                      skopa_buffer *variables, skopa_map *hook_users)
{
    size_t budget = SEARCH_BUDGET;
    for (const char *line = skopa_buffer_text(maps); (line = strstr(line, " r-xp "));) {
        line += strcspn(line, "/\n");
        char path[PATH_MAX + 32];
        (void)snprintf(path, sizeof path, "/proc/%d/root%.*s", pid, (int)strcspn(line, "\n"), line);
        if (file_uses_hook(channel, path, variables, hook_users, &budget))
            return true;
    }
    return false;
}

enum obstacle obstacle_find(const struct channel *channel, int32_t pid, const skopa_proc_stat *stat,
                            skopa_map *hook_users)
{
    bool belongs = channel->is_preloaded && !channel->owner->is_incidental;
    if (!belongs && !cannot_see(channel, pid))
        return OBSTACLE_NONE;
    skopa_buffer maps = {0};
    skopa_buffer variables = {0};
    enum obstacle obstacle = OBSTACLE_NOT_YET;
    if (skopa_proc_read(pid, 0, "maps", &maps) && is_entered(channel, &maps))
        obstacle = OBSTACLE_NONE;
    else if (belongs)
        obstacle = judge_preload(channel, pid, stat, &variables);
    else if (channel->owner->is_chosen || (skopa_proc_read(pid, 0, "environ", &variables) &&
                                           uses_hook(channel, pid, &maps, &variables, hook_users)))
        obstacle = OBSTACLE_INVISIBLE;
    skopa_buffer_free(&maps);
    skopa_buffer_free(&variables);
    return obstacle;
}

/* The agent and the modules each lie in a folder within a plugin folder. */
static void add_bind(skopa_buffer *options, const char *path)
{
    char folder[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%s", path);
    for (int i = 0; i < 2 && strrchr(folder, '/'); i++)
        *strrchr(folder, '/') = '\0';
    skopa_buffer option = {0};
    skopa_buffer_add_text(&option, " --bind ");
    skopa_buffer_add_shell_word(&option, folder);
    if (strcmp(skopa_buffer_text(options), skopa_buffer_text(&option)) != 0)
        skopa_buffer_add_text(options, skopa_buffer_text(&option));
    skopa_buffer_free(&option);
}

void obstacle_explain(enum obstacle obstacle, const struct channel *channel, const char *whom,
                      skopa_error *notice)
{
    static const struct {
        const char *cause;
        const char *remedy;
    } texts[OBSTACLES] = {
        [OBSTACLE_PRIVILEGE] = {"setuid, setgid or with file capabilities",
                                "The loader preloads nothing there. Profile a copy of the file."},
        [OBSTACLE_ARCHITECTURE] = {"built for another architecture",
                                   "Build it for the same one as skopa."},
        [OBSTACLE_STATIC] = {"statically linked", "Link it dynamically against glibc."},
        [OBSTACLE_LIBC] = {"linked against a C library other than glibc", "Link it against glibc."},
        [OBSTACLE_ENVIRONMENT] = {"the environment was cleared",
                                  "Pass on LD_PRELOAD and the variables that begin with SKOPA_, or "
                                  "start skopa after what clears them."},
        [OBSTACLE_INVISIBLE] = {"skopa's files are not visible in that mount namespace", NULL},
        [OBSTACLE_UNKNOWN] = {"the agent did not load there, or could not reach skopa",
                              "Its glibc may be older than skopa's, or it has its own user and "
                              "network namespaces.\nRun skopa inside the same container."}};
    skopa_fail(notice, SKOPA_ERROR_UNSUPPORTED, "the agent could not enter %s: %s", whom,
               texts[obstacle].cause);
    if (texts[obstacle].remedy) {
        skopa_advise(notice, "%s", texts[obstacle].remedy);
        return;
    }
    skopa_buffer options = {0};
    add_bind(&options, channel->arena->agent_path);
    add_bind(&options, channel->entry.module_path);
    if (channel->is_preloaded &&
        strcmp(channel->entry.preload_path, channel->entry.module_path) != 0)
        add_bind(&options, channel->entry.preload_path);
    skopa_advise(notice, "In Apptainer add:%s", skopa_buffer_text(&options));
    skopa_advise(notice, "In another container, mount that at the same path.");
    skopa_buffer_free(&options);
}
