/* Keeps each process's map up to date. For want of memory here, code only goes without names. */
#include "jit/jit.h"

#include "jit/map_file.h"
#include "jit/perf_map.h"

#include <unistd.h>

#define IDLE_TIME (10 * SKOPA_SECOND)
#define MAX_MEMORY (4 * PERF_MAP_MAX_MEMORY)
#define MAX_ANCESTORS 16
/* Before any advice: a build runs many scripts that nobody cares about. */
#define HOT_STACKS 100
#define START_UP_TIME (100 * SKOPA_MILLISECOND) /* in which a Python has no map yet */
#define HOT_ANONYMOUS_STACKS 30

struct process {
    struct map_owner owner;
    struct perf_map *map; /* or NULL */
    uint64_t first;       /* when the run first had this pid */
    uint64_t begun;
    uint64_t read; /* snapshots up to this time need no new reading */
    uint32_t stacks;
    uint32_t anonymous_stacks;
    bool is_learned;
    bool is_parent;
    bool is_copy; /* of its parent's memory */
    bool is_compared;
    bool has_names;
    bool is_tidy;
};

void jit_init(struct jit *jit, const struct spaces *spaces)
{
    jit->spaces = spaces;
    jit->processes.value_size = sizeof(struct process);
}

static void unload(struct jit *jit, struct process *process)
{
    if (!process->map)
        return;
    jit->memory -= perf_map_memory(process->map);
    perf_map_free(process->map);
    free(process->map);
    process->map = NULL;
    process->read = 0;
}

static void tidy(const struct jit *jit, struct process *process)
{
    struct map_owner owner = process->owner;
    owner.start = process->first; /* a Python may have gone on as another program */
    if (process->is_tidy)
        return;
    for (uint32_t id = 1; id <= skopa_map_count(&jit->removed); id++) {
        process->is_tidy = map_file_remove(&owner, skopa_map_key(&jit->removed, id));
        if (!process->is_tidy)
            return;
    }
}

bool jit_remove_maps(struct jit *jit, const char *prefix)
{
    return skopa_map_intern(&jit->removed, prefix, strlen(prefix), NULL) != 0;
}

void jit_free(struct jit *jit)
{
    for (uint32_t id = 1; id <= skopa_map_count(&jit->processes); id++) {
        unload(jit, skopa_map_value(&jit->processes, id));
        tidy(jit, skopa_map_value(&jit->processes, id));
    }
    skopa_map_free(&jit->processes);
    skopa_map_free(&jit->removed);
}

/* `time` is that of the requests, which may lag. A parent's file stays for its children's sake. */
static void sweep(struct jit *jit, uint64_t time)
{
    if (time < jit->swept + IDLE_TIME && jit->memory <= MAX_MEMORY)
        return;
    jit->swept = time;
    for (uint32_t id = 1; id <= skopa_map_count(&jit->processes); id++) {
        struct process *process = skopa_map_value(&jit->processes, id);
        if (process->read + IDLE_TIME < time || jit->memory > MAX_MEMORY)
            unload(jit, process);
        if (process->is_tidy || process->is_parent)
            continue;
        const struct space *space = spaces_find(jit->spaces, process->owner.pid, FOREVER);
        if (!space || (space->until < time && time - space->until > IDLE_TIME))
            tidy(jit, process);
    }
}

static struct process *find_process(const struct jit *jit, int32_t pid)
{
    return skopa_map_get(&jit->processes, &pid, sizeof pid);
}

static struct process *reach_process(struct jit *jit, const struct space *space)
{
    int32_t pid = (int32_t)space->pid;
    bool is_new;
    struct process *process = skopa_map_put(&jit->processes, &pid, sizeof pid, &is_new);
    if (process && (is_new || process->begun < space->from)) {
        unload(jit, process);
        *process = (struct process){.owner = map_owner_assume(pid, space->parent, space->from),
                                    .first = is_new ? space->from : process->first,
                                    .begun = space->from,
                                    .is_parent = process->is_parent};
    }
    return process;
}

void jit_begin(struct jit *jit, const struct space *space)
{
    struct process *parent = find_process(jit, space->parent);
    if (parent)
        parent->is_parent = true;
    (void)reach_process(jit, space);
    sweep(jit, space->from);
}

static void learn(struct process *process)
{
    if (!process->is_learned)
        map_owner_learn(&process->owner);
    process->is_learned = true;
}

void jit_expect(struct jit *jit, const struct space *space)
{
    struct process *process = reach_process(jit, space);
    if (process)
        learn(process);
}

static void advise(struct jit *jit, enum advice advice, int32_t pid)
{
    if (advice == ADVICE_NONE || jit->written & 1U << advice)
        return;
    advice_write(advice, pid, &jit->notices[advice]);
    jit->written |= 1U << advice;
}

static void refresh(struct jit *jit, struct process *process, uint64_t time)
{
    sweep(jit, time);
    learn(process);
    process->read = clock_now();
    bool is_foreign = false;
    int descriptor = map_file_open(&process->owner, &is_foreign);
    if (is_foreign)
        advise(jit, ADVICE_FOREIGN_MAP, process->owner.inner_pid);
    if (descriptor < 0)
        return;
    if (process->map || (process->map = calloc(1, sizeof *process->map))) {
        jit->memory -= perf_map_memory(process->map);
        perf_map_read(process->map, descriptor);
        jit->memory += perf_map_memory(process->map);
        if (process->map->is_full)
            advise(jit, ADVICE_FULL_MAP, process->owner.inner_pid);
    }
    (void)close(descriptor);
}

/* Not every collector tells a fork from an exec. But only a fork has a library at the very address,
 * chosen at random, at which its parent has it. */
static bool is_copy(const struct jit *jit, struct process *process)
{
    if (process->is_compared)
        return process->is_copy;
    const struct space *own = spaces_find(jit->spaces, process->owner.pid, process->begun);
    const struct space *parent = spaces_find(jit->spaces, process->owner.parent, process->begun);
    if (!own || !own->layout || !parent || !parent->layout)
        return false;
    for (size_t i = 0; !process->is_copy && i < own->layout->current.count; i++) {
        const struct mapping *mapping = &own->layout->current.items[i];
        const struct mapping *same = layout_find(parent->layout, mapping->start, FOREVER);
        process->is_copy = same && same->module == mapping->module && same->start > UINT32_MAX &&
                           same->start == mapping->start && same->module->kind == MODULE_FILE;
    }
    process->is_compared = true;
    return process->is_copy;
}

struct jit_code jit_find(struct jit *jit, const struct space *space, uint64_t address,
                         uint64_t time)
{
    struct process *sampled = reach_process(jit, space);
    struct process *process = sampled;
    for (int i = 0; process && i < MAX_ANCESTORS; i++) {
        if (time >= process->read)
            refresh(jit, process, time);
        const struct perf_entry *entry = process->map ? perf_map_find(process->map, address) : NULL;
        sampled->has_names |= entry != NULL;
        if (entry)
            return (struct jit_code){perf_map_name(process->map, entry), entry->start, entry->size};
        process = is_copy(jit, process) ? find_process(jit, process->owner.parent) : NULL;
    }
    return (struct jit_code){0};
}

const skopa_error *jit_review(struct jit *jit, const struct space *space, const struct trace *trace,
                              uint64_t time)
{
    struct process *process = space ? reach_process(jit, space) : NULL;
    if (process && !process->has_names) {
        const struct module *leaf = trace->sites[0]->module;
        if (time - space->from > START_UP_TIME && ++process->stacks == HOT_STACKS) {
            /* Its native threads may have had all the samples. */
            refresh(jit, process, time);
            if (!process->map)
                advise(jit, advice_choose(space->layout, false), process->owner.pid);
        }
        if ((!leaf || leaf->kind == MODULE_ANONYMOUS) &&
            ++process->anonymous_stacks == HOT_ANONYMOUS_STACKS)
            advise(jit, advice_choose(space->layout, true), process->owner.pid);
    }
    uint32_t due = jit->written & ~jit->given;
    if (due == 0)
        return NULL;
    int advice = __builtin_ctz(due);
    jit->given |= 1U << advice;
    return &jit->notices[advice];
}
