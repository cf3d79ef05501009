/* The server's sockets. One thread waits on all of them and blocks on none, so no client can hold
 * up another. A connection carries one request. */
#include "serve.h"

#include "base/clock.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <poll.h>
#include <signal.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_CLIENTS = 64, MAX_REQUEST = 32768, SEND_SIZE = 1 << 20 };

/* After its reply a client is heard out, since closing on unread bytes would reset the connection
 * and lose the reply. */
enum phase { PHASE_FREE, PHASE_READING, PHASE_SENDING, PHASE_CLOSING };

struct client {
    enum phase phase;
    int socket;
    uint64_t active; /* when it came, or last took part of its reply */
    struct reply reply;
    size_t head_sent;
    off_t file_sent;
    size_t request_size;
    char request[MAX_REQUEST];
};

/* The user who owns the TCP socket that is bound to `local` and connected to `remote`. */
static bool find_owner(const struct sockaddr_in *local, const struct sockaddr_in *remote,
                       uid_t *owner)
{
    const struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } question = {{sizeof question, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0},
                  {.sdiag_family = AF_INET,
                   .sdiag_protocol = IPPROTO_TCP,
                   .idiag_states = UINT32_MAX,
                   .id = {.idiag_sport = local->sin_port,
                          .idiag_dport = remote->sin_port,
                          .idiag_src = {local->sin_addr.s_addr},
                          .idiag_dst = {remote->sin_addr.s_addr},
                          .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}}};
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer = {0};
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return false;
    /* A socket that its owner has closed has no inode, and reads as root's. */
    bool found = send(kernel, &question, sizeof question, 0) == sizeof question &&
                 recv(kernel, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer &&
                 answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY && answer.body.idiag_inode != 0 &&
                 answer.body.id.idiag_dport == remote->sin_port;
    (void)close(kernel);
    *owner = answer.body.idiag_uid;
    return found;
}

bool serve_listen(struct server *server, uint16_t port, skopa_error *error)
{
    server->address = (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *address = (struct sockaddr *)&server->address;
    socklen_t size = sizeof server->address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return skopa_fail_errno(error, errno, "cannot make a socket");
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, address, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, address, &size) != 0) {
        int number = errno;
        skopa_fail_errno(error, number, "cannot listen on 127.0.0.1:%u", port);
        (void)close(listener);
        errno = number;
        return false;
    }
    uid_t owner;
    server->listener = listener;
    server->knows_users =
        find_owner(&server->address, &(struct sockaddr_in){0}, &owner) && owner == geteuid();
    return true;
}

/* sshd makes a tunnel's connections as the user who logged in. Root can read the file anyway. */
static bool is_welcome(const struct server *server, const struct sockaddr_in *peer)
{
    uid_t owner;
    return !server->knows_users ||
           (find_owner(peer, &server->address, &owner) && (owner == geteuid() || owner == 0));
}

static void drop(struct client *client)
{
    if (client->phase == PHASE_FREE)
        return;
    (void)close(client->socket);
    if (client->reply.file >= 0)
        (void)close(client->reply.file);
    skopa_buffer_free(&client->reply.head);
    client->phase = PHASE_FREE;
}

/* When all places are taken, it is that of the client that has idled longest, and one that is being
 * sent a file goes last. So clients need no time limit, which a slow tunnel might run into. */
static struct client *make_room(struct client *clients)
{
    struct client *chosen = clients;
    for (struct client *client = clients; client < clients + MAX_CLIENTS; client++) {
        if (client->phase == PHASE_FREE)
            return client;
        int order = (client->phase == PHASE_SENDING) - (chosen->phase == PHASE_SENDING);
        if (order < 0 || (order == 0 && client->active < chosen->active))
            chosen = client;
    }
    drop(chosen);
    return chosen;
}

/* A stranger is given no place, and so can take none from the user. */
static void turn_away(int socket)
{
    struct reply reply = serve_refuse("403 Forbidden", "This skopa view is another user's.");
    (void)send(socket, reply.head.data, reply.head.size, MSG_NOSIGNAL);
    skopa_buffer_free(&reply.head);
    (void)close(socket);
}

static bool admit(const struct server *server, struct client *clients, skopa_error *error)
{
    struct sockaddr_in peer = {0};
    int socket = accept4(server->listener, (struct sockaddr *)&peer, &(socklen_t){sizeof peer},
                         SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) /* any other error is that one connection's */
        return (errno != EMFILE && errno != ENFILE && errno != ENOMEM) ||
               skopa_fail_errno(error, errno, "cannot take a connection");
    if (!is_welcome(server, &peer)) {
        turn_away(socket);
        return true;
    }
    *make_room(clients) = (struct client){
        .phase = PHASE_READING, .socket = socket, .active = clock_now(), .reply.file = -1};
    return true;
}

/* Whether a transfer moved any bytes. Drops the client if none ever will move again. */
static bool has_moved(struct client *client, ssize_t count)
{
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        drop(client);
    return count > 0;
}

static void read_request(struct client *client, const struct site *site)
{
    size_t room = MAX_REQUEST - 1 - client->request_size;
    ssize_t count = recv(client->socket, client->request + client->request_size, room, 0);
    if (!has_moved(client, count))
        return;
    client->request_size += (size_t)count;
    if (strstr(client->request, "\n\r\n") || strstr(client->request, "\n\n"))
        client->reply = serve_answer(site, client->request);
    else if ((size_t)count == room)
        client->reply = serve_refuse("431 Request Header Fields Too Large", "That is too long.");
    else
        return;
    client->phase = PHASE_SENDING;
    if (client->reply.head.failed)
        drop(client);
}

static void send_reply(struct client *client)
{
    const struct reply *reply = &client->reply;
    size_t head_left = reply->head.size - client->head_sent;
    off_t file_left = reply->size - client->file_sent;
    if (head_left == 0 && file_left == 0) {
        (void)shutdown(client->socket, SHUT_WR);
        client->phase = PHASE_CLOSING;
        return;
    }
    ssize_t count = head_left
                        ? write(client->socket, reply->head.data + client->head_sent, head_left)
                        : sendfile(client->socket, reply->file, &client->file_sent,
                                   file_left < SEND_SIZE ? (size_t)file_left : SEND_SIZE);
    if (!has_moved(client, count))
        return;
    client->head_sent += head_left ? (size_t)count : 0;
    client->active = clock_now();
}

static void attend(struct client *client, const struct site *site)
{
    if (client->phase == PHASE_READING)
        read_request(client, site);
    else if (client->phase == PHASE_SENDING)
        send_reply(client);
    else
        (void)has_moved(client, recv(client->socket, client->request, MAX_REQUEST, 0));
}

static bool serve_once(const struct server *server, const struct site *site, struct client *clients,
                       skopa_error *error)
{
    struct pollfd waits[MAX_CLIENTS + 1];
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        waits[i] = (struct pollfd){clients[i].phase == PHASE_FREE ? -1 : clients[i].socket,
                                   clients[i].phase == PHASE_SENDING ? POLLOUT : POLLIN, 0};
    waits[MAX_CLIENTS] = (struct pollfd){server->listener, POLLIN, 0};
    if (poll(waits, MAX_CLIENTS + 1, -1) < 0)
        return errno == EINTR || skopa_fail_errno(error, errno, "cannot wait for requests");
    for (size_t i = 0; i < MAX_CLIENTS; i++) {
        if (waits[i].revents)
            attend(&clients[i], site);
    }
    return !waits[MAX_CLIENTS].revents || admit(server, clients, error);
}

bool serve_forever(const struct server *server, const struct site *site, skopa_error *error)
{
    struct client *clients = calloc(MAX_CLIENTS, sizeof *clients);
    if (!clients)
        return skopa_fail_memory(error);
    (void)signal(SIGPIPE, SIG_IGN);
    while (serve_once(server, site, clients, error))
        continue;
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        drop(&clients[i]);
    free(clients);
    return false;
}
