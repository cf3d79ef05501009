/* Opening and closing the database.
 *
 * One that nobody else reads needs no journal, since skopa removes it after a failure, and no
 * locks, which some cluster file systems lack. A shared one has a write-ahead log, so that readers
 * and the writer never wait for each other. Neither is synced: the capture can make it again.
 * Neither has a rollback journal even for a moment, which SQLite would not create exclusively. */
#include "database.h"

#include <skopa/util/file.h>

#include <limits.h>
#include <sys/stat.h>

#define BUSY_WAIT_MS 1000

bool database_fail(const struct database *database, skopa_error *error)
{
    int last_errno = errno;
    int code = database->handle ? sqlite3_errcode(database->handle) : SQLITE_NOMEM;
    if (code == SQLITE_NOMEM)
        return skopa_fail_memory(error);
    if (code == SQLITE_FULL)
        return skopa_fail_errno(error, ENOSPC, "cannot write %s", database->path);
    if (code == SQLITE_IOERR || code == SQLITE_CANTOPEN) {
        /* SQLite does not keep the number when it is a commit that fails. */
        int number = sqlite3_system_errno(database->handle);
        if (number || last_errno)
            return skopa_fail_errno(error, number ? number : last_errno, "cannot write %s",
                                    database->path);
    }
    skopa_fail(error, SKOPA_ERROR_SYSTEM, "cannot write %s: %s", database->path,
               sqlite3_errmsg(database->handle));
    if (code == SQLITE_BUSY)
        skopa_advise(error, "While the run lasts, open it only to read: sqlite3 -readonly");
    return false;
}

bool database_await(struct database *database, skopa_error *error)
{
    skopa_errand_wait(&database->errand);
    if (database->has_failed)
        *error = database->error;
    return !database->has_failed;
}

bool database_execute(struct database *database, const char *sql, skopa_error *error)
{
    if (!database_await(database, error))
        return false;
    errno = 0;
    return sqlite3_exec(database->handle, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_fail(database, error);
}

static bool open_handle(struct database *database, skopa_error *error)
{
    /* A relative path that starts with "file:" would be taken for a URI. */
    char *path = sqlite3_mprintf("%s%s", database->path[0] == '/' ? "" : "./", database->path);
    int result =
        path ? sqlite3_open_v2(path, &database->handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                               database->is_shared ? NULL : "unix-none")
             : SQLITE_NOMEM;
    sqlite3_free(path);
    return result == SQLITE_OK || database_fail(database, error);
}

/* SQLite follows no link to its log or the log's index, but takes any file that has the name. An
 * early reader may have made it. */
static bool create_side_file(const char *path, const char *suffix, skopa_error *error)
{
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%s%s", path, suffix);
    int descriptor = skopa_file_create(name, error);
    if (descriptor >= 0)
        return skopa_file_close(descriptor, name, error);
    struct stat own, side;
    if (lstat(path, &own) != 0 || lstat(name, &side) != 0)
        return false;
    if (side.st_uid == own.st_uid)
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "%.900s is another user's (uid %u)", name, side.st_uid);
    return skopa_advise(error, "Use a folder of your own.");
}

static bool share(struct database *database, skopa_error *error)
{
    if (database_execute(database, "PRAGMA journal_mode = WAL", error) &&
        create_side_file(database->path, "-wal", error) &&
        create_side_file(database->path, "-shm", error) &&
        database_execute(database, "BEGIN IMMEDIATE", error))
        return true;
    if (error->code == SKOPA_ERROR_SYSTEM)
        skopa_advise(error, "A live database needs a file system with locks and shared mappings.\n"
                            "Choose a local folder, or leave out live: true.");
    return false;
}

bool database_create(struct database *database, const char *path, bool is_shared,
                     skopa_error *error)
{
    *database = (struct database){.path = path, .is_shared = is_shared};
    int descriptor = skopa_file_create(path, error);
    if (descriptor < 0 || !skopa_file_close(descriptor, path, error) ||
        !open_handle(database, error))
        return false;
    (void)sqlite3_busy_timeout(database->handle, BUSY_WAIT_MS);
    return database_execute(
               database,
               "PRAGMA synchronous = OFF; PRAGMA page_size = 16384; PRAGMA journal_mode = OFF",
               error) &&
           (is_shared ? share(database, error) : database_execute(database, "BEGIN", error));
}

bool database_publish(struct database *database, skopa_error *error)
{
    return database_execute(database, "COMMIT; BEGIN IMMEDIATE", error);
}

/* A network file system reports a failed write at the next close, and SQLite ignores that of its
 * own. Not for a shared database: any close would drop its locks. */
static bool check_written(const char *path, skopa_error *error)
{
    int descriptor = open(path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
    return descriptor < 0 ? skopa_fail_errno(error, errno, "cannot write %s", path)
                          : skopa_file_close(descriptor, path, error);
}

bool database_finish(struct database *database, bool *in_use, skopa_error *error)
{
    *in_use = false;
    if (!database_execute(database, "COMMIT", error))
        return false;
    if (!database->is_shared)
        return check_written(database->path, error);
    /* With a log it could not be read from a folder that is not writable. */
    if (database_execute(database, "PRAGMA journal_mode = OFF", error))
        return true;
    *in_use = sqlite3_errcode(database->handle) == SQLITE_BUSY;
    return *in_use && database_execute(database, "PRAGMA wal_checkpoint(TRUNCATE)", error);
}

void database_free(struct database *database)
{
    skopa_errand_free(&database->errand);
    (void)sqlite3_close(database->handle);
    database->handle = NULL;
}
