/* Reaching the arena. The agent inherits no descriptor and keeps none, so the program may close
 * them all. It opens skopa's through /proc; where a user or pid namespace bars that, it asks for it
 * at an abstract socket, which also tells it the pid that skopa knows it by. */
#include "agent.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* If skopa is stopped or stuck, the program goes on without it after this long. */
#define ANSWER_SECONDS 2

struct connection connection;

static bool read_variable(void)
{
    const char *text = secure_getenv(ARENA_VARIABLE);
    if (!text)
        return false;
    char *end;
    connection.skopa_pid = (int32_t)strtol(text, &end, 10);
    connection.descriptor = (int)strtol(end, &end, 10);
    if (*end != ' ' || strlen(end + 1) != ARENA_NONCE_LENGTH)
        return false;
    memcpy(connection.nonce, end + 1, ARENA_NONCE_LENGTH);
    return true;
}

static int open_through_proc(void)
{
    char path[64];
    char target[128] = "";
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", connection.skopa_pid,
                   connection.descriptor);
    /* The pid may be someone else's by now, and opening their file could have effects. */
    if (readlink(path, target, sizeof target - 1) < 0 || !strstr(target, connection.nonce))
        return -1;
    return open(path, O_RDWR | O_CLOEXEC);
}

static int receive_descriptor(int socket, int32_t *pid)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {0};
    struct iovec content = {pid, sizeof *pid};
    struct msghdr message = {.msg_iov = &content,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    int descriptor = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) > 0 &&
        message.msg_controllen >= CMSG_LEN(sizeof(int)) && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
    return descriptor;
}

/* [signal-safe] */
static int ask_at_socket(int32_t *pid)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *end = stpcpy(stpcpy(address.sun_path + 1, ARENA_NAME), connection.nonce);
    int own_end = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (own_end < 0)
        return -1;
    struct timeval patience = {.tv_sec = ANSWER_SECONDS};
    (void)setsockopt(own_end, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    (void)setsockopt(own_end, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    socklen_t size = (socklen_t)(end - (const char *)&address);
    bool connected = TEMP_FAILURE_RETRY(connect(own_end, (struct sockaddr *)&address, size)) == 0;
    int descriptor = connected ? receive_descriptor(own_end, pid) : -1;
    (void)close(own_end);
    return descriptor;
}

static bool read_directory(int descriptor)
{
    /* Anyone may take the socket's name once skopa is gone. Only our own user's memory is mapped,
     * and only if it cannot shrink under us. */
    struct stat status;
    int seals = fcntl(descriptor, F_GET_SEALS);
    if (fstat(descriptor, &status) != 0 || status.st_uid != geteuid() || seals < 0 ||
        !(seals & F_SEAL_SHRINK))
        return false;
    struct directory *directory = connection.directory = malloc(sizeof *directory);
    return directory && pread(descriptor, directory, sizeof *directory, 0) == sizeof *directory &&
           memcmp(directory->build, ARENA_BUILD, sizeof ARENA_BUILD) == 0 &&
           memcmp(directory->nonce, connection.nonce, ARENA_NONCE_LENGTH) == 0 &&
           directory->channel_count <= ARENA_MAX_CHANNELS;
}

static void forget_image(void)
{
    memset(connection.image, 0, sizeof *connection.image);
}

static bool map_commons(int descriptor)
{
    const struct directory *directory = connection.directory;
    void *image = mmap(NULL, sizeof(struct image), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (image == MAP_FAILED)
        return false;
    connection.image = image;
    /* The advice also catches a raw clone. Kernels before 4.14 lack it. */
    if (madvise(image, sizeof(struct image), MADV_WIPEONFORK) != 0 &&
        pthread_atfork(NULL, NULL, forget_image) != 0)
        return false;
    void *commons = mmap(NULL, directory->commons_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                         descriptor, (off_t)directory->commons_offset);
    if (commons == MAP_FAILED)
        return false;
    (void)madvise(commons, directory->commons_size, MADV_DONTDUMP);
    connection.commons = commons;
    return true;
}

int connection_open(void)
{
    if (!read_variable())
        return -1;
    int32_t pid;
    int descriptor = open_through_proc();
    if (descriptor < 0)
        descriptor = ask_at_socket(&pid);
    if (descriptor >= 0 && !(read_directory(descriptor) && map_commons(descriptor))) {
        (void)close(descriptor);
        return -1;
    }
    return descriptor;
}

bool image_know(void)
{
    struct image *image = connection.image;
    /* Acquire: pairs with the release below, which publishes the pid. */
    if (__atomic_load_n(&image->number, __ATOMIC_ACQUIRE) != 0)
        return image->pid > 0;
    int32_t pid = getpid();
    struct stat status;
    if (stat("/proc/self/ns/pid", &status) != 0 ||
        status.st_ino != connection.directory->pid_namespace) {
        int32_t outer_pid = 0;
        int cancel_state;
        /* Or a process's first message would be a point where its thread can be cancelled. */
        (void)pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        int descriptor = ask_at_socket(&outer_pid);
        if (descriptor >= 0)
            (void)close(descriptor);
        (void)pthread_setcancelstate(cancel_state, NULL);
        image->in_other_namespace = outer_pid != pid;
        pid = outer_pid;
    }
    /* Threads that race here store the same pid, and the first number stands. */
    image->pid = pid;
    uint32_t none = 0;
    uint32_t number = atomic_fetch_add(&connection.commons->images, 1) + 1;
    (void)__atomic_compare_exchange_n(&image->number, &none, number ? number : 1, false,
                                      __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return pid > 0;
}
