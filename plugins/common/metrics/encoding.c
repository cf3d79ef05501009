/* What an event's name means to the kernel. */
#include "common/metrics/encoding.h"

#include "common/event.h"
#include "common/metrics/aliases.h"

/* `modes` is perf's :u, :k or :uk, or empty. */
static bool encode(const char *name, const char *modes, uint32_t type, uint64_t config,
                   struct encoding *encoding)
{
    bool user = strpbrk(modes, "uU");
    bool kernel = strpbrk(modes, "kK");
    if (modes[strspn(modes, ":uUkK")] || (*modes && !user && !kernel))
        return false;
    *encoding = (struct encoding){.attributes = event_attributes(type, config),
                                  .modes_chosen = user || kernel};
    (void)snprintf(encoding->name, sizeof encoding->name, "%s%s%s%s", name, *modes ? ":" : "",
                   user ? "u" : "", kernel ? "k" : "");
    encoding->attributes.exclude_user = kernel && !user;
    encoding->attributes.exclude_kernel = user && !kernel;
    encoding->attributes.exclude_hv = encoding->modes_chosen;
    return true;
}

static enum event_proof proof_of(const struct alias *alias)
{
    uint64_t cache = alias->config & 0xff;
    uint64_t operation = alias->config >> 8 & 0xff;
    if (alias->type == PERF_TYPE_HW_CACHE)
        return cache != PERF_COUNT_HW_CACHE_NODE && operation == PERF_COUNT_HW_CACHE_OP_READ
                   ? PROOF_OCCURS
                   : PROOF_NONE;
    if (alias->type != PERF_TYPE_HARDWARE)
        return PROOF_NONE;
    return alias->config == PERF_COUNT_HW_CPU_CYCLES || alias->config == PERF_COUNT_HW_INSTRUCTIONS
               ? PROOF_PLENTY
               : PROOF_OCCURS;
}

bool encoding_from_alias(const char *name, struct encoding *encoding)
{
    size_t length = strcspn(name, ":");
    struct alias alias;
    if (!aliases_find(name, length, &alias) ||
        !encode(alias.name, name + length, alias.type, alias.config, encoding))
        return false;
    encoding->proof = proof_of(&alias);
    return true;
}

bool encoding_from_model(const struct model *model, const char *name, struct encoding *encoding)
{
    char bare[ENCODING_MAX_NAME + 1];
    size_t length = strcspn(name, ":");
    (void)snprintf(bare, sizeof bare, "%.*s", (int)length, name);
    const struct definition *named = model_find(model, bare);
    const struct definition *event =
        named && named->kind == DEFINITION_TERM ? model_find(model, named->formula) : named;
    if (!event || event->kind != DEFINITION_EVENT ||
        !encode(named->name, name + length, PERF_TYPE_RAW, event->code, encoding))
        return false;
    encoding->proof = event->proof;
    return true;
}

bool encoding_is_same(const struct encoding *first, const struct encoding *second)
{
    return !first->obstacle[0] && !second->obstacle[0] &&
           first->modes_chosen == second->modes_chosen &&
           memcmp(&first->attributes, &second->attributes, sizeof first->attributes) == 0;
}
