/* failing_calls PART WHEN ERRNO|stall COMMAND...: fails the system calls that change a file with
 * PART in its path, and adds a line for each to the file "failed". For WHEN see countdown.h. With
 * `stall`, from then on no call about such a file returns, until the command has ended. A call that
 * starts a process or a thread has the path "<task>".
 *
 * A seccomp filter hands the calls to a thread here. So it sees those that stdio and SQLite make,
 * and works beside a sanitizer. It exits as the command did, or with 77 if it can have no filter.
 */
#include "countdown.h"

#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <spawn.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#define DESCRIPTOR (-1)
#define TASK (-2)
#define MOST_STALLED 64

static const struct call {
    const char *name;
    int number;
    int path_at; /* which argument, DESCRIPTOR for one in the first, or TASK */
    bool is_change;
} calls[] = {
#define CALL(name, ...)                                                                            \
    {                                                                                              \
#name, SYS_##name, __VA_ARGS__                                                             \
    }
    CALL(write, DESCRIPTOR, true),
    CALL(pwrite64, DESCRIPTOR, true),
    CALL(sendfile, DESCRIPTOR, true),
    CALL(ftruncate, DESCRIPTOR, true),
    CALL(close, DESCRIPTOR, true),
    CALL(openat, 1, true),
    CALL(mkdirat, 1, true),
    CALL(renameat, 3, true),
    CALL(read, DESCRIPTOR, false),
    CALL(pread64, DESCRIPTOR, false),
    CALL(newfstatat, 1, false),
    CALL(faccessat, 1, false),
    CALL(unlinkat, 1, false),
    CALL(clone, TASK, true),
    CALL(clone3, TASK, true),
#ifdef SYS_mkdir
    CALL(mkdir, 0, true),
    CALL(rename, 1, true),
    CALL(access, 0, false),
    CALL(unlink, 0, false),
#endif
};

#define CALL_COUNT (sizeof calls / sizeof calls[0])

static const char *part;
static struct countdown countdown;
static int failure; /* 0 to stall */
static int listener;
static sem_t has_listener;
static FILE *failed;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t stalled[MOST_STALLED];
static size_t stalled_count;
static bool has_recovered;

/* Returns whether the call needs the disk to take something. */
static bool find_path(const struct seccomp_notif *notice, const struct call *call,
                      char path[PATH_MAX])
{
    const __u64 *arguments = notice->data.args;
    memset(path, 0, PATH_MAX);
    if (call->path_at == TASK) {
        memcpy(path, "<task>", sizeof "<task>");
        return notice->pid != (__u32)getpid();
    }
    if (call->path_at == DESCRIPTOR) {
        char link[64];
        struct stat status;
        (void)snprintf(link, sizeof link, "/proc/%u/fd/%d", notice->pid, (int)arguments[0]);
        return readlink(link, path, PATH_MAX - 1) > 0 && call->is_change &&
               lstat(link, &status) == 0 && (status.st_mode & S_IWUSR);
    }
    struct iovec remote = {.iov_len = PATH_MAX - 1};
    memcpy(&remote.iov_base, &arguments[call->path_at], sizeof remote.iov_base);
    (void)process_vm_readv((pid_t)notice->pid, &(struct iovec){path, PATH_MAX - 1}, 1, &remote, 1,
                           0);
    return call->is_change &&
           (call->number != SYS_openat || ((arguments[2] & O_CREAT) && access(path, F_OK) != 0));
}

static void answer(uint64_t id, int error)
{
    struct seccomp_notif_resp response = {
        .id = id, .error = -error, .flags = error ? 0 : (__u32)SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    (void)ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response);
}

static bool is_struck(const struct seccomp_notif *notice)
{
    const struct call *call = calls;
    while (call->number != notice->data.nr)
        call++;
    char path[PATH_MAX];
    bool is_change = find_path(notice, call, path);
    if (has_recovered || !strstr(path, part) ||
        !(stalled_count > 0 || (is_change && countdown_strikes(&countdown))))
        return false;
    (void)fprintf(failed, "%s %s\n", call->name, path);
    (void)fflush(failed);
    return true;
}

static void *serve(void *unused)
{
    (void)sem_wait(&has_listener);
    for (;;) {
        struct seccomp_notif notice = {0};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0)
            continue;
        (void)pthread_mutex_lock(&lock);
        if (!is_struck(&notice))
            answer(notice.id, 0);
        else if (failure)
            answer(notice.id, failure);
        else if (stalled_count < MOST_STALLED)
            stalled[stalled_count++] = notice.id;
        (void)pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void recover(void)
{
    (void)pthread_mutex_lock(&lock);
    has_recovered = true;
    while (stalled_count > 0)
        answer(stalled[--stalled_count], 0);
    (void)pthread_mutex_unlock(&lock);
}

/* For this thread, and all that it starts. */
static int install_filter(void)
{
    struct sock_filter filter[2 * CALL_COUNT + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    unsigned short size = 1;
    for (const struct call *call = calls; call < calls + CALL_COUNT; call++) {
        if (failure && !call->is_change)
            continue;
        filter[size++] = (struct sock_filter){BPF_JMP | BPF_JEQ | BPF_K, 0, 1, (__u32)call->number};
        filter[size++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    }
    filter[size++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    (void)prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L);
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){size, filter});
}

int main(int count, char **arguments)
{
    if (count < 5)
        return 2;
    part = arguments[1];
    countdown = countdown_begin(arguments[2]);
    failure = (int)strtol(arguments[3], NULL, 10);
    failed = fopen("failed", "we");
    pthread_t server;
    if (!failed || sem_init(&has_listener, 0, 0) != 0 ||
        pthread_create(&server, NULL, serve, NULL) != 0)
        return 2;
    listener = install_filter();
    if (listener < 0)
        return 77;
    (void)sem_post(&has_listener);
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t command;
    int status;
    if (posix_spawnp(&command, arguments[4], NULL, NULL, arguments + 4, environ) != 0 ||
        waitpid(command, &status, 0) != command)
        return 2;
    recover();
    while (wait(NULL) > 0)
        continue;
    _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}
