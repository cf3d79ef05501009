/* Ranks that a test starts itself, in the order that it wants, with a launcher's variables. */
#ifndef RANK_RUN_H
#define RANK_RUN_H

#include "../run/ticker_run.h"

#include <unistd.h>

/* Goes before a command. The job's id is `launch`, and unlike any other test's. */
#define AS_RANK(launch, rank, size)                                                                \
    "env", test_format("PMIX_NAMESPACE=%s-%d", launch, (int)getpid()),                             \
        test_format("OMPI_COMM_WORLD_RANK=%d", rank),                                              \
        test_format("OMPI_COMM_WORLD_SIZE=%d", size),                                              \
        test_format("OMPI_COMM_WORLD_LOCAL_SIZE=%d", size)

static inline const char *list_folder(const char *folder)
{
    return RUN("env", "LC_ALL=C", "ls", folder).out;
}

#endif
