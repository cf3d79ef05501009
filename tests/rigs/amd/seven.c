/* Makes ROCr 6.3.3 pass for ROCm 7, and aborts where 7.0 to 7.2 would corrupt memory. Preload it:
 * it puts itself before the tool in HSA_TOOLS_LIB. */
#include "agent/runtime.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { AMD_SLOTS_7_0 = 74 };

enum { QUEUE_DESTROY = 9, LOAD_WRITE_INDEX = 13 };

enum { WAIT_ANY = 9, INTERCEPT_REGISTER = 38 };

__attribute__((visibility("default"))) bool OnLoad(struct root_table *root);
__attribute__((visibility("default"))) void OnUnload(void);

static bool is_cooperative_held;
static queue_destroy_call *destroy_queue;
static queue_load_write_index_scacquire_call *load_write_index;
static amd_queue_intercept_register_call *register_handler;

static _Noreturn void fail(const char *what)
{
    fprintf(stderr, "stand-in: ROCm 7 corrupts memory %s\n", what);
    abort();
}

static void wait_for_any(void)
{
    fail("in hsa_amd_signal_wait_any");
}

static void check_batch(const void *packets, uint64_t count, uint64_t index, void *queue,
                        packet_writer *write)
{
    if (load_write_index(queue) > index + 1)
        fail("if several packets wait in an intercept queue");
    write(packets, count);
}

static hsa_status_t register_both(hsa_queue_t *queue, packet_handler *handler, void *data)
{
    is_cooperative_held |= queue->type == HSA_QUEUE_TYPE_COOPERATIVE;
    hsa_status_t status = register_handler(queue, check_batch, queue);
    return status == HSA_STATUS_SUCCESS ? register_handler(queue, handler, data) : status;
}

static hsa_status_t note_destruction(hsa_queue_t *queue)
{
    is_cooperative_held &= queue->type != HSA_QUEUE_TYPE_COOPERATIVE;
    return destroy_queue(queue);
}

static any_call **slots(struct table_header *table)
{
    return (any_call **)(void *)(table + 1);
}

bool OnLoad(struct root_table *root)
{
    load_write_index = (queue_load_write_index_scacquire_call *)slots(root->core)[LOAD_WRITE_INDEX];
    register_handler = (amd_queue_intercept_register_call *)slots(root->amd)[INTERCEPT_REGISTER];
    slots(root->amd)[INTERCEPT_REGISTER] = (any_call *)register_both;
    destroy_queue = (queue_destroy_call *)slots(root->core)[QUEUE_DESTROY];
    slots(root->core)[QUEUE_DESTROY] = (any_call *)note_destruction;
    slots(root->amd)[WAIT_ANY] = wait_for_any;
    root->amd->size = sizeof *root->amd + AMD_SLOTS_7_0 * sizeof(any_call *);
    fputs("stand-in: posing as ROCm 7\n", stderr);
    return true;
}

void OnUnload(void)
{
    if (is_cooperative_held)
        fail("if it shuts down while the cooperative queue is held");
}

__attribute__((constructor)) static void come_first(void)
{
    const char *tools = getenv("HSA_TOOLS_LIB");
    Dl_info self;
    char list[8192];
    if (!tools || !dladdr(&load_write_index, &self))
        return;
    snprintf(list, sizeof list, "\"%s\" %s", self.dli_fname, tools);
    setenv("HSA_TOOLS_LIB", list, 1);
}
