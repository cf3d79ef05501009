/* The process's executable mappings, found by the handler in the loader's list of objects.
 *
 * It calls nothing of the loader's, which may be what was interrupted, and opens no descriptor,
 * which another thread could trip over. dlopen is not wrapped, since it searches by its caller: new
 * objects show at the list's end. dlclose is, since another object can take the very same place. */
#include "module.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_MAPPINGS 4096
#define MAX_SEGMENTS 64
#define MAX_NOTES_SIZE 1024
#define MAPPINGS_PER_MESSAGE 64
/* The thread that scans may have a lower real-time priority, so nobody waits for ever. */
#define MAX_YIELDS 10000

static struct {
    uintptr_t head; /* the executable's link_map */
    uintptr_t page_size;
    _Atomic uintptr_t tail; /* the last one found; 0 to start again */
    _Atomic uintptr_t tail_base;
    atomic_uint closing; /* calls of dlclose under way */
    atomic_bool scanning;
    /* Those in place are from `first` to `end`, each at its number modulo the array's size. */
    _Atomic uint64_t first;
    _Atomic uint64_t end;
    struct mapping_message all[MAX_MAPPINGS];
} known;

/* For the thread that scans, which may have little stack. */
static struct {
    uint64_t time;
    ElfW(Phdr) segments[MAX_SEGMENTS];
    size_t segment_count;
    uint32_t notes[MAX_NOTES_SIZE / 4];
    struct {
        struct file_identity identity;
        char path[PATH_MAX];
    } file;
} scan;

static bool read_all(void *to, uintptr_t from, size_t size)
{
    return memory_read(to, from, size, size) == size;
}

static bool read_segments(uintptr_t node, const struct link_map *object)
{
    ElfW(Ehdr) header;
    uintptr_t address = getauxval(AT_PHDR);
    scan.segment_count = getauxval(AT_PHNUM);
    if (node != known.head) {
        if (!read_all(&header, object->l_addr, sizeof header) || header.e_ident[0] != ELFMAG0)
            return false;
        address = object->l_addr + header.e_phoff;
        scan.segment_count = header.e_phnum;
    }
    return scan.segment_count <= MAX_SEGMENTS &&
           read_all(scan.segments, address, scan.segment_count * sizeof *scan.segments);
}

static void find_build_id(uintptr_t base, const ElfW(Phdr) * segment)
{
    size_t size = segment->p_filesz < MAX_NOTES_SIZE ? segment->p_filesz : MAX_NOTES_SIZE;
    size_t words = memory_read(scan.notes, base + segment->p_vaddr, size, size) / 4;
    /* A note is the size of its name, that of its content, its type, the name and the content. */
    for (size_t at = 0; at + 4 <= words;) {
        const uint32_t *note = &scan.notes[at];
        at += 3 + ((size_t)note[0] + 3) / 4 + ((size_t)note[1] + 3) / 4;
        if (at > words || note[0] != sizeof ELF_NOTE_GNU || note[2] != NT_GNU_BUILD_ID ||
            note[1] > SKOPA_MAX_BUILD_ID)
            continue;
        scan.file.identity.build_id_size = (uint8_t)note[1];
        memcpy(scan.file.identity.build_id, &note[4], note[1]);
    }
}

static char *put_hexadecimal(char *text, uint64_t value)
{
    for (int shift = (63 - __builtin_clzll(value | 1)) & ~3; shift >= 0; shift -= 4)
        *text++ = "0123456789abcdef"[value >> shift & 15];
    return text;
}

/* These return the length of the path that they leave in `scan`, or 0. */
static size_t read_link(const char *link)
{
    long length = syscall(SYS_readlinkat, (long)AT_FDCWD, link, scan.file.path, (long)PATH_MAX);
    return length > 0 ? (size_t)length : 0;
}

static size_t ask_kernel(const struct mapping_message *mapping)
{
    char link[64] = "/proc/self/map_files/";
    char *end = put_hexadecimal(link + strlen(link), mapping->start);
    *end++ = '-';
    *put_hexadecimal(end, mapping->start + mapping->length) = '\0';
    return read_link(link);
}

/* As it was given to the loader, so perhaps a link, or relative. */
static size_t read_name(uintptr_t name)
{
    char *path = scan.file.path;
    char first = '\0';
    if (!read_all(&first, name, 1) || first == '\0')
        return 0;
    long folder = first == '/' ? 0 : syscall(SYS_getcwd, path, (long)PATH_MAX);
    if (folder < 0)
        return 0;
    if (folder > 0)
        path[folder - 1] = '/';
    size_t room = PATH_MAX - (size_t)folder;
    size_t stable = SMALLEST_PAGE - name % SMALLEST_PAGE;
    return (size_t)folder + strnlen(path + folder, memory_read(path + folder, name, room, stable));
}

static size_t find_path(uintptr_t node, const struct link_map *object,
                        const struct mapping_message *mapping)
{
    if (mapping->start == getauxval(AT_SYSINFO_EHDR))
        return (size_t)(stpcpy(scan.file.path, "[vdso]") - scan.file.path);
    size_t length = ask_kernel(mapping);
    if (length == 0 && node == known.head)
        length = read_link("/proc/self/exe");
    if (length == 0)
        length = read_name(node == known.head ? getauxval(AT_EXECFN) : (uintptr_t)object->l_name);
    return length;
}

static void add_object(uintptr_t node, const struct link_map *object)
{
    if (!read_segments(node, object))
        return;
    scan.file.identity = (struct file_identity){0};
    for (size_t i = 0; i < scan.segment_count; i++) {
        if (scan.segments[i].p_type == PT_NOTE)
            find_build_id(object->l_addr, &scan.segments[i]);
    }
    for (size_t i = 0; i < scan.segment_count && known.end - known.first < MAX_MAPPINGS; i++) {
        const ElfW(Phdr) *segment = &scan.segments[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        uint64_t lead = segment->p_vaddr % known.page_size;
        struct mapping_message mapping = {
            .number = known.end,
            .time = scan.time,
            .start = object->l_addr + segment->p_vaddr - lead,
            .length = (lead + segment->p_filesz + known.page_size - 1) & ~(known.page_size - 1),
            .file_offset = segment->p_offset - lead};
        size_t size = sizeof scan.file.identity + find_path(node, object, &mapping);
        mapping.file = module.outlet->intern(module.outlet, &scan.file, size);
        known.all[mapping.number % MAX_MAPPINGS] = mapping;
        /* Pairs with the load in mappings_send, and publishes the mapping. */
        atomic_fetch_add(&known.end, 1);
    }
}

/* libc unloads objects of its own without dlclose. Their memory then stops saying the same. */
static bool read_tail(struct link_map *object)
{
    uintptr_t tail = known.tail;
    return tail && read_all(object, tail, sizeof *object) && object->l_addr == known.tail_base;
}

static void add_new_objects(void)
{
    struct link_map object;
    bool continues = read_tail(&object);
    uintptr_t node = continues ? (uintptr_t)object.l_next : known.head;
    if (!continues)
        known.first = known.end;
    scan.time = skopa_outlet_time(module.outlet);
    for (int i = 0; node && i < MAX_MAPPINGS && read_all(&object, node, sizeof object); i++) {
        add_object(node, &object);
        known.tail_base = object.l_addr;
        known.tail = node;
        node = (uintptr_t)object.l_next;
    }
}

static void await_scan(void)
{
    for (int i = 0; known.scanning && i < MAX_YIELDS; i++)
        (void)syscall(SYS_sched_yield);
}

static void refresh(void)
{
    struct link_map object;
    if (known.closing || (read_tail(&object) && !object.l_next))
        return;
    if (atomic_exchange(&known.scanning, true)) {
        await_scan();
        return;
    }
    /* Pairs with dlclose: one of the two sees the other's flag. */
    if (!known.closing)
        add_new_objects();
    known.scanning = false;
}

bool mappings_send(void)
{
    refresh();
    uint64_t first = known.first;
    uint64_t end = known.end;
    if (self.mappings_sent < first)
        self.mappings_sent = first;
    while (self.mappings_sent < end) {
        uint64_t count = end - self.mappings_sent;
        count = count < MAPPINGS_PER_MESSAGE ? count : MAPPINGS_PER_MESSAGE;
        struct mapping_message *message =
            skopa_ring_begin(module.outlet, &self.ring, count * sizeof *message);
        if (!message)
            return false;
        for (uint64_t i = 0; i < count; i++)
            message[i] = known.all[self.mappings_sent++ % MAX_MAPPINGS];
        skopa_ring_commit(&self.ring, TIMER_MAPPINGS, count * sizeof *message);
    }
    return true;
}

void mappings_prepare(void)
{
    struct link_map *head = NULL;
    (void)dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &head);
    known.head = (uintptr_t)head;
    known.page_size = getauxval(AT_PAGESZ);
}

/* The threads that were scanning or closing are gone. */
void mappings_after_fork(void)
{
    known.scanning = false;
    known.closing = 0;
    known.tail = 0;
}

WRAPPER int dlclose(void *handle)
{
    if (!module_is_active())
        return originals()->dlclose(handle);
    pid_t pid = module.pid;
    known.closing++;
    await_scan();
    int result = originals()->dlclose(handle);
    known.tail = 0;
    /* A destructor may have forked. */
    if (pid == module.pid)
        known.closing--;
    return result;
}
