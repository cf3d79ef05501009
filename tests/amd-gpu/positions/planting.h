/* Planting samples in the stand-in, and holding what skopa records against what LLVM's own tools
 * say of those positions. It all runs on ROCr 6.3.3. */
#ifndef PLANTING_H
#define PLANTING_H

#include "amd.h"

#define DATABASE "out/profile.sqlite"

enum { MOST_INSTRUCTIONS = 400 };

/* One function, from llvm-objdump and llvm-symbolizer. */
struct listing {
    const char *symbol;
    size_t count;

    struct instruction {
        uint64_t offset;
        const char *text;
        const char *file;
        unsigned line; /* or 0 */
    } instructions[MOST_INSTRUCTIONS];
};

/* The words of a stochastic sample. */
struct snapshot {
    uint64_t exec_mask;
    uint32_t words[2];
};

/* Starts with the stand-in, and an empty plan and script. */
void planting_begin(void);

/* The path of sampled-VARIANT. */
const char *code_object(const char *variant);
struct listing *list(const char *path, const char *symbol);

/* Adds a line to what hsa_app will do: see app_script.c. */
SKOPA_PRINTF(1, 2)
void script(const char *format, ...);
/* Adds a dispatch with a grid that no other has, and gives that. */
unsigned launch(const struct listing *kernel);

/* A sample of the dispatches with that grid, at an instruction of `kernel` or of a function. */
void plant(unsigned grid, const struct listing *kernel, const struct instruction *instruction,
           struct snapshot snapshot);
/* One that must not be recorded, for the first word of its snapshot. */
void plant_invalid(unsigned grid, uint32_t word);
/* One dispatch, sampled once at each instruction. */
void launch_and_plant_all(const struct listing *kernel);

/* Records a program, or for NULL the script, into out/. `options` are pcsample's. The database
 * gains `planted`, and `found`, the samples in the same columns and more. */
struct outcome record(const char *program, const char *options);
const char *query(const char *sql);
/* Changes the database. `command` is SQL, or one of sqlite3's own. */
void amend(const char *command);

/* Just the planted samples were recorded, alike in these columns and in their dispatch. */
void check_found(const char *columns);

#endif
