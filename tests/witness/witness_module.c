/* The witness's agent module. */
#include "witness.h"

#include <skopa/agent.h>
#include <skopa/ext/callers.h>
#include <skopa/ext/regions.h>

static const skopa_outlet *outlet;
static const skopa_regions *regions;
static const skopa_callers *callers;

__attribute__((constructor)) static void start(void)
{
    const skopa_agent *agent = skopa_agent_connect();
    outlet = agent->outlet(WITNESS_CHANNEL);
    regions = agent->extension(SKOPA_EXT_REGIONS);
    callers = agent->extension(SKOPA_EXT_CALLERS);
}

SKOPA_EXPORT witness_note_function witness_note;

void witness_note(const char *label)
{
    struct note note = {.label = outlet->intern(outlet, label, strlen(label)),
                        .region = regions ? regions->innermost() : 0,
                        .stack = callers->take()};
    void *body = outlet->begin_shared(outlet, sizeof note);
    if (body)
        skopa_double_buffer_commit(memcpy(body, &note, sizeof note), 0, sizeof note);
}
