/* A module: one version of one mapped file, shared by every process that maps it.
 *
 * A module is small and lives as long as the resolver. What is read from its file belongs to the
 * thread that read it, and is let go some time after the last mapping. Only the very file that was
 * mapped is ever given out, whatever has taken its path since. */
#ifndef FILES_MODULE_H
#define FILES_MODULE_H

#include "files/elf_file.h"
#include "trace.h"

#include <skopa/util/buffer.h>
#include <skopa/util/map.h>

#include <stdatomic.h>

#define MODULE_CHANGED ESTALE /* as a problem: the file is no longer the one that was mapped */

enum module_kind {
    MODULE_FILE,
    MODULE_VDSO,
    MODULE_ANONYMOUS /* nothing to read */
};

struct module {
    /* Fixed. */
    struct modules *owner;
    const char *path;
    struct file_stamp stamp;  /* tells the file when there is no build id; zero if not found */
    struct build_id build_id; /* as mapped */
    enum module_kind kind;

    /* Written by the unwind thread and read by both. */
    atomic_int pid;    /* the latest process to use it, whose root may be the only way to it */
    atomic_int parent; /* that one's parent, which usually has the same root and lives longer */
    atomic_uint mapping_count;
    atomic_int problem;    /* why it could not be read: an errno value */
    atomic_int descriptor; /* left open for the store thread, or -1 */

    /* [unwind thread] */
    struct tables *tables;
    struct site unknown; /* stands for all of it, while nothing of it can be read */
    bool unreadable;

    /* [store thread] */
    bool reported;
    struct names *names;
};

struct modules {
    skopa_map by_identity;
    skopa_buffer key;
    atomic_int descriptor_count; /* of those left open */
};

void modules_init(struct modules *modules);
void modules_free(struct modules *modules);

/* [unwind thread] NULL when out of memory. */
struct module *modules_find(struct modules *modules, const skopa_mapping *mapping, int32_t parent);

/* Gives 0, or the problem. Uses up a descriptor left by module_hand_over if `may_take_over`. */
int module_open(struct module *module, bool may_take_over, struct elf_file *file);

/* Closes `file`, but leaves its descriptor to the store thread unless many are waiting already. By
 * the time that thread comes to it, the file may have no path. */
void module_hand_over(struct module *module, struct elf_file *file);

/* Closes the descriptor that was left, if any. */
void module_decline(struct module *module);

/* The folders that may be "/" to a module's users, from the likeliest. The last is "". */
#define MODULE_ROOTS 3
#define MODULE_ROOT_SIZE 32
void module_root(const struct module *module, int index, char root[MODULE_ROOT_SIZE]);

/* The modules of which one thread holds data, the oldest first. */
struct shelf {
    SKOPA_ARRAY(struct module *) modules;
};

bool shelf_add(struct shelf *shelf, struct module *module);

/* Removes and gives a module that is no longer mapped, while the shelf has too many such. */
struct module *shelf_evict(struct shelf *shelf);

#endif
