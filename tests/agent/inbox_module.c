/* The inbox collector's agent module, which only makes an offer. */
#include "inbox.h"

#include <skopa/agent.h>

__attribute__((constructor)) static void make_offer(void)
{
    const skopa_agent *agent = skopa_agent_connect();
    if (agent)
        (void)agent->offer(INBOX_GREETING, "hello from another module");
}
