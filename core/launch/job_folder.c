/* Only the leader lists the folder: if all ranks did, the work would grow with their square. The
 * others read one small file, which names the job. */
#include "launch/job_folder.h"

#include "capture/format.h"
#include "export/folder.h"
#include "job/members.h"

#include <skopa/util/file.h>

#include <sys/stat.h>

#define CLAIM_NAME ".skopa-job"

bool job_folder_refuse(const char *folder, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s holds an earlier run", folder);
    return skopa_advise(error, "Replace it with --force, or choose another folder with -o.");
}

static bool has_file(const char *folder, const char *name, char path[PATH_MAX])
{
    skopa_error ignored;
    struct stat status;
    return folder_join(path, folder, name, &ignored) && lstat(path, &status) == 0 &&
           S_ISREG(status.st_mode);
}

static bool join_member(char path[PATH_MAX], const char *folder, uint32_t rank, skopa_error *error)
{
    char name[32];
    (void)snprintf(name, sizeof name, RANK_FOLDER_PREFIX "%u", rank);
    return folder_join(path, folder, name, error);
}

/* A claim is "LEADER JOB". False also for one that our own leader is still writing. */
static bool find_other_claim(const char *folder, const struct launch *launch, uint32_t *leader)
{
    char path[PATH_MAX];
    skopa_buffer claim = {0};
    skopa_error ignored;
    if (has_file(folder, CLAIM_NAME, path))
        (void)skopa_file_read(path, 2 * sizeof launch->job, &claim, &ignored);
    char *job;
    *leader = (uint32_t)strtoul(skopa_buffer_text(&claim), &job, 10);
    bool found = *job == ' ' && strcmp(job + 1, launch->job) != 0;
    skopa_buffer_free(&claim);
    return found;
}

/* A claim counts only while its leader's capture is there: it outlasts the removal of the ranks.
 * Our own leader claims before it makes its capture, hence the second look. */
static bool is_claimed_by_another(const char *folder, const struct launch *launch)
{
    char member[PATH_MAX];
    skopa_error ignored;
    uint32_t leader;
    return find_other_claim(folder, launch, &leader) &&
           join_member(member, folder, leader, &ignored) && folder_holds_run(member) &&
           find_other_claim(folder, launch, &leader);
}

/* The ranks that hold a run and that this run will not replace. None if it cannot be listed. */
static rank_list list_strangers(const char *folder, const struct role *role)
{
    rank_list ranks = {0};
    skopa_error ignored;
    (void)members_list(folder, &ranks, &ignored);
    size_t kept = 0;
    for (size_t i = 0; i < ranks.count; i++) {
        char path[PATH_MAX];
        if (!(role->launch.has_rank && role_expects(role, ranks.items[i])) &&
            join_member(path, folder, ranks.items[i], &ignored) && folder_holds_run(path))
            ranks.items[kept++] = ranks.items[i];
    }
    ranks.count = kept;
    return ranks;
}

bool job_folder_check(const char *folder, const struct role *role, skopa_error *error)
{
    char path[PATH_MAX];
    bool is_taken = role->launch.has_rank && (has_file(folder, CAPTURE_FILE_NAME, path) ||
                                              is_claimed_by_another(folder, &role->launch));
    if (!is_taken && role->leads) {
        rank_list strangers = list_strangers(folder, role);
        is_taken = strangers.count > 0;
        SKOPA_ARRAY_FREE(&strangers);
    }
    return !is_taken || job_folder_refuse(folder, error);
}

/* A link goes, and what it points at stays. So does a folder with files of the user's. */
static bool remove_member(const char *folder, uint32_t rank, skopa_error *error)
{
    char path[PATH_MAX];
    struct stat status;
    if (!join_member(path, folder, rank, error) ||
        (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && !folder_remove_run(path, error)))
        return false;
    (void)remove(path);
    return true;
}

bool job_folder_clear(const char *folder, const struct role *role, skopa_error *error)
{
    rank_list strangers = list_strangers(folder, role);
    bool good = true;
    for (size_t i = 0; good && i < strangers.count; i++)
        good = remove_member(folder, strangers.items[i], error);
    SKOPA_ARRAY_FREE(&strangers);
    return good && folder_remove(folder, CLAIM_NAME, error) && folder_remove_run(folder, error);
}

bool job_folder_claim(const char *folder, const struct role *role, skopa_error *error)
{
    char path[PATH_MAX];
    if (!folder_join(path, folder, CLAIM_NAME, error))
        return false;
    (void)unlink(path);
    if (!*role->launch.job)
        return true;
    skopa_buffer claim = {0};
    skopa_buffer_printf(&claim, "%u %s", role->launch.rank, role->launch.job);
    bool good = skopa_file_save(path, &claim, error);
    skopa_buffer_free(&claim);
    return good;
}

void job_folder_abandon(const char *folder, const struct role *role)
{
    skopa_error ignored;
    if (role->leads)
        (void)folder_remove(folder, CLAIM_NAME, &ignored);
    (void)rmdir(folder);
}
