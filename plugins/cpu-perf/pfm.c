/* libpfm4, loaded on first use: relocating its tables takes milliseconds, which a run that names
 * only perf's aliases should not pay. It then stays, as the plugin does. */
#include "pfm.h"

#include "common/event.h"

#include <skopa/plugin.h>
#include <skopa/util/suggest.h>

#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <strings.h>

#define LIBRARY "libpfm.so.4"

static struct {
    bool ready;
    __typeof__(pfm_initialize) *initialize;
    __typeof__(pfm_strerror) *describe_error;
    __typeof__(pfm_get_os_event_encoding) *encode;
    __typeof__(pfm_get_pmu_info) *pmu;
    __typeof__(pfm_get_event_info) *event;
    __typeof__(pfm_get_event_next) *next_event;
    __typeof__(pfm_get_event_attr_info) *attribute;
} pfm;

static bool bind(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static bool load(skopa_error *error)
{
    if (pfm.ready)
        return true;
    void *library = dlopen(LIBRARY, RTLD_NOW);
    if (!library || !bind(library, "pfm_initialize", &pfm.initialize) ||
        !bind(library, "pfm_strerror", &pfm.describe_error) ||
        !bind(library, "pfm_get_os_event_encoding", &pfm.encode) ||
        !bind(library, "pfm_get_pmu_info", &pfm.pmu) ||
        !bind(library, "pfm_get_event_info", &pfm.event) ||
        !bind(library, "pfm_get_event_next", &pfm.next_event) ||
        !bind(library, "pfm_get_event_attr_info", &pfm.attribute)) {
        skopa_fail(error, SKOPA_ERROR_NOT_FOUND,
                   "events other than perf's aliases need libpfm4: %s", dlerror());
        return skopa_advise(error, "Install it (Debian: libpfm4), or add its folder to "
                                   "LD_LIBRARY_PATH.");
    }
    int status = pfm.initialize();
    pfm.ready = status == PFM_SUCCESS;
    return pfm.ready || skopa_fail(error, SKOPA_ERROR_UNSUPPORTED, "libpfm4 cannot start: %s",
                                   pfm.describe_error(status));
}

static bool get_pmu(int id, pfm_pmu_info_t *pmu)
{
    *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
    return pfm.pmu((pfm_pmu_t)id, pmu) == PFM_SUCCESS;
}

static bool get_event(int index, pfm_event_info_t *event)
{
    *event = (pfm_event_info_t){.size = sizeof *event};
    return pfm.event(index, PFM_OS_NONE, event) == PFM_SUCCESS;
}

static bool get_mask(const pfm_event_info_t *event, int index, pfm_event_attr_info_t *mask)
{
    *mask = (pfm_event_attr_info_t){.size = sizeof *mask};
    return pfm.attribute(event->idx, index, PFM_OS_NONE, mask) == PFM_SUCCESS &&
           mask->type == PFM_ATTR_UMASK;
}

/* A walk over every event that libpfm4 knows, on this machine or on the others. */
struct walk {
    bool present;
    int pmu_id; /* the next to enter */
    int index;  /* the next event, or -1 between PMUs */
    pfm_pmu_info_t pmu;
    pfm_event_info_t event;
};

#define WALK(is_present) ((struct walk){.present = (is_present), .index = -1})
/* The library may be newer than its header, and know more PMUs. */
#define PMU_ID_LIMIT (2 * PFM_PMU_MAX)

static bool walk_on(struct walk *walk)
{
    for (;;) {
        while (walk->index < 0) {
            if (walk->pmu_id == PMU_ID_LIMIT)
                return false;
            if (get_pmu(walk->pmu_id++, &walk->pmu) && walk->pmu.is_present == walk->present)
                walk->index = walk->pmu.first_event;
        }
        bool found = get_event(walk->index, &walk->event);
        walk->index = pfm.next_event(walk->index);
        if (found)
            return true;
    }
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncasecmp(text, word, length) == 0;
}

/* Walks on to the event of "[PMU::]EVENT[:MASK]...", where a dot may stand for the colon. */
static bool walk_to(struct walk *walk, const char *name)
{
    const char *separator = strstr(name, "::");
    const char *event = separator ? separator + 2 : name;
    while (walk_on(walk)) {
        if ((!separator || is_word(name, (size_t)(separator - name), walk->pmu.name)) &&
            is_word(event, strcspn(event, ":."), walk->event.name))
            return true;
    }
    return false;
}

static void advise_masks(const char *name, const pfm_event_info_t *event, skopa_error *error)
{
    const char *typed = name + strlen(name);
    while (typed > name && !strchr(":.", typed[-1]))
        typed--;
    char all[600] = "";
    const char *nearest = NULL;
    size_t least = SKOPA_SUGGEST_FAR;
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t mask;
        if (!get_mask(event, i, &mask))
            continue;
        size_t distance = skopa_suggest_distance(typed, mask.name);
        if (distance > 0 && distance < least) {
            least = distance;
            nearest = mask.name;
        }
        size_t used = strlen(all);
        if (used + strlen(mask.name) + sizeof ", " <= sizeof all)
            (void)snprintf(all + used, sizeof all - used, "%s%s", used ? ", " : "", mask.name);
    }
    if (nearest)
        skopa_advise(error, "Did you mean '%s:%s'?", event->name, nearest);
    else if (all[0])
        skopa_advise(error, "The unit masks of %s include: %s.", event->name, all);
    else
        skopa_advise(error, "%s has no unit masks; :u and :k choose the modes.", event->name);
}

static enum encoding_answer explain_failure(struct encoding *encoding, int status,
                                            skopa_error *error)
{
    struct walk walk = WALK(true);
    if (walk_to(&walk, encoding->name)) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "libpfm4 refuses the event '%s': %s", encoding->name,
                   pfm.describe_error(status));
        advise_masks(encoding->name, &walk.event, error);
        return ENCODING_FAILED;
    }
    walk = WALK(false);
    if (!walk_to(&walk, encoding->name))
        return ENCODING_UNKNOWN;
    (void)snprintf(encoding->obstacle, sizeof encoding->obstacle,
                   "an event of other processors, such as %s", walk.pmu.desc);
    return ENCODING_FOUND;
}

/* `modes` serves where the name chooses none. */
static int encode(const char *name, int modes, struct perf_event_attr *attributes, int *index)
{
    *attributes = (struct perf_event_attr){.size = sizeof *attributes};
    pfm_perf_encode_arg_t request = {.attr = attributes, .size = sizeof request};
    int status = pfm.encode(name, modes, PFM_OS_PERF_EVENT_EXT, &request);
    *index = request.idx;
    return status;
}

static enum encoding_answer encode_event(struct encoding *encoding, skopa_error *error)
{
    if (!load(error))
        return ENCODING_FAILED;
    /* Some versions would stop at a comma, and count the first event alone. */
    if (strchr(encoding->name, ','))
        return ENCODING_UNKNOWN;
    struct perf_event_attr found;
    struct perf_event_attr as_user;
    int index;
    int status = encode(encoding->name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH, &found, &index);
    if (status == PFM_SUCCESS)
        status = encode(encoding->name, PFM_PLM3, &as_user, &index);
    if (status != PFM_SUCCESS)
        return explain_failure(encoding, status, error);
    encoding->modes_chosen = found.exclude_kernel == as_user.exclude_kernel;

    /* Modifiers for sampling, such as period and precise, mean nothing to a count. */
    struct perf_event_attr *attributes = &encoding->attributes;
    *attributes = event_attributes(found.type, found.config);
    attributes->config1 = found.config1;
    attributes->config2 = found.config2;
    attributes->exclude_user = found.exclude_user;
    attributes->exclude_kernel = found.exclude_kernel;
    attributes->exclude_hv = found.exclude_hv;
    attributes->exclude_host = found.exclude_host;
    attributes->exclude_guest = found.exclude_guest;

    pfm_event_info_t event;
    pfm_pmu_info_t pmu;
    if (get_event(index, &event) && get_pmu((int)event.pmu, &pmu) &&
        pmu.type == PFM_PMU_TYPE_UNCORE)
        (void)snprintf(encoding->obstacle, sizeof encoding->obstacle,
                       "it counts for the whole machine, not for one program");
    return ENCODING_FOUND;
}

static void visit_names(name_visitor *visit, void *context)
{
    skopa_error ignored;
    if (!load(&ignored))
        return;
    for (struct walk walk = WALK(true); walk_on(&walk);)
        visit(context, walk.event.name);
}

static bool visit_events(described_visitor *visit, void *context, skopa_error *error)
{
    if (!load(error))
        return false;
    for (struct walk walk = WALK(true); walk_on(&walk);) {
        /* The others are perf's aliases again, or cannot be counted for one program. */
        if (walk.pmu.type != PFM_PMU_TYPE_CORE)
            continue;
        char name[ENCODING_MAX_NAME + 1];
        bool has_masks = false;
        for (int i = 0; i < walk.event.nattrs; i++) {
            pfm_event_attr_info_t mask;
            if (!get_mask(&walk.event, i, &mask))
                continue;
            has_masks = true;
            (void)snprintf(name, sizeof name, "%s::%s:%s", walk.pmu.name, walk.event.name,
                           mask.name);
            visit(context, name, mask.desc);
        }
        (void)snprintf(name, sizeof name, "%s::%s", walk.pmu.name, walk.event.name);
        if (!has_masks)
            visit(context, name, walk.event.desc);
    }
    return true;
}

const struct library pfm_library = {encode_event, visit_names, visit_events};
