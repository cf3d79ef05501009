/* The living threads, and their way into the stream. */
#include "lives.h"

#include <skopa/ext/claims.h>
#include <skopa/threads.h>
#include <skopa/util/clock.h>

/* Pieces grow with the number of threads, so that idle ones cost a bounded number a second. */
#define LEAST_PIECE (250 * SKOPA_MILLISECOND)
#define PIECE_PER_THREAD SKOPA_MILLISECOND
/* A piece stops this short of the present: the thread may have been woken already. */
#define PIECE_MARGIN (50 * SKOPA_MILLISECOND)
/* A thread is closed to us for a moment as it ends, which is not worth a notice. */
#define LEAST_DENIED_WAIT (50 * SKOPA_MILLISECOND)
#define LONGEST_FIRST 16
#define SHORTEST_CLASS UINT64_C(16000) /* nanoseconds; each further class is twice as long */

bool lives_init(struct lives *lives, const skopa_host *host, size_t stack_size, skopa_error *error)
{
    static const skopa_stream_info about = SKOPA_STREAM_ABOUT(SKOPA_SUBJECT_THREADS);
    static const char *const names[STATE_COUNT] = {SKOPA_STATE_UNKNOWN, SKOPA_STATE_RUNNING,
                                                   SKOPA_STATE_RUNNABLE, SKOPA_STATE_WAITING};
    *lives = (struct lives){.host = host, .all.value_size = sizeof(struct life)};
    if (!(lives->stream = host->open_stream(host, &about, error)) ||
        !(lives->states = host->define_schema(host, skopa_schema_thread_states(), error)) ||
        !(lives->waits = host->define_schema(host, skopa_schema_waits(), error)) ||
        !tasks_init(&lives->tasks, host, lives->stream, error))
        return false;
    for (size_t i = 0; i < STATE_COUNT; i++)
        lives->state_names[i] = skopa_stream_text(lives->stream, names[i]);
    lives->tasks.is_quiet = skopa_find_rival(host, SKOPA_RESOURCE_BIRTHS) != NULL;
    return looker_init(&lives->looker, stack_size) || skopa_fail_memory(error);
}

void lives_free(struct lives *lives)
{
    for (size_t i = 0; i < lives->living.count; i++) {
        struct life *life = lives->living.items[i];
        for (size_t j = 0; j < life->held.count; j++)
            free(life->held.items[j].look);
        free(life->current.look);
        SKOPA_ARRAY_FREE(&life->held);
    }
    SKOPA_ARRAY_FREE(&lives->living);
    skopa_map_free(&lives->all);
    looker_free(&lives->looker);
    tasks_free(&lives->tasks);
}

static bool add_state(struct lives *lives, struct life *life, const struct stretch *row)
{
    skopa_value *values = lives->stream->add(lives->stream, lives->states, life->track, row->from);
    if (!values)
        return false;
    values[SKOPA_STATE_NAME].u = lives->state_names[row->state];
    values[SKOPA_STATE_DURATION].u = row->to - row->from;
    values[SKOPA_STATE_CPU].u = row->state == STATE_RUNNING ? row->cpu : SKOPA_MISSING_UNSIGNED;
    life->written_to = row->to;
    return true;
}

/* What a full pipeline dropped becomes unknown, as soon as there is room to say so. */
static bool write_state(struct lives *lives, struct life *life, const struct stretch *row)
{
    struct stretch dropped = {.state = STATE_UNKNOWN, .from = life->written_to, .to = row->from};
    return (dropped.from == dropped.to || add_state(lives, life, &dropped)) &&
           add_state(lives, life, row);
}

static void tell_of_denial(struct lives *lives, const struct life *life, const struct look *look)
{
    if (lives->told_of_denial || look->written < LEAST_DENIED_WAIT)
        return;
    lives->told_of_denial = true;
    skopa_error notice;
    look_explain(life->pid, look->denial, &notice);
    lives->host->notice(lives->host, &notice);
}

static uint64_t *unseen_like(struct life *life, uint64_t length)
{
    size_t kind = 0;
    while (kind + 1 < LIFE_LENGTH_CLASSES && length > SHORTEST_CLASS << kind)
        kind++;
    return &life->unseen[kind];
}

static void write_wait(struct lives *lives, struct life *life, const struct stretch *row,
                       bool is_last)
{
    struct look *look = row->look;
    uint64_t length = row->to - row->from;
    look->written += length;
    if (look->denial) {
        tell_of_denial(lives, life, look);
        return;
    }
    struct call_kind kind = call_classify(&look->call);
    char number[32];
    if (!kind.name && look->call.number != CALL_NONE) {
        (void)snprintf(number, sizeof number, "syscall %lld", (long long)look->call.number);
        kind.name = number;
    }
    skopa_string_id reason = skopa_stream_text(lives->stream, kind.reason);
    skopa_string_id name = skopa_stream_text(lives->stream, kind.name);
    skopa_snapshot snapshot = {.size = sizeof snapshot,
                               .pid = life->pid,
                               .tid = life->tid,
                               .time = row->from > look->mapped_at ? row->from : look->mapped_at};
    look_fill(look, &snapshot);
    skopa_value *values =
        lives->tasks.stacks->add(lives->stream, lives->waits, life->track, row->from, &snapshot);
    if (!values)
        return;
    values[SKOPA_WAIT_REASON].u = reason;
    values[SKOPA_WAIT_DURATION].u = length;
    values[SKOPA_WAIT_CALL].u = name;
    values[SKOPA_WAIT_WEIGHT].u = length;
    /* The chance of a look depends on a wait's length, and under load on when the recorder gets a
     * CPU. Among waits of about one length it is even, so a seen one stands for those before it. */
    if (is_last) {
        uint64_t *unseen = unseen_like(life, look->written);
        values[SKOPA_WAIT_WEIGHT].u += *unseen;
        *unseen = 0;
    }
}

static uint64_t next_edge(const struct lives *lives, uint64_t from, uint64_t to)
{
    for (size_t i = LIVES_EDGES; i > 0 && lives->edges[i - 1] > from; i--)
        to = lives->edges[i - 1] < to ? lives->edges[i - 1] : to;
    return to;
}

/* No wait may stand for those on the other side of an edge of the selection. */
static void forget_unseen(const struct lives *lives, struct life *life, uint64_t time)
{
    if (next_edge(lives, life->unseen_since, UINT64_MAX) > time)
        return;
    memset(life->unseen, 0, sizeof life->unseen);
    life->unseen_since = time;
}

static void write_stretch(struct lives *lives, struct life *life, struct stretch stretch,
                          bool has_ended)
{
    for (struct stretch row = stretch; row.from < stretch.to; row.from = row.to) {
        row.to = next_edge(lives, row.from, stretch.to);
        forget_unseen(lives, life, row.from);
        if (write_state(lives, life, &row) && row.look)
            write_wait(lives, life, &row, has_ended && row.to == stretch.to);
    }
}

void lives_flush(struct lives *lives, struct life *life, size_t count)
{
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        struct stretch stretch = life->held.items[i];
        struct stretch delay = {
            .state = STATE_RUNNABLE, .from = stretch.to - stretch.delay, .to = stretch.to};
        stretch.to = delay.from;
        if (stretch.state == STATE_WAITING && !stretch.look && lives->has_true_waits)
            *unseen_like(life, stretch.to - stretch.from) += stretch.to - stretch.from;
        write_stretch(lives, life, stretch, true);
        write_stretch(lives, life, delay, true);
        free(stretch.look);
    }
    life->held.count -= count;
    memmove(life->held.items, life->held.items + count, life->held.count * sizeof(struct stretch));
}

/* How much of a stretch can have been delay. A thread that was seen asleep had not been woken. */
static uint64_t room_for_delay(const struct stretch *stretch)
{
    if (stretch->state != STATE_WAITING)
        return 0;
    const struct look *look = stretch->look;
    bool was_seen = look && !look->denial && look->time > stretch->from;
    return stretch->to - (was_seen ? look->time : stretch->from) - stretch->delay;
}

/* Returns the part of `delay` for which it has no room. */
static uint64_t delay_longest(struct life *life, size_t count, uint64_t delay)
{
    struct stretch *longest = life->held.items;
    for (size_t i = 1; i < count; i++) {
        if (room_for_delay(&life->held.items[i]) > room_for_delay(longest))
            longest = &life->held.items[i];
    }
    uint64_t part = room_for_delay(longest) < delay ? room_for_delay(longest) : delay;
    longest->delay += part;
    return delay - part;
}

/* Most wake-ups get a CPU at once and a few wait long, so the longest waits take what they can. In
 * a storm of waits the others then share the rest equally. */
void life_spread_delay(struct life *life, size_t count, uint64_t delay)
{
    for (size_t i = 0; i < count && i < LONGEST_FIRST && delay > 0; i++)
        delay = delay_longest(life, count, delay);
    while (delay > 0) {
        uint64_t takers = 0;
        for (size_t i = 0; i < count; i++)
            takers += room_for_delay(&life->held.items[i]) > 0;
        if (takers == 0)
            return;
        uint64_t share = (delay + takers - 1) / takers;
        for (size_t i = 0; i < count; i++) {
            uint64_t part = room_for_delay(&life->held.items[i]);
            part = part < share ? part : share;
            part = part < delay ? part : delay;
            life->held.items[i].delay += part;
            delay -= part;
        }
    }
}

void lives_enter(struct lives *lives, struct life *life, enum state state, uint32_t cpu,
                 uint64_t time)
{
    struct stretch ended = life->current;
    ended.to = time > ended.from ? time : ended.from;
    life->current = (struct stretch){.state = state, .cpu = cpu, .from = ended.to};
    life->entered_at = ended.to;
    if (ended.look && ended.look->time > ended.to) {
        free(ended.look);
        ended.look = NULL;
    }
    struct stretch *slot = ended.to > ended.from ? SKOPA_ARRAY_PUSH(&life->held) : NULL;
    lives->tasks.out_of_memory |= !slot && ended.to > ended.from;
    if (slot)
        *slot = ended;
    else
        free(ended.look);
}

void lives_write_pieces(struct lives *lives, uint64_t time)
{
    uint64_t piece = lives->living.count * PIECE_PER_THREAD;
    piece = piece > LEAST_PIECE ? piece : LEAST_PIECE;
    for (size_t i = 0; i < lives->living.count; i++) {
        struct life *life = lives->living.items[i];
        struct stretch *current = &life->current;
        if (current->from + piece + PIECE_MARGIN > time ||
            (current->look && current->look->time > time))
            continue;
        if (lives->stream->congested(lives->stream))
            return;
        lives_flush(lives, life, life->held.count);
        current->to = time - PIECE_MARGIN;
        write_stretch(lives, life, *current, false);
        current->from = current->to;
    }
}

struct life *lives_find(const struct lives *lives, int32_t tid)
{
    struct life *life = skopa_map_get(&lives->all, &tid, sizeof tid);
    return life && life->thread ? life : NULL;
}

struct life *lives_begin(struct lives *lives, int32_t pid, int32_t tid, uint64_t time)
{
    struct life *life = skopa_map_put(&lives->all, &tid, sizeof tid, NULL);
    if (life && life->thread)
        lives_end(lives, life, time);
    struct thread *thread = tasks_thread(&lives->tasks, pid, tid);
    struct life **slot = life && thread ? SKOPA_ARRAY_PUSH(&lives->living) : NULL;
    if (!slot) {
        lives->tasks.out_of_memory = true;
        return NULL;
    }
    *slot = life;
    *life = (struct life){.thread = thread,
                          .pid = pid,
                          .tid = tid,
                          .track = skopa_stream_thread(lives->stream, pid, tid),
                          .place = lives->living.count - 1,
                          .current.from = time,
                          .entered_at = time,
                          .written_to = time};
    return life;
}

struct life *lives_meet(struct lives *lives, int32_t pid, int32_t tid, uint64_t time)
{
    const struct life *first = pid == tid ? skopa_map_get(&lives->all, &tid, sizeof tid) : NULL;
    bool goes_on = first && !first->thread && first->pid == pid;
    struct life *life = lives_begin(lives, pid, tid, goes_on ? first->written_to : time);
    if (life)
        lives_enter(lives, life, STATE_UNKNOWN, 0, time);
    return life;
}

void lives_end(struct lives *lives, struct life *life, uint64_t time)
{
    lives_enter(lives, life, STATE_UNKNOWN, 0, time);
    lives_flush(lives, life, life->held.count);
    struct stretch dropped = {.from = life->written_to, .to = life->current.from};
    write_stretch(lives, life, dropped, true);
    SKOPA_ARRAY_FREE(&life->held);
    life->thread = NULL;
    struct life *last = lives->living.items[--lives->living.count];
    lives->living.items[life->place] = last;
    last->place = life->place;
}

void lives_end_all(struct lives *lives, uint64_t time)
{
    while (lives->living.count > 0)
        lives_end(lives, lives->living.items[lives->living.count - 1], time);
}

void lives_add_edge(struct lives *lives, uint64_t time)
{
    memmove(lives->edges, lives->edges + 1, sizeof lives->edges - sizeof time);
    lives->edges[LIVES_EDGES - 1] = time;
}
