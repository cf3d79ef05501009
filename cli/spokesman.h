/* When a job cannot start, most often every rank has the same reason, and one copy of it is enough.
 * But the reason may be one rank's own, and a launcher ends the job at the first rank that exits.
 * So the leading rank speaks at once, and the others give it time. If it has not spoken on their
 * host by then, and the launcher has not ended them, one of them speaks for that host. */
#ifndef SPOKESMAN_H
#define SPOKESMAN_H

#include "launch/role.h"

/* Returns when this process is to say why it cannot start. If another says it, exits with `status`.
 */
void spokesman_await_turn(const struct role *role, int status);

/* After it has been said: stays, briefly, until the host's other ranks know. */
void spokesman_finish(const struct role *role);

#endif
