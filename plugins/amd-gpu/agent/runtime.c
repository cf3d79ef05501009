/* Recognising the runtime's tables, and saving what they hold. */
#include "runtime.h"

#include "module.h"

struct runtime runtime;

static struct table_version version_of(const struct table_header *table)
{
    return table ? (struct table_version){table->major, table->size} : (struct table_version){0, 0};
}

static any_call **find_slot(struct table_header *table, size_t index)
{
    return index < layout_slot_count(version_of(table)) ? (any_call **)(void *)(table + 1) + index
                                                        : NULL;
}

static any_call *read_slot(any_call **slot)
{
    return slot ? *slot : NULL;
}

#define SAVE(name, table, index)                                                                   \
    runtime.slots.name = find_slot(table, index);                                                  \
    runtime.name = (name##_call *)read_slot(runtime.slots.name);
#define SAVE_CORE(name, index) SAVE(name, root->core, index)
#define SAVE_AMD(name, old, new) SAVE(name, root->amd, layout_pick(runtime.layout, old, new))

static void save_calls(struct root_table *root)
{
    CORE_CALLS(SAVE_CORE)
    AMD_CALLS(SAVE_AMD)
    UNDECLARED_AMD_CALLS(SAVE_AMD)
}

/* The library that the program's hsa_queue_create leads to, unless that is the runtime. Making
 * queues anew would cut that tool out, and it would say nothing. */
static const char *find_other_tool(const Dl_info *own)
{
    void *address;
    memcpy(&address, &runtime.queue_create, sizeof address);
    Dl_info holder;
    bool differs = own->dli_fbase && dladdr(address, &holder) && holder.dli_fbase != own->dli_fbase;
    return differs ? holder.dli_fname : NULL;
}

bool runtime_open(struct root_table *root, struct status_message *status)
{
    Dl_info own;
    if (!dladdr(root, &own))
        own = (Dl_info){.dli_fname = ""};
    *status = (struct status_message){.outcome = OUTCOME_UNKNOWN_LAYOUT,
                                      .path = module_intern_text(own.dli_fname),
                                      .root = version_of(&root->header)};
    if (!layout_knows_root(status->root))
        return false;
    status->core = version_of(root->core);
    status->amd = version_of(root->amd);
    runtime.layout = layout_identify(status->root, status->core, status->amd);
    runtime.path = own.dli_fname;
    if (runtime.layout == LAYOUT_UNKNOWN)
        return false;
    save_calls(root);
    const char *tool = find_other_tool(&own);
    status->outcome = tool ? OUTCOME_HELD : OUTCOME_ATTACHED;
    if (tool)
        status->path = module_intern_text(tool);
    return !tool;
}

void runtime_fill_slot(any_call **slot, any_call *hook)
{
    if (slot)
        *slot = hook;
}
