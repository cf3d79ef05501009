/* The views that make queries easier. */
#ifndef SQLITE_VIEWS_H
#define SQLITE_VIEWS_H

#include "database.h"

/* Adds `counter_counts`, once the tables that it reads are there. It may be called again. */
bool views_update(struct database *database, skopa_error *error);

#endif
