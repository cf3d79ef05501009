/* The extension "skopa.callers/1". The C library unwinds, and a cache from the hash of the return
 * addresses to the stack's id spares all further work when a stack comes again. */
#include "agent.h"
#include "caller_layout.h"

#include <skopa/ext/callers.h>

#include <execinfo.h>
#include <link.h>
#include <pthread.h>

#define SHALLOW 512
#define CACHE_BITS 16
#define CACHE_PROBES 4
#define ID_BITS 20
#define ID_MASK ((UINT64_C(1) << ID_BITS) - 1)

_Static_assert(CALLERS_NOT_KEPT <= ID_MASK, "an id fits in a word of the cache");

/* Each word is 0, or the high bits of a hash above an id. The low bits choose its place. */
static _Atomic uint64_t cache[1 << CACHE_BITS];

/* dl_iterate_phdr has a lock, which a child that is forked meanwhile would never get to dlopen. */
static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void before_fork(void)
{
    (void)pthread_rwlock_wrlock(&fork_lock);
}

static void after_fork_in_parent(void)
{
    (void)pthread_rwlock_unlock(&fork_lock);
}

static void after_fork_in_child(void)
{
    fork_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
}

static int read_unload_count(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(uint64_t *)count = object->dlpi_subs;
    return 1;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Once a library is unloaded, the same addresses may be another's. */
static uint64_t hash_addresses(void *const *addresses, size_t count)
{
    uint64_t unloads = 0;
    (void)dl_iterate_phdr(read_unload_count, &unloads);
    uint64_t hash = mix(0, unloads);
    for (size_t i = 0; i < count; i++)
        hash = mix(hash, (uintptr_t)addresses[i]);
    return mix(hash, count);
}

/* `callers` begins with the innermost. */
static uint32_t intern_callers(const struct interned_caller *callers, size_t count)
{
    uint32_t id = 0;
    while (count > 0) {
        struct interned_piece piece = {.outer = id};
        while (count > 0 && piece.count < CALLERS_PER_PIECE)
            piece.callers[piece.count++] = callers[--count];
        if (!(id = names_intern_sparingly(&piece, sizeof piece)))
            return CALLERS_NOT_KEPT;
    }
    return id;
}

static uint32_t intern_addresses(void *const *addresses, size_t count)
{
    struct interned_caller *callers = calloc(count, sizeof *callers);
    uint32_t id = callers ? intern_callers(callers, code_locate(addresses, count, callers)) : 0;
    free(callers);
    return id;
}

static uint32_t identify(void *const *addresses, size_t count)
{
    uint64_t hash = hash_addresses(addresses, count);
    _Atomic uint64_t *place = NULL;
    for (uint64_t probe = 0; probe < CACHE_PROBES; probe++) {
        place = &cache[(hash + probe) % (1 << CACHE_BITS)];
        /* Pairs with the store below, so that whoever hears of the id finds its pieces. */
        uint64_t word = atomic_load(place);
        if (word == 0)
            break;
        if (word >> ID_BITS == hash >> ID_BITS)
            return (uint32_t)(word & ID_MASK);
    }
    uint32_t id = intern_addresses(addresses, count);
    if (id)
        atomic_store(place, (hash & ~ID_MASK) | id);
    return id;
}

__attribute__((always_inline)) /* a frame of its own would count towards the limit */
static inline int
unwind(void **addresses, int capacity)
{
    int count = backtrace(addresses, capacity);
    if (count <= 0 || count == capacity || !trampoline_is_at(addresses[count - 1]))
        return count;
    return (int)trampolines_backtrace(addresses, (size_t)capacity);
}

static uint32_t take(void)
{
    int saved_errno = errno;
    void *shallow[SHALLOW];
    (void)pthread_rwlock_rdlock(&fork_lock);
    int count = unwind(shallow, SHALLOW);
    void **deep = count == SHALLOW ? malloc(MAX_CALLERS * sizeof *deep) : NULL;
    if (deep)
        count = unwind(deep, MAX_CALLERS);
    uint32_t id = count > 0 ? identify(deep ? deep : shallow, (size_t)count) : 0;
    free(deep);
    (void)pthread_rwlock_unlock(&fork_lock);
    errno = saved_errno;
    return id;
}

static void set_up(void)
{
    trampolines_connect();
    (void)pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

const void *callers_connect(void)
{
    static const skopa_callers callers = {.size = sizeof callers, .take = take};
    static pthread_once_t is_set_up = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    void *address;
    /* Its first call loads the unwinder, which `take` must not have to. */
    bool can_unwind = backtrace(&address, 1) == 1;
    (void)pthread_once(&is_set_up, set_up);
    errno = saved_errno;
    return can_unwind ? &callers : NULL;
}
