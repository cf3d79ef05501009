/* Claims are asked for when they matter, so a run in which nobody asks pays nothing. */
#include "collect/rivals.h"

#include "collect/collectors.h"

static uint32_t ask(const struct host *host, const char *resource)
{
    const skopa_plugin *plugin = &host->plugin->descriptor;
    watch_enter(host->peers->watch, plugin->name, "claim");
    const skopa_claims *claims = plugin->extension ? plugin->extension(SKOPA_EXT_CLAIMS) : NULL;
    return claims && claims->claim ? claims->claim(&host->api, resource) : SKOPA_CLAIM_NONE;
}

struct bid {
    const char *name;
    uint32_t claim;
};

static bool beats(struct bid first, struct bid second)
{
    if (first.claim != second.claim)
        return first.claim > second.claim;
    return first.claim != SKOPA_CLAIM_NONE && strcmp(first.name, second.name) < 0;
}

static const char *find(const skopa_host *api, const char *resource)
{
    const struct host *asker = (const struct host *)api;
    const struct collectors *peers = asker->peers;
    struct bid best = {"", SKOPA_CLAIM_NONE};
    for (size_t i = 0; i < peers->all.count; i++) {
        const struct collector *other = peers->all.items[i];
        if (&other->host == asker || other->left_out)
            continue;
        struct bid bid = {other->entry->name, ask(&other->host, resource)};
        best = beats(bid, best) ? bid : best;
    }
    struct bid own = {asker->plugin->descriptor.name,
                      best.claim ? ask(asker, resource) : SKOPA_CLAIM_NONE};
    /* The asker's own call goes on, and is again the one to blame. */
    watch_enter(peers->watch, own.name, asker->services ? "create" : "probe");
    return beats(best, own) ? best.name : NULL;
}

const skopa_rivals rivals_extension = {sizeof(skopa_rivals), find};
