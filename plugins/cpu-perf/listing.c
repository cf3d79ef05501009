/* The extension behind `skopa list events`: perf's aliases, then this processor's own events. Each
 * is really opened, as a run would open it. */
#include "listing.h"

#include "aliases.h"
#include "counter.h"
#include "pfm.h"

struct listing {
    skopa_event_visitor *visit;
    void *context;
    struct pmu_cores cores;
};

static void list_one(void *context, const char *name, const char *description)
{
    const struct listing *listing = context;
    struct encoding encoding;
    skopa_error why;
    /* Some unit masks are valid only together with others. */
    if (!encoding_parse(name, &encoding, &why))
        return;
    struct counter counter;
    bool counts = counter_open(&counter, &encoding, &listing->cores, 0, &why);
    counter_close(&counter);
    skopa_event_info event = {sizeof event, name, description ? description : "",
                              counts ? NULL : why.what};
    listing->visit(listing->context, &event);
}

static bool list(const skopa_host *host, skopa_event_visitor *visit, void *context,
                 skopa_error *error)
{
    (void)host;
    struct listing listing = {visit, context, pmu_find_cores()};
    struct alias alias;
    for (size_t i = 0; aliases_get(i, &alias); i++)
        list_one(&listing, alias.name, alias.description);
    return pfm_visit_events(list_one, &listing, error);
}

const skopa_events listing_extension = {sizeof(skopa_events), list};
