/* Another tool for HSA_TOOLS_LIB. By the variable RIVAL, it hooks the making of queues ("hooks"),
 * makes the runtime seem to be from the future ("ages"), or only says that it was loaded. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUEUE_CREATE_SLOT 7

struct table {
    uint32_t major, size, step, reserved;
    void *slots[];
};

__attribute__((visibility("default"))) bool OnLoad(struct table *root);

/* No test makes a queue under this tool. */
static void create_queue(void)
{
    abort();
}

bool OnLoad(struct table *root)
{
    const char *deed = getenv("RIVAL");
    struct table *core = root->slots[0];
    if (!deed)
        puts("rival");
    else if (strcmp(deed, "hooks") == 0)
        core->slots[QUEUE_CREATE_SLOT] = __extension__(void *) create_queue;
    else
        root->major = 99;
    return true;
}
