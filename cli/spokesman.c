/* The ranks of a host meet at an abstract socket, which leaves nothing behind. Nothing is sent: to
 * own the name is to speak, and to reach it is to know that another does. */
#include "spokesman.h"

#include "base/clock.h"
#include "cli.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#define HEAD_START (2 * SKOPA_SECOND)
#define RETRY_MILLISECONDS 20
/* The others have been trying for as long as a rank that is not the leader. */
#define SHORT_STAY (250 * SKOPA_MILLISECOND)

static int floor_held = -1;

static struct sockaddr_un meeting_place(const struct launch *launch)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    (void)snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "skopa-refusal-%u-%.80s",
                   getuid(), launch->job);
    return address;
}

static int open_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* False if another has it. Where there are no sockets, everyone speaks. */
static bool take_floor(const struct sockaddr_un *address)
{
    floor_held = open_socket();
    if (bind(floor_held, (const struct sockaddr *)address, sizeof *address) == 0 &&
        listen(floor_held, SOMAXCONN) == 0)
        return true;
    bool is_taken = errno == EADDRINUSE;
    (void)close(floor_held);
    floor_held = -1;
    return !is_taken;
}

/* Anyone can take the name, and must not silence a rank by that. */
static bool is_own_user(int socket)
{
    struct ucred peer;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == geteuid();
}

/* The speaker takes a caller only once it has spoken, and hangs up. */
static bool hear_speaker(const struct sockaddr_un *address)
{
    struct pollfd call = {.fd = open_socket(), .events = POLLIN};
    bool heard = connect(call.fd, (const struct sockaddr *)address, sizeof *address) == 0 &&
                 is_own_user(call.fd) &&
                 poll(&call, 1, clock_timeout_until(clock_now() + HEAD_START)) > 0;
    (void)close(call.fd);
    return heard;
}

void spokesman_await_turn(const struct role *role, int status)
{
    if (!role->launch.has_peers)
        return;
    struct sockaddr_un address = meeting_place(&role->launch);
    if (role->leads) {
        (void)take_floor(&address);
        return;
    }
    cli_unblock(SIGTERM);
    cli_unblock(SIGINT);
    for (uint64_t start = clock_now(), waited = 0; waited < 2 * HEAD_START;
         waited = clock_now() - start) {
        if (hear_speaker(&address))
            _exit(status);
        if (waited >= HEAD_START && take_floor(&address))
            break;
        (void)poll(NULL, 0, RETRY_MILLISECONDS);
    }
    struct utsname host = {0};
    (void)uname(&host);
    fprintf(stderr, "skopa: rank %u on %s cannot start:\n", role->launch.rank, host.nodename);
}

void spokesman_finish(const struct role *role)
{
    if (floor_held < 0)
        return;
    uint32_t local_size = role->launch.local_size ? role->launch.local_size : role->launch.size;
    uint64_t end = clock_now() + (role->leads ? HEAD_START : SHORT_STAY);
    struct pollfd calls = {.fd = floor_held, .events = POLLIN};
    for (uint32_t knowing = 1; knowing != local_size && clock_now() < end &&
                               poll(&calls, 1, clock_timeout_until(end)) > 0;
         knowing++)
        (void)close(accept(floor_held, NULL, NULL));
    (void)close(floor_held);
    floor_held = -1;
}
