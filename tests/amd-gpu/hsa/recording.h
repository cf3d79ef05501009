/* Recording a scene of hsa_app, and holding skopa's tables against two accounts that it has no part
 * in: the program's ledger of what it launched, and the stand-in's log of what ran.
 *
 *   while (next_runtime()) {
 *       SUCCEED(record("few", ""));
 *       check_kernels(40);
 *   }
 */
#ifndef HSA_RECORDING_H
#define HSA_RECORDING_H

#include "amd.h"

#define DATABASE "out/profile.sqlite"

/* A dispatch is known by its process and its grid. */
#define SAME_DISPATCH "using (pid, grid_x, grid_y, grid_z)"

/* Moves to the next runtime. False after the last. */
bool next_runtime(void);
/* The same, and on the stand-in even where there is a card. */
bool next_runtime_on_stand_in(void);

const char *hsa_app(void);

/* Records into out/. `options` is the inside of amd-gpu's map, and `settings` are further lines of
 * the config. The database gains the tables of amd_rig_import_log, `launched`, and `origin(time)`,
 * the run's start on the machine's clock. */
struct outcome record_with(const char *scene, const char *options, const char *settings);
struct outcome record(const char *scene, const char *options);
/* The same with all of the config but its exporters. It must have `markers`. */
struct outcome record_config(const char *scene, const char *config);

const char *query(const char *sql);
/* Changes the database. `command` is SQL, or one of sqlite3's own. */
void amend(const char *command);

/* `count` kernels are recorded, each once, and just as it was launched and as it ran. */
void check_kernels(unsigned count);
/* The same for all that were launched, with no loss and no notice. */
void check_all_kernels(unsigned count);

#endif
