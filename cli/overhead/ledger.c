/* The schema is a promise: docs/performance/overhead.md describes it. Its views use no function
 * that a build of SQLite may lack. */
#include "ledger.h"

#include "base/trust.h"
#include "cli.h"
#include "loader/install.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define APPLICATION_ID "1399541608" /* "SkOh" */
#define SCHEMA_VERSION "1"

#define DECLARATION(id, name, unit) ",\n  " name " INTEGER"
#define PARAMETER(id, name, unit) ", ?"
#define OF_RUN(id, name, unit) ",\n  run." name " AS " name
#define MEAN(id, name, unit) ",\n  avg(" name ") AS " name
#define COMPARED(X) X("wall") X("program_wall") X("cpu") X("program_cpu")
#define OF_BARE(name)                                                                              \
    ",\n  bare." name "_ns AS bare_" name "_ns"                                                    \
    ", 1.0 * run." name "_ns / bare." name "_ns AS " name "_ratio"
/* Where a run lacks the measure, its bare run is left out too. */
#define RATIO(name)                                                                                \
    ",\n  avg(" name "_ns) / avg(bare_" name "_ns + 0 * " name "_ns) AS " name "_ratio"
#define SAME_PROGRAM "program, program_hash, host, skopa_version"

// clang-format off
static const char *const schema[] = {
    "BEGIN IMMEDIATE;"
    "PRAGMA application_id = " APPLICATION_ID ";"
    "PRAGMA user_version = " SCHEMA_VERSION,

    "CREATE TABLE runs (\n"
    "  id INTEGER PRIMARY KEY, batch INTEGER NOT NULL, round INTEGER NOT NULL,\n"
    "  ended TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),\n"
    "  program TEXT NOT NULL, program_hash TEXT NOT NULL, host TEXT NOT NULL,\n"
    "  skopa_version TEXT NOT NULL, mode TEXT NOT NULL, mode_hash TEXT NOT NULL,\n"
    "  command TEXT NOT NULL, status TEXT NOT NULL, reason TEXT" MEASURES(DECLARATION) ",\n"
    "  profiler_peak_is_floor INTEGER)",

    "CREATE VIEW current_runs AS SELECT runs.* FROM runs\n"
    "  JOIN (SELECT " SAME_PROGRAM ", max(id) FROM runs GROUP BY program)\n"
    "    USING (" SAME_PROGRAM ")\n"
    "  JOIN (SELECT " SAME_PROGRAM ", mode, mode_hash, max(id) FROM runs GROUP BY 1, 2, 3, 4, 5)\n"
    "    USING (" SAME_PROGRAM ", mode, mode_hash)",

    "CREATE VIEW pairs AS SELECT run.id AS id, batch, round, program,\n"
    "  program_hash, host, skopa_version, run.mode AS mode, run.mode_hash AS mode_hash"
    MEASURES(OF_RUN) ",\n  run.profiler_peak_is_floor AS profiler_peak_is_floor"
    COMPARED(OF_BARE) "\n"
    "  FROM runs AS run JOIN runs AS bare USING (batch, round, " SAME_PROGRAM ")\n"
    "  WHERE bare.mode = '" SUITE_BARE "' AND run.mode <> '" SUITE_BARE "'\n"
    "    AND bare.status = 'ok' AND run.status = 'ok'",

    "CREATE VIEW overhead AS SELECT " SAME_PROGRAM ", mode, mode_hash,\n"
    "  max(id IN (SELECT id FROM current_runs)) AS is_current, count(*) AS pairs"
    COMPARED(RATIO) MEASURES(MEAN) ",\n  max(profiler_peak_is_floor) AS profiler_peak_is_floor\n"
    "  FROM pairs GROUP BY 1, 2, 3, 4, 5, 6",

    "COMMIT"};
// clang-format on

bool ledger_query(struct ledger *ledger, const struct sql_request *request, skopa_error *error)
{
    return ledger->sql->run(ledger->handle, request, error);
}

static bool take_number(void *number, const struct cell *cells, skopa_error *error)
{
    (void)error;
    *(double *)number = cells[0].type == CELL_REAL ? cells[0].real : 0;
    return true;
}

static bool ask(struct ledger *ledger, const char *text, double *number, skopa_error *error)
{
    return ledger_query(
        ledger, &(struct sql_request){.text = text, .consume = take_number, .context = number},
        error);
}

static bool load_module(struct ledger *ledger, skopa_error *error)
{
    char *path = install_path(INSTALL_SUPPORT "/" SQL_MODULE, error);
    if (!path)
        return false;
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    ledger->sql = module ? dlsym(module, SQL_SYMBOL) : NULL;
    if (ledger->sql)
        return true;
    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "cannot load SQLite: %s", dlerror());
    skopa_advise(error, "Install libsqlite3-dev, and build skopa again.");
    return false;
}

/* Two commands that measured at once would slow each other. SQLite locks other bytes than this. */
static bool take_turn(const struct ledger *ledger, skopa_error *error)
{
    struct flock first_byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    if (fcntl(ledger->descriptor, F_OFD_SETLK, &first_byte) == 0)
        return true;
    if (errno == EAGAIN || errno == EACCES) {
        cli_tell("", "waiting for another `skopa overhead` to finish with %s", ledger->path);
        if (fcntl(ledger->descriptor, F_OFD_SETLKW, &first_byte) == 0)
            return true;
    }
    skopa_fail_errno(error, errno, "cannot lock %s", ledger->path);
    return skopa_advise(error, "SQLite needs locks. Name a file on a local disk with --database.");
}

static bool refuse(const struct ledger *ledger, skopa_error *error)
{
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s is not a database of `skopa overhead`",
               ledger->path);
    return skopa_advise(error, "It is left as it was. Name another with --database.");
}

static bool check_schema(struct ledger *ledger, skopa_error *error)
{
    double id = 0;
    double version = 0;
    if (!ask(ledger, "PRAGMA application_id", &id, error) ||
        !ask(ledger, "PRAGMA user_version", &version, error))
        return error->code == SKOPA_ERROR_INVALID && refuse(ledger, error);
    if (id != strtod(APPLICATION_ID, NULL))
        return refuse(ledger, error);
    if (version == strtod(SCHEMA_VERSION, NULL))
        return true;
    skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "%s was written by a newer skopa", ledger->path);
    return skopa_advise(error, "Use that skopa, or name another database with --database.");
}

static bool create_schema(struct ledger *ledger, skopa_error *error)
{
    for (size_t i = 0; i < SKOPA_COUNT_OF(schema); i++) {
        if (!ledger_query(ledger, &(struct sql_request){.text = schema[i]}, error))
            return false;
    }
    return true;
}

bool ledger_open(struct ledger *ledger, const char *path, bool to_add, skopa_error *error)
{
    *ledger = (struct ledger){.path = path, .descriptor = -1};
    if (!load_module(ledger, error) || (to_add && !trust_output(path, error)))
        return false;
    ledger->descriptor =
        open(path, O_CLOEXEC | O_NONBLOCK | (to_add ? O_RDWR | O_CREAT : O_RDONLY), 0666);
    if (ledger->descriptor < 0) {
        skopa_fail_errno(error, errno, "cannot open %s", path);
        return skopa_advise(error, "Name the database with --database.");
    }
    struct stat status;
    if (to_add && !take_turn(ledger, error))
        return false;
    if (fstat(ledger->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return refuse(ledger, error);
    double last = 0;
    bool good = ledger->sql->open(path, &ledger->handle, error) &&
                (!to_add || status.st_size > 0 || create_schema(ledger, error)) &&
                check_schema(ledger, error) &&
                ask(ledger, "SELECT max(batch) FROM runs", &last, error);
    ledger->batch = (uint64_t)last + 1;
    return good;
}

void ledger_close(struct ledger *ledger)
{
    /* In this order: closing any descriptor of the file drops SQLite's locks. */
    if (ledger->handle)
        ledger->sql->close(ledger->handle);
    if (ledger->descriptor >= 0)
        (void)close(ledger->descriptor);
}

bool ledger_add(struct ledger *ledger, const struct subject *subject, unsigned round,
                const struct trial *trial, skopa_error *error)
{
    static const char *const statuses[] = {
        [TRIAL_OK] = "ok", [TRIAL_FAILED] = "failed", [TRIAL_TIMEOUT] = "timeout"};
    static const char insert[] =
        "INSERT INTO runs (batch, round, " SAME_PROGRAM ", mode, mode_hash, command, status, "
        "reason, profiler_peak_is_floor" MEASURE_COLUMNS
        ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?" MEASURES(PARAMETER) ")";
    enum { LEADING = 12 };
    struct utsname machine = {0};
    (void)uname(&machine);
    struct cell cells[LEADING + MEASURE_COUNT] = {
        cell_unsigned(ledger->batch),
        cell_unsigned(round),
        cell_text(subject->program),
        cell_text(subject->program_hash),
        cell_text(machine.nodename),
        cell_text(SKOPA_VERSION),
        cell_text(subject->mode),
        cell_text(subject->mode_hash),
        cell_text(subject->command),
        cell_text(statuses[trial->status]),
        cell_unless_empty(trial->trouble.what),
        cell_if(!isnan(trial->values[MEASURE_PROFILER_PEAK]),
                cell_unsigned(trial->profiler_peak_is_floor))};
    for (size_t i = 0; i < MEASURE_COUNT; i++)
        cells[LEADING + i] = cell_real(trial->values[i]);
    struct sql_request request = {insert, cells, SKOPA_COUNT_OF(cells), NULL, NULL};
    return ledger_query(ledger, &request, error);
}
