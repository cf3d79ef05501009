/* touch_pages PAGES: causes that many page faults in itself, in a thread and in a child. */
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t pages;

static void *touch(void *unused)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (pages + 1) * page_size;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        exit(1);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < pages; i++)
        ((volatile char *)memory)[i * page_size] = 1;
    munmap(memory, size);
    return unused;
}

int main(int count, char **arguments)
{
    if (count != 2)
        return 2;
    pages = strtoul(arguments[1], NULL, 10);
    pid_t child = fork();
    touch(NULL);
    if (child == 0)
        return 0;
    pthread_t thread;
    int status;
    return pthread_create(&thread, NULL, touch, NULL) != 0 || pthread_join(thread, NULL) != 0 ||
           wait(&status) != child || status != 0;
}
