/* The database of runs. Rows are only ever added, each in a transaction of its own. */
#ifndef OVERHEAD_LEDGER_H
#define OVERHEAD_LEDGER_H

#include "sql.h"
#include "trial.h"

struct ledger {
    const char *path;
    const struct sql *sql;
    struct sqlite3 *handle;
    int descriptor; /* holds the turn to measure */
    uint64_t batch; /* the number that added runs get */
};

/* What a run was of. */
struct subject {
    const char *program;
    const char *program_hash;
    const char *mode;
    const char *mode_hash;
    const char *command;
};

/* `path` is absolute, and borrowed. To add, it makes the file if need be, and waits until no other
 * command is adding to it. Close the ledger even when this fails. */
bool ledger_open(struct ledger *ledger, const char *path, bool to_add, skopa_error *error);
void ledger_close(struct ledger *ledger);

/* `round` is 0 for a warm-up. */
bool ledger_add(struct ledger *ledger, const struct subject *subject, unsigned round,
                const struct trial *trial, skopa_error *error);

bool ledger_query(struct ledger *ledger, const struct sql_request *request, skopa_error *error);

#endif
