/* Which ranks record, and which of them leads. */
#include "launch/role.h"

#include "config/plugins.h"

struct role role_guess(void)
{
    struct launch launch = launcher_ask();
    return (struct role){.launch = launch, .leads = launch.rank == 0};
}

bool role_find(struct role *role, const struct config *config, skopa_error *error)
{
    struct launch launch = launcher_ask();
    uint32_t lowest = config->ranks.count ? rank_set_lowest(&config->ranks) : 0;
    *role = (struct role){.launch = launch, .chosen = &config->ranks};
    role->records = !launch.has_rank || role_expects(role, launch.rank);
    role->leads = !launch.has_rank || launch.rank == lowest;
    if (!launch.size || lowest < launch.size)
        return true;
    role->leads = launch.rank == 0;
    skopa_fail(error, SKOPA_ERROR_INVALID,
               "no rank would record: `ranks` starts at %u, and the job's last rank is %u", lowest,
               launch.size - 1);
    return skopa_advise(error, "Ranks count from 0. For all of them add --ranks all.");
}

bool role_expects(const struct role *role, uint32_t rank)
{
    return (!role->launch.size || rank < role->launch.size) &&
           (!role->chosen->count || rank_set_has(role->chosen, rank));
}

uint32_t role_count_local_recorders(const struct role *role)
{
    const struct launch *launch = &role->launch;
    if (!role->chosen->count || !launch->size)
        return launch->local_size;
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < launch->size && count < launch->local_size; rank++)
        count += rank_set_has(role->chosen, rank);
    return count;
}

void role_drop_preset_exporters(struct config *config)
{
    for (size_t i = 0; i < config->exporters.count; i++)
        config->exporters.items[i].dropped = config->exporters.items[i].from_preset;
    plugins_remove_dropped(&config->exporters);
}
