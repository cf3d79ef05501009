/* Gives each rank's tasks numbers of their own. */
#include "aliases.h"

/* Spares count down from here. Real numbers end at 4,194,304, and stand-ins start at 5,000,000. */
#define STEP 10000000

struct aliases aliases_make(void)
{
    return (struct aliases){.given.value_size = sizeof(int32_t),
                            .users.value_size = sizeof(int64_t)};
}

void aliases_free(struct aliases *aliases)
{
    skopa_map_free(&aliases->given);
    skopa_map_free(&aliases->users);
}

bool aliases_apply(struct aliases *aliases, uint32_t rank, int32_t *number)
{
    if (rank == 0 || *number == 0)
        return true;
    const uint32_t key[] = {rank, (uint32_t)*number};
    bool added;
    int32_t *alias = skopa_map_put(&aliases->given, key, sizeof key, &added);
    int64_t *users = skopa_map_put(&aliases->users, number, sizeof *number, NULL);
    if (!alias || !users)
        return false;
    if (added) {
        int64_t stepped = *number + (*users)++ * STEP;
        *alias = stepped <= INT32_MAX ? (int32_t)stepped : STEP - ++aliases->spares;
    }
    *number = *alias;
    return true;
}
