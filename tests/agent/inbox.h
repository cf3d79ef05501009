/* What the inbox collector, its module and the guest workload agree on. */
#ifndef INBOX_H
#define INBOX_H

#include <skopa/record.h>

enum { INBOX_TEXT, INBOX_NUMBER, INBOX_STACK };

static const skopa_field inbox_fields[] __attribute__((unused)) = {
    {"text", NULL, SKOPA_TYPE_STRING, SKOPA_ROLE_NAME, 0},
    {"number", NULL, SKOPA_TYPE_UNSIGNED, SKOPA_ROLE_NONE, 0},
    {"stack", NULL, SKOPA_TYPE_STACK, SKOPA_ROLE_STACK, 0},
};

/* The module offers a C string under this name. */
#define INBOX_GREETING "inbox.greeting/1"

#endif
