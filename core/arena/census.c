/* A verdict stands until the module is seen inside. It is checked again at doubling intervals,
 * since a process may be seen before its loader has finished, or load a hook's library late. */
#include "arena/obstacle.h"

#include "base/clock.h"

#define LONGEST_INTERVAL (100 * SKOPA_MILLISECOND)
/* With very many tasks, looks come seldom enough to take this part of a CPU. */
#define COST_DIVISOR 200
#define MAX_NAMED 5

/* An exec moves the code and the stack. Without address randomization it changes the name. */
struct image_key {
    uint64_t pid;
    uint64_t start_time;
    uint64_t code_start;
    uint64_t stack_start;
};

struct verdict {
    enum obstacle obstacle;
    uint32_t looks;
    char name[16];
};

static struct image_key key_of(int32_t pid, const skopa_proc_stat *stat)
{
    return (struct image_key){(uint64_t)pid, stat->start_time, stat->code_start, stat->stack_start};
}

static bool is_unchanged(const struct image_key *key)
{
    skopa_proc_stat stat;
    if (!skopa_proc_read_stat((int32_t)key->pid, 0, &stat))
        return false;
    struct image_key now = key_of((int32_t)key->pid, &stat);
    return memcmp(&now, key, sizeof now) == 0;
}

static void look_at(struct channel *channel, int32_t pid, const skopa_proc_stat *stat)
{
    struct census *census = &channel->census;
    census->images.value_size = sizeof(struct verdict);
    census->hook_users.value_size = sizeof(bool);
    struct image_key key = key_of(pid, stat);
    struct verdict *verdict = skopa_map_put(&census->images, &key, sizeof key, NULL);
    if (!verdict)
        return;
    if (strcmp(verdict->name, stat->name) != 0) {
        memcpy(verdict->name, stat->name, sizeof verdict->name);
        verdict->looks = 0;
    }
    uint32_t looks = verdict->looks++;
    if (looks > 0 && (verdict->obstacle == OBSTACLE_NONE || (looks & (looks - 1)) != 0))
        return;
    enum obstacle obstacle = obstacle_find(channel, pid, stat, &census->hook_users);
    /* A process that ends or calls exec meanwhile seems to lack everything. */
    if (obstacle <= OBSTACLE_NOT_YET || is_unchanged(&key))
        verdict->obstacle = obstacle;
    else if (verdict->obstacle == OBSTACLE_NONE)
        verdict->obstacle = OBSTACLE_NOT_YET;
}

static void look_at_all(struct arena *arena)
{
    skopa_proc_ids processes = {0};
    skopa_proc_list_descendants(&processes);
    for (size_t i = 0; i < processes.count; i++) {
        skopa_proc_stat stat;
        /* A fork has what its parent had, and a fork of the recorder is a collector's helper. */
        if (!skopa_proc_read_stat(processes.items[i], 0, &stat) || stat.code_start == 0 ||
            stat.is_fork)
            continue;
        for (size_t j = 0; j < arena->channel_count; j++)
            look_at(arena->channels[j], processes.items[i], &stat);
    }
    SKOPA_ARRAY_FREE(&processes);
}

void census_look(struct arena *arena)
{
    if (!arena->memory || arena->channel_count == 0)
        return;
    if (clock_now() >= arena->census_due) {
        uint64_t before = skopa_clock_read(CLOCK_THREAD_CPUTIME_ID);
        look_at_all(arena);
        uint64_t cost = skopa_clock_read(CLOCK_THREAD_CPUTIME_ID) - before;
        /* Often at first, for a program that is soon over. */
        uint64_t interval = SKOPA_MILLISECOND << arena->census_count;
        if (interval < LONGEST_INTERVAL)
            arena->census_count++;
        else
            interval =
                cost > LONGEST_INTERVAL / COST_DIVISOR ? cost * COST_DIVISOR : LONGEST_INTERVAL;
        arena->census_due = clock_now() + interval;
    }
    const skopa_host *host = &arena->channels[0]->owner->api;
    host->poll_at(host, arena->census_due);
}

/* "a (pid 7), b (pid 9)", with each name once. Returns how many processes there are. */
static size_t list_names(const skopa_map *images, enum obstacle obstacle, skopa_buffer *list)
{
    skopa_map names = {0};
    size_t count = 0;
    size_t named = 0;
    for (uint32_t id = 1; id <= skopa_map_count(images); id++) {
        const struct verdict *verdict = skopa_map_value(images, id);
        const struct image_key *key = skopa_map_key(images, id);
        bool added = false;
        if (verdict->obstacle != obstacle)
            continue;
        count++;
        (void)skopa_map_intern(&names, verdict->name, strlen(verdict->name), &added);
        if (added && named < MAX_NAMED)
            skopa_buffer_printf(list, "%s%s (pid %d)", named++ ? ", " : "", verdict->name,
                                (int)key->pid);
    }
    if (count > named)
        skopa_buffer_printf(list, " and %zu more", count - named);
    skopa_map_free(&names);
    return count;
}

void census_report(struct channel *channel)
{
    for (enum obstacle obstacle = OBSTACLE_NOT_YET + 1; obstacle < OBSTACLES; obstacle++) {
        skopa_buffer whom = {0};
        if (list_names(&channel->census.images, obstacle, &whom) > 0) {
            skopa_error notice;
            obstacle_explain(obstacle, channel, skopa_buffer_text(&whom), &notice);
            channel->owner->api.notice(&channel->owner->api, &notice);
        }
        skopa_buffer_free(&whom);
    }
}

void census_free(struct census *census)
{
    skopa_map_free(&census->images);
    skopa_map_free(&census->hook_users);
}
