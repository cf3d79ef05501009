/* Reads the file as the kernel does. */
#include "base/executable.h"

#include <elf.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#if defined(__aarch64__)
#define OWN_MACHINE EM_AARCH64
#else
#define OWN_MACHINE EM_X86_64
#endif

#define SCRIPT_HEAD 127 /* the least that any kernel reads */

static bool read_script(int descriptor, char interpreter[PATH_MAX])
{
    char head[SCRIPT_HEAD + 1] = "";
    if (pread(descriptor, head, SCRIPT_HEAD, 0) < 2 || strncmp(head, "#!", 2) != 0)
        return false;
    const char *start = head + 2 + strspn(head + 2, " \t");
    size_t length = strcspn(start, " \t\n");
    memcpy(interpreter, start, length);
    interpreter[length] = '\0';
    return length > 0 && start + length < head + SCRIPT_HEAD;
}

static enum executable_kind read_binary(int descriptor, char interpreter[PATH_MAX])
{
    Elf64_Ehdr header;
    if (pread(descriptor, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return EXECUTABLE_UNKNOWN;
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != OWN_MACHINE)
        return EXECUTABLE_FOREIGN;
    Elf64_Phdr segment;
    for (size_t i = 0; i < header.e_phnum; i++) {
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(descriptor, &segment, sizeof segment, offset) != sizeof segment)
            return EXECUTABLE_UNKNOWN;
        if (segment.p_type == PT_INTERP) {
            ssize_t size = pread(descriptor, interpreter, PATH_MAX - 1, (off_t)segment.p_offset);
            interpreter[size > 0 ? size : 0] = '\0';
            return *interpreter ? EXECUTABLE_DYNAMIC : EXECUTABLE_UNKNOWN;
        }
    }
    return EXECUTABLE_STATIC;
}

enum executable_kind executable_inspect(const char *path, char interpreter[PATH_MAX])
{
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return EXECUTABLE_UNKNOWN;
    enum executable_kind kind = read_script(descriptor, interpreter)
                                    ? EXECUTABLE_SCRIPT
                                    : read_binary(descriptor, interpreter);
    (void)close(descriptor);
    return kind;
}
