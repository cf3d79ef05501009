/* A small HTTP server on the loopback, for one trace and perhaps a copy of the Perfetto UI.
 *
 * Three guards keep the trace private. Every path begins with a secret. The kernel says whose
 * socket is calling, and another user's is turned away even with the secret. And Host and Origin
 * must be the expected ones, which keeps out the other pages in the user's own browser. */
#ifndef CLI_SERVE_H
#define CLI_SERVE_H

#include <skopa/util/buffer.h>

#include <netinet/in.h>
#include <sys/types.h>

#define SERVE_TRACE_NAME "trace.pftrace"
#define SERVE_HOSTED_UI "https://ui.perfetto.dev"
#define SERVE_SECRET_SIZE 32

struct site {
    const char *trace;
    const char *ui; /* a folder as realpath() gives it, or NULL for the hosted UI */
    char secret[SERVE_SECRET_SIZE + 1];
};

struct server {
    int listener;
    struct sockaddr_in address;
    bool knows_users; /* false on a kernel that does not say who owns a socket */
};

/* A port of 0 takes any that is free. Leaves errno set when it fails. */
bool serve_listen(struct server *server, uint16_t port, skopa_error *error);

/* Returns only when it fails. */
bool serve_forever(const struct server *server, const struct site *site, skopa_error *error);

struct reply {
    skopa_buffer head;
    int file; /* what follows the head, or -1 */
    off_t size;
};

bool serve_make_secret(struct site *site, skopa_error *error);

/* The reply to the `text` of a request's head, which it cuts up. */
struct reply serve_answer(const struct site *site, char *text);

/* `status` is such as "403 Forbidden", and `reason` a sentence for whoever sees it. */
struct reply serve_refuse(const char *status, const char *reason);

#endif
