/* Making the arena, and handing it to the program's processes. */
#include "arena/channel.h"

#include "loader/install.h"
#include "pipeline/pipeline.h"

#include <skopa/agent.h>

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* Address space for one channel's buffers. Only what is written takes memory. */
#define CHANNEL_SPACE (UINT64_C(64) << 30)
#define ANSWERS_AT_ONCE 256

static uint64_t aligned(uint64_t size)
{
    return (size + ARENA_ALIGNMENT - 1) & ~(uint64_t)(ARENA_ALIGNMENT - 1);
}

/* Gives each channel up to `space` bytes of buffers. Returns the arena's size. */
static uint64_t lay_out(struct arena *arena, struct directory *directory, uint64_t space)
{
    uint64_t at = sizeof *directory;
    uint64_t commons_size = aligned(sizeof(struct commons));
    for (size_t i = 0; i < arena->channel_count; i++) {
        struct channel_entry *entry = &arena->channels[i]->entry;
        entry->stride = aligned(entry->kind == SKOPA_CHANNEL_RINGS
                                    ? entry->buffer_size
                                    : sizeof(skopa_double_buffer) + 2 * entry->buffer_size);
        uint64_t count = space / entry->stride;
        entry->slot_count = count > ARENA_MAX_SLOTS ? ARENA_MAX_SLOTS : count ? (uint32_t)count : 1;
        entry->setup_offset = at;
        at += entry->setup_size;
        entry->control_offset = commons_size;
        commons_size += sizeof(struct channel_control) + entry->slot_count * sizeof(struct slot);
    }
    directory->commons_offset = aligned(at);
    directory->commons_size = aligned(commons_size);
    at = directory->commons_offset + directory->commons_size;
    for (size_t i = 0; i < arena->channel_count; i++) {
        struct channel_entry *entry = &arena->channels[i]->entry;
        entry->buffers_offset = at;
        at += entry->slot_count * entry->stride;
        directory->channels[i] = *entry;
    }
    directory->channel_count = (uint32_t)arena->channel_count;
    return at;
}

/* Limits on file size and address space bind a memfd too: there are then fewer slots. */
static bool map_memory(struct arena *arena, struct directory *directory, skopa_error *error)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    (void)getrlimit(RLIMIT_AS, &limit);
    for (uint64_t space = CHANNEL_SPACE;; space /= 2) {
        arena->size = lay_out(arena, directory, space);
        if (arena->size > limit.rlim_cur / 4 && space > 0)
            continue;
        void *memory = MAP_FAILED;
        if (ftruncate(arena->descriptor, (off_t)arena->size) == 0)
            memory = mmap(NULL, arena->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                          arena->descriptor, 0);
        if (memory != MAP_FAILED) {
            arena->memory = memory;
            (void)madvise(memory, arena->size, MADV_DONTDUMP);
            return true;
        }
        if (space == 0)
            return skopa_fail_errno(error, errno, "cannot make %zu MiB of memory to share",
                                    (arena->size >> 20) + 1);
    }
}

static bool make_nonce(char *nonce, skopa_error *error)
{
    unsigned char bytes[ARENA_NONCE_LENGTH / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return skopa_fail_errno(error, errno, "cannot get random bytes");
    for (size_t i = 0; i < sizeof bytes; i++)
        (void)snprintf(nonce + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

static bool create_memory(struct arena *arena, struct directory *directory, const char *name,
                          skopa_error *error)
{
    arena->descriptor = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (arena->descriptor < 0)
        return skopa_fail_errno(error, errno, "cannot make memory to share with the program");
    /* With its size sealed, no process can make another's access fault. */
    if (map_memory(arena, directory, error) && fchmod(arena->descriptor, 0600) == 0 &&
        fcntl(arena->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        return true;
    if (arena->memory)
        return skopa_fail_errno(error, errno, "cannot seal the memory shared with the program");
    (void)close(arena->descriptor);
    return false;
}

static void fill(struct arena *arena, struct directory *directory, struct pipeline *pipeline)
{
    struct stat namespace;
    if (stat("/proc/self/ns/pid", &namespace) == 0)
        directory->pid_namespace = namespace.st_ino;
    memcpy(directory->build, ARENA_BUILD, sizeof ARENA_BUILD);
    const skopa_schema *schema;
    for (skopa_schema_id id = 1; (schema = pipeline_schema(pipeline, id)); id++)
        directory->field_counts[id] = (uint8_t)(schema->field_count + 1);
    memcpy(arena->memory, directory, sizeof *directory);
    unsigned char *commons = arena->memory + directory->commons_offset;
    arena->commons = (void *)commons;
    for (size_t i = 0; i < arena->channel_count; i++) {
        struct channel *channel = arena->channels[i];
        memcpy(arena->memory + channel->entry.setup_offset, channel->setup,
               channel->entry.setup_size);
        channel->control = (void *)(commons + channel->entry.control_offset);
        channel->buffers = arena->memory + channel->entry.buffers_offset;
        if (!channel->has_device_clock)
            channel->drained = channel_time(channel);
    }
}

/* Without the socket, only processes that can read our /proc get in. */
static void listen_at_socket(struct arena *arena, const char *name, int epoll)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t size = (socklen_t)(stpcpy(address.sun_path + 1, name) - (char *)&address);
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener >= 0 && bind(listener, (struct sockaddr *)&address, size) == 0 &&
        listen(listener, SOMAXCONN) == 0 && epoll_ctl(epoll, EPOLL_CTL_ADD, listener, &event) == 0)
        arena->socket = listener;
    else if (listener >= 0)
        (void)close(listener);
}

static bool announce(struct arena *arena, const char *nonce, const skopa_launch *launch,
                     skopa_error *error)
{
    char address[96];
    (void)snprintf(address, sizeof address, "%d %d %s", getpid(), arena->descriptor, nonce);
    arena->agent_path = install_path(INSTALL_SUPPORT "/" AGENT_FILE_NAME, error);
    return arena->agent_path &&
           launch->set_variable(launch, SKOPA_AGENT_VARIABLE, arena->agent_path, error) &&
           launch->set_variable(launch, ARENA_VARIABLE, address, error);
}

bool arena_open(struct arena *arena, struct pipeline *pipeline, int epoll,
                const skopa_launch *launch, skopa_error *error)
{
    if (arena->channel_count == 0)
        return true;
    arena->socket = -1;
    struct directory *directory = calloc(1, sizeof *directory);
    if (!directory)
        return skopa_fail_memory(error);
    char name[sizeof ARENA_NAME + sizeof directory->nonce];
    bool good = make_nonce(directory->nonce, error);
    (void)snprintf(name, sizeof name, "%s%s", ARENA_NAME, directory->nonce);
    good = good && create_memory(arena, directory, name, error) &&
           announce(arena, directory->nonce, launch, error);
    if (good) {
        fill(arena, directory, pipeline);
        listen_at_socket(arena, name, epoll);
    }
    free(directory);
    return good;
}

/* Any user can see the socket's name, so only our own user gets an answer. */
static void answer(const struct arena *arena, int client)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid())
        return;
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {0};
    control.header.cmsg_len = CMSG_LEN(sizeof(int));
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), &arena->descriptor, sizeof(int));
    struct iovec content = {&peer.pid, sizeof peer.pid};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    (void)sendmsg(client, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void arena_answer(struct arena *arena)
{
    for (int i = 0; arena->memory && arena->socket >= 0 && i < ANSWERS_AT_ONCE; i++) {
        int client = accept4(arena->socket, NULL, NULL, SOCK_CLOEXEC);
        if (client < 0)
            return;
        answer(arena, client);
        (void)close(client);
    }
}

bool arena_serves(const struct arena *arena, const struct host *owner)
{
    for (size_t i = 0; i < arena->channel_count; i++) {
        if (arena->channels[i]->owner == owner)
            return true;
    }
    return false;
}

void arena_drain(struct arena *arena, const struct host *owner, bool last)
{
    for (size_t i = 0; arena->commons && i < arena->channel_count; i++) {
        if (arena->channels[i]->owner != owner)
            continue;
        sources_drain(arena->channels[i], last);
        if (last)
            census_report(arena->channels[i]);
    }
}

void arena_forget(struct arena *arena, const struct host *owner)
{
    size_t kept = 0;
    for (size_t i = 0; i < arena->channel_count; i++) {
        if (arena->channels[i]->owner == owner)
            channel_free(arena->channels[i]);
        else
            arena->channels[kept++] = arena->channels[i];
    }
    arena->channel_count = kept;
}

void arena_free(struct arena *arena)
{
    for (size_t i = 0; i < arena->channel_count; i++)
        channel_free(arena->channels[i]);
    if (arena->memory) {
        (void)munmap(arena->memory, arena->size);
        (void)close(arena->descriptor);
        if (arena->socket >= 0)
            (void)close(arena->socket);
    }
    skopa_buffer_free(&arena->copy);
    free(arena->agent_path);
    *arena = (struct arena){0};
}
