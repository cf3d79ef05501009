/* Recognising runtimes: by their libraries, since those are often stripped, and by the names of
 * their functions, since they may be linked into the program. */
#include "calls/runtimes.h"

#include <skopa/stream.h>

enum trait {
    TRAIT_JUDGED = 1,
    TRAIT_SYSTEM = 2,
    TRAIT_OPENMP = 4,
    TRAIT_MPI = 8,
    TRAIT_WORK = 16,
    TRAIT_YIELD = 32,
    TRAIT_LOCK = 64,
    TRAIT_CONDITION = 128,
    TRAIT_RUNTIME = TRAIT_OPENMP | TRAIT_MPI
};

/* Each list is of words that end with a space. */
#define OPENMP_MODULES "libgomp libomp libiomp libnvomp "
#define MPI_MODULES                                                                                \
    "libmpi libmpich libmpichfort libmpifort libmpicxx libopen-pal libopen-rte libpmix libmca "    \
    "mca libucp libucs libuct libucm libucc libfabric libpsm libpmi libhcoll "
/* libfabric's providers, as in Intel MPI: librxm-fi.so */
#define MPI_MODULE_PARTS "-fi.so "
/* With what runtimes call on while they wait. */
#define SYSTEM_MODULES                                                                             \
    "libc libpthread librt libstdc++ libc++ libgcc ld [vdso] linux-vdso libibverbs libmlx "        \
    "libevent libcxi libhwloc libnuma librdmacm libxpmem libskopa "

#define OPENMP_PREFIXES "GOMP_ gomp_ __kmp kmp_flag "
#define MPI_PREFIXES "MPI_ PMPI_ MPIR_ MPID_ MPIDI_ MPIC_ ompi_ opal_ ucp_ uct_ "
#define WORK_PARTS                                                                                 \
    "memcpy memmove memset MPI_Init MPI_Finalize MPI_File_ MPI_Pack MPI_Unpack MPIR_SUM ompi_op_ "
#define LOCK_PARTS                                                                                 \
    "mutex_lock mutex_timedlock mutex_clocklock pthread_rwlock_ lll_lock_wait GOMP_critical "      \
    "GOMP_atomic __kmpc_critical omp_set_lock omp_set_nest_lock "

typedef bool matcher(const char *text, const char *word, size_t length);

static bool has_prefix(const char *text, const char *word, size_t length)
{
    return strncmp(text, word, length) == 0;
}

/* libgomp.so.1, a wheel's libgomp-a34b3233.so.1 and libiomp5.so, but not libomptarget.so. */
static bool has_stem(const char *text, const char *word, size_t length)
{
    return has_prefix(text, word, length) && strchr(".-_0123456789", text[length]) &&
           (word[0] == '[' || strstr(text, ".so"));
}

static bool has_part(const char *text, const char *word, size_t length)
{
    return memmem(text, strlen(text), word, length) != NULL;
}

static bool matches(const char *text, matcher *match, const char *words)
{
    for (size_t length; text && (length = strcspn(words, " ")) > 0; words += length + 1) {
        if (match(text, words, length))
            return true;
    }
    return false;
}

static unsigned find_owner(const char *module, const char *function)
{
    if (matches(module, has_stem, OPENMP_MODULES) || matches(function, has_prefix, OPENMP_PREFIXES))
        return TRAIT_OPENMP;
    if (matches(module, has_stem, MPI_MODULES) || matches(module, has_part, MPI_MODULE_PARTS) ||
        matches(function, has_prefix, MPI_PREFIXES))
        return TRAIT_MPI;
    return matches(module, has_stem, SYSTEM_MODULES) ? TRAIT_SYSTEM : 0;
}

static uint8_t find_traits(const skopa_catalog *catalog, const skopa_frame *frame)
{
    const char *function = catalog->string(catalog, frame->function);
    unsigned owner = find_owner(catalog->string(catalog, frame->module), function);
    if (!owner)
        return TRAIT_JUDGED;
    return (uint8_t)(TRAIT_JUDGED | owner |
                     (matches(function, has_part, WORK_PARTS) ? TRAIT_WORK : 0) |
                     (matches(function, has_part, "sched_yield ") ? TRAIT_YIELD : 0) |
                     (matches(function, has_part, LOCK_PARTS) ? TRAIT_LOCK : 0) |
                     (matches(function, has_part, "pthread_cond_ ") ? TRAIT_CONDITION : 0));
}

/* 0 when out of memory. */
static unsigned traits_of(struct runtimes *runtimes, uint32_t id)
{
    const skopa_frame *frame = runtimes->catalog->frame(runtimes->catalog, id);
    uint8_t *traits = SKOPA_ARRAY_REACH(&runtimes->frames, id);
    if (traits && !*traits)
        *traits = frame ? find_traits(runtimes->catalog, frame) : TRAIT_JUDGED;
    return traits ? *traits : 0;
}

static bool is_inlined(const skopa_catalog *catalog, const skopa_stack *stack)
{
    const skopa_frame *frame = catalog->frame(catalog, stack->frame);
    return frame && (frame->flags & SKOPA_FRAME_INLINED);
}

/* Turns the role of a stack's caller into the stack's own. */
static void add_frame(const struct runtimes *runtimes, skopa_stack_id id, unsigned traits,
                      struct stack_role *role)
{
    const skopa_stack *stack = runtimes->catalog->stack(runtimes->catalog, id);
    role->is_in_openmp |= (traits & TRAIT_OPENMP) != 0;
    if (!role->start && !(traits & TRAIT_SYSTEM) && stack->status != SKOPA_STACK_CUT)
        role->start = id;
    if (!(traits & (TRAIT_SYSTEM | TRAIT_RUNTIME))) {
        *role = (struct stack_role){
            .is_in_openmp = role->is_in_openmp, .place = id, .start = role->start};
        return;
    }
    role->traits |= (uint8_t)traits;
    if (!role->call)
        role->call = id;
    if (!role->entry && (traits & TRAIT_RUNTIME))
        role->entry = id;
    role->runtime = role->entry && !(role->traits & TRAIT_WORK)
                        ? runtimes_owner(runtimes, role->entry)
                        : RUNTIME_NONE;
    role->yields = role->runtime != RUNTIME_NONE && (role->traits & TRAIT_YIELD);
    role->wants_lock = (role->traits & TRAIT_LOCK) && !(role->traits & TRAIT_CONDITION);
}

/* Callers have lower ids, so judging in order takes one step for a stack of any depth. An inlined
 * frame is whose the frame around it is, and changes nothing. */
static bool judge_next(struct runtimes *runtimes)
{
    skopa_stack_id id = (skopa_stack_id)runtimes->stacks.count;
    const skopa_stack *stack = runtimes->catalog->stack(runtimes->catalog, id);
    unsigned traits = stack ? traits_of(runtimes, stack->frame) : TRAIT_JUDGED;
    struct stack_role *role = traits ? SKOPA_ARRAY_PUSH(&runtimes->stacks) : NULL;
    if (!role || !stack)
        return role != NULL;
    *role = runtimes->stacks.items[stack->caller];
    if (!is_inlined(runtimes->catalog, stack))
        add_frame(runtimes, id, traits, role);
    return true;
}

const struct stack_role *runtimes_judge(struct runtimes *runtimes, skopa_stack_id stack)
{
    while (runtimes->stacks.count <= stack) {
        if (!judge_next(runtimes))
            return NULL;
    }
    return runtimes_role(runtimes, stack);
}

const char *runtimes_function(const struct runtimes *runtimes, skopa_stack_id stack)
{
    const skopa_catalog *catalog = runtimes->catalog;
    const skopa_stack *leaf = catalog->stack(catalog, stack);
    const skopa_frame *frame = leaf ? catalog->frame(catalog, leaf->frame) : NULL;
    return frame ? catalog->string(catalog, frame->function) : NULL;
}

enum runtime runtimes_owner(const struct runtimes *runtimes, skopa_stack_id stack)
{
    uint32_t frame = runtimes->catalog->stack(runtimes->catalog, stack)->frame;
    unsigned traits = runtimes->frames.items[frame];
    return traits & TRAIT_MPI ? RUNTIME_MPI : traits & TRAIT_OPENMP ? RUNTIME_OPENMP : RUNTIME_NONE;
}

const char *runtime_name(enum runtime runtime)
{
    return runtime == RUNTIME_OPENMP ? "OpenMP" : runtime == RUNTIME_MPI ? "MPI" : NULL;
}

void runtimes_free(struct runtimes *runtimes)
{
    SKOPA_ARRAY_FREE(&runtimes->stacks);
    SKOPA_ARRAY_FREE(&runtimes->frames);
}
