/* The selection, from inside the program: reports each transition, and where one turns the whole
 * selection on or off, has skopa read the counters first. */
#include "agent.h"

#include <skopa/ext/selection.h>

#include <pthread.h>
#include <sys/mman.h>

#define LONGEST_WAIT UINT64_C(250000000)
/* So many edges are exact even where skopa is slow to get a CPU. */
#define UNRATIONED_EDGES 32
/* Every message but a LEAVE asks for this much, so a thread that has entered has room to leave. */
#define ROOM_TO_LEAVE 32

struct visitor {
    skopa_ring ring;
    uint32_t image; /* in which the rest holds: a forked child starts outside */
    uint32_t depth;
    bool reported; /* skopa knows of this visit */
};

static const skopa_outlet *outlet;
static const struct selection_setup *setup;
static struct switchboard *board;
/* Not thread-local storage, which the loader would allocate with the program's malloc. */
static pthread_key_t visitors;

/* NULL when out of memory. */
static struct visitor *make_visitor(void)
{
    struct visitor *visitor = pthread_getspecific(visitors);
    if (visitor)
        return visitor;
    int saved_errno = errno;
    visitor =
        mmap(NULL, sizeof *visitor, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (visitor != MAP_FAILED && pthread_setspecific(visitors, visitor) == 0)
        ring_detach(&visitor->ring);
    else if (visitor != MAP_FAILED)
        (void)munmap(visitor, sizeof *visitor);
    errno = saved_errno;
    return pthread_getspecific(visitors);
}

static uint32_t find(const char *name, size_t length)
{
    const char *known = setup->names;
    for (uint32_t i = 0; i < setup->region_count; i++) {
        size_t known_length = strlen(known);
        if (known_length == length && memcmp(known, name, length) == 0)
            return i + 1;
        known += known_length + 1;
    }
    return 0;
}

static bool is_before(unsigned ticket, unsigned other)
{
    return (int)(ticket - other) < 0;
}

/* Returns the time at which skopa read the counters, or 0 if it did not. */
static uint64_t await_edge(void)
{
    if (is_before(board->answered, board->abandoned))
        return 0;
    int saved_errno = errno;
    uint64_t start = agent_now();
    uint64_t waited = 0;
    unsigned ticket = ++board->rung;
    unsigned answered;
    futex_wake_all(&board->rung);
    while (is_before(answered = board->answered, ticket) && waited < LONGEST_WAIT) {
        futex_wait(&board->answered, answered, LONGEST_WAIT - waited);
        waited = agent_now() - start;
    }
    errno = saved_errno;
    board->waited += agent_now() - start;
    if (!is_before(answered, ticket))
        return board->edge;
    board->abandoned = ticket;
    return 0;
}

static uint64_t seek_edge(bool turns_on)
{
    bool owed = !turns_on && board->owes_edge && atomic_exchange(&board->owes_edge, false);
    bool affordable = board->rung < UNRATIONED_EDGES || board->waited < board->allowance;
    uint64_t edge = owed || affordable ? await_edge() : 0;
    if (edge && turns_on)
        board->owes_edge = true;
    return edge;
}

static bool is_running(void)
{
    return board->open && board->turns % 2 == 0;
}

static void send(struct visitor *visitor, void *body, uint32_t tag, uint64_t time, uint64_t edge)
{
    memcpy(body, edge ? &edge : &time, sizeof time);
    skopa_ring_commit(&visitor->ring, edge ? tag | TAG_AT_EDGE : tag, sizeof time);
}

static bool is_inside(const struct visitor *visitor)
{
    return visitor && visitor->depth > 0 && visitor->image == current_image();
}

static void enter(uint32_t region)
{
    struct visitor *visitor = region >= 1 && region <= setup->region_count ? make_visitor() : NULL;
    if (!visitor)
        return;
    if (!board->entered[region - 1])
        board->entered[region - 1] = true;
    if (is_inside(visitor)) {
        visitor->depth++;
        return;
    }
    void *body = skopa_ring_begin(outlet, &visitor->ring, ROOM_TO_LEAVE);
    visitor->image = current_image();
    visitor->depth = 1;
    visitor->reported = body != NULL;
    if (!body)
        return;
    connection.image->threads_inside++;
    board->inside++;
    uint64_t edge = 0;
    /* Those that come while the first one waits must wait too, or their work would go uncounted. */
    if (!board->counting) {
        edge = is_running() ? seek_edge(true) : 0;
        board->counting = true;
    }
    send(visitor, body, TRANSITION_ENTER, skopa_outlet_time(outlet), edge);
}

static void step_out(struct visitor *visitor)
{
    if (!is_inside(visitor) || --visitor->depth > 0 || !visitor->reported)
        return;
    /* Taken while still counted as inside, so that it lies before the last one's edge. */
    uint64_t time = skopa_outlet_time(outlet);
    uint64_t edge = 0;
    connection.image->threads_inside--;
    if (--board->inside == 0) {
        board->counting = false;
        edge = is_running() ? seek_edge(false) : 0;
    }
    void *body = skopa_ring_begin(outlet, &visitor->ring, sizeof time);
    if (body)
        send(visitor, body, TRANSITION_LEAVE, time, edge);
}

static void leave(void)
{
    step_out(pthread_getspecific(visitors));
}

static void end_visitor(void *value)
{
    struct visitor *visitor = value;
    if (visitor->depth > 1)
        visitor->depth = 1;
    step_out(visitor);
    ring_close(outlet, &visitor->ring);
    (void)munmap(visitor, sizeof *visitor);
}

/* If the message is lost, skopa learns of the turn from the switchboard a little later. */
static void turn(bool paused)
{
    unsigned turns = board->turns;
    do {
        if (turns % 2 == paused)
            return;
    } while (!atomic_compare_exchange_weak(&board->turns, &turns, turns + 1));
    struct visitor *visitor = make_visitor();
    void *body = visitor ? skopa_ring_begin(outlet, &visitor->ring, ROOM_TO_LEAVE) : NULL;
    if (!body)
        return;
    bool is_edge = board->open && (setup->region_count == 0 || board->inside > 0);
    uint64_t edge = is_edge ? seek_edge(!paused) : 0;
    send(visitor, body, TRANSITION_TURN | ((turns + 1) & TURNS_MASK) << TAG_TURNS_SHIFT,
         skopa_outlet_time(outlet), edge);
}

static void pause_run(void)
{
    turn(true);
}

static void resume_run(void)
{
    turn(false);
}

static bool is_selected(void)
{
    if (!is_running() || setup->region_count == 0)
        return is_running();
    return setup->scope == SCOPE_THREAD    ? is_inside(pthread_getspecific(visitors))
           : setup->scope == SCOPE_PROCESS ? connection.image->threads_inside > 0
                                           : board->inside > 0;
}

const void *selection_connect(const skopa_outlet *channel)
{
    static skopa_selection table = {sizeof table, 0,         find,       enter,
                                    leave,        pause_run, resume_run, is_selected};
    outlet = channel;
    setup = channel->setup;
    board = &connection.commons->switchboard;
    table.region_count = setup->region_count;
    return pthread_key_create(&visitors, end_visitor) == 0 ? &table : NULL;
}
