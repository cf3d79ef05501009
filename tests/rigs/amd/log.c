/* The ground truth: a line for each kernel and copy, written before its completion is signalled.
 * Processes share the file, and each line is one write, so a kill tears none.
 *
 *   kind,pid,device,queue,start,end,bytes,kernel_object,grid x,y,z,workgroup x,y,z */
#include "driver.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int file = -1;

static void open_log(void)
{
    const char *path = getenv("AMD_RIG_LOG");
    if (!path)
        return;
    file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (file < 0) {
        fprintf(stderr, "stand-in: cannot open AMD_RIG_LOG: ");
        perror(path);
        abort();
    }
}

static void write_line(const char *kind, const struct queue *queue,
                       const hsa_kernel_dispatch_packet_t *packet, uint64_t bytes, uint64_t start,
                       uint64_t end)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_log);
    if (file < 0)
        return;
    char line[256];
    int length = snprintf(
        line, sizeof line,
        "%s,%d,%u,%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%u,%u,%u,%u,%u,%u\n", kind,
        getpid(), queue->gpu->number, queue->id, start, end, bytes, packet->kernel_object,
        packet->grid_size_x, packet->grid_size_y, packet->grid_size_z, packet->workgroup_size_x,
        packet->workgroup_size_y, packet->workgroup_size_z);
    if (write(file, line, (size_t)length) != length) {
        perror("stand-in: cannot write to AMD_RIG_LOG");
        abort();
    }
}

void log_kernel(const struct queue *queue, const hsa_kernel_dispatch_packet_t *packet,
                uint64_t start, uint64_t end)
{
    write_line("kernel", queue, packet, 0, start, end);
}

void log_copy(const struct queue *queue, uint64_t bytes, uint64_t start, uint64_t end)
{
    write_line("copy", queue, &(hsa_kernel_dispatch_packet_t){0}, bytes, start, end);
}

void log_unknown(const char *what, unsigned code)
{
    fprintf(stderr, "stand-in: unknown %s 0x%x\n", what, code);
    abort();
}
