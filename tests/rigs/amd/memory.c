/* Memory. An allocation's handle is its offset in the backing file, and no offset is used twice. */
#include "driver.h"

#include <skopa/util/array.h>

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define BACKING_BYTES (INT64_C(1) << 46)
#define PAGE_BYTES UINT64_C(4096)

struct allocation {
    uint64_t handle;
    uint64_t size;
    uint64_t gpu_address;
    uint64_t cpu_address; /* of pinned memory, or else 0 */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static SKOPA_ARRAY(struct allocation) allocations;
static uint64_t next_offset = 2 << 20; /* past the event page */

static struct {
    int descriptor;
    pid_t owner; /* a forked child gets a file of its own */
    ino_t inode;
} backing;

static bool make_backing(void)
{
    /* The name shows in /proc/PID/fd, where the driver's would. */
    int descriptor = memfd_create("/dev/kfd", MFD_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat status;
    if (ftruncate(descriptor, BACKING_BYTES) != 0 || fstat(descriptor, &status) != 0) {
        close(descriptor);
        return false;
    }
    backing.descriptor = descriptor;
    backing.owner = getpid();
    backing.inode = status.st_ino;
    allocations.count = 0;
    return true;
}

int memory_open(bool close_on_exec)
{
    pthread_mutex_lock(&lock);
    bool is_ready =
        (backing.owner == getpid() && memory_is_behind(backing.descriptor)) || make_backing();
    pthread_mutex_unlock(&lock);
    return is_ready ? fcntl(backing.descriptor, close_on_exec ? F_DUPFD_CLOEXEC : F_DUPFD, 0) : -1;
}

bool memory_is_behind(int descriptor)
{
    struct stat status;
    return backing.owner && fstat(descriptor, &status) == 0 && status.st_ino == backing.inode &&
           status.st_size == BACKING_BYTES;
}

void *memory_map(uint64_t offset)
{
    char *page = mmap(NULL, PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, backing.descriptor,
                      (off_t)(offset - offset % PAGE_BYTES));
    return page == MAP_FAILED ? NULL : page + offset % PAGE_BYTES;
}

void memory_unmap(void *within)
{
    munmap((char *)within - (uintptr_t)within % PAGE_BYTES, PAGE_BYTES);
}

int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *request)
{
    if ((request->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) && request->size > GPU_MEMORY_BYTES)
        return ENOMEM;
    bool is_pinned = request->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR;
    pthread_mutex_lock(&lock);
    struct allocation *allocation = SKOPA_ARRAY_PUSH(&allocations);
    if (allocation) {
        *allocation = (struct allocation){.handle = next_offset,
                                          .size = request->size,
                                          .gpu_address = request->va_addr,
                                          .cpu_address = is_pinned ? request->mmap_offset : 0};
        request->handle = next_offset;
        if (!is_pinned)
            request->mmap_offset = next_offset;
        next_offset += (request->size / PAGE_BYTES + 2) * PAGE_BYTES;
    }
    pthread_mutex_unlock(&lock);
    return allocation ? 0 : ENOMEM;
}

int memory_free(uint64_t handle)
{
    int error = EINVAL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; error && i < allocations.count; i++) {
        struct allocation *allocation = &allocations.items[i];
        if (allocation->handle != handle)
            continue;
        fallocate(backing.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)handle,
                  (off_t)allocation->size);
        *allocation = allocations.items[--allocations.count];
        error = 0;
    }
    pthread_mutex_unlock(&lock);
    return error;
}

void *memory_at(uint64_t address)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < allocations.count; i++) {
        const struct allocation *allocation = &allocations.items[i];
        if (allocation->cpu_address && address - allocation->gpu_address < allocation->size) {
            address += allocation->cpu_address - allocation->gpu_address;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    return pointer(address);
}
