/* What /proc says about a task now. Formats: proc(5). */
#include "common/procfs.h"

#include "common/system.h"

#include <skopa/util/proc.h>

static bool read_file(int32_t pid, int32_t tid, const char *file, skopa_buffer *content)
{
    return skopa_proc_read(pid, tid, file, content) && content->size > 0;
}

int procfs_read_start(int32_t pid, int32_t tid, const char *file, char *text, size_t size)
{
    char path[SKOPA_PROC_PATH_SIZE];
    skopa_proc_path(path, pid, tid, file);
    return system_read_start(path, text, size);
}

bool procfs_read_name(int32_t pid, int32_t tid, char name[TASK_NAME_SIZE])
{
    skopa_buffer content = {0};
    bool good = read_file(pid, tid, "comm", &content);
    if (good) {
        content.size--; /* the newline */
        (void)snprintf(name, TASK_NAME_SIZE, "%s", skopa_buffer_text(&content));
    }
    skopa_buffer_free(&content);
    return good;
}

bool procfs_read_parent(int32_t pid, int32_t *parent)
{
    static const char key[] = "\nPPid:";
    skopa_buffer content = {0};
    const char *line =
        read_file(pid, pid, "status", &content) ? strstr(skopa_buffer_text(&content), key) : NULL;
    if (line)
        *parent = (int32_t)strtol(line + strlen(key), NULL, 10);
    bool good = line != NULL;
    skopa_buffer_free(&content);
    return good;
}

uint64_t procfs_count_switches(int32_t pid, int32_t tid)
{
    static const char key[] = "voluntary_ctxt_switches:\t"; /* also ends "nonvoluntary..." */
    skopa_buffer status = {0};
    uint64_t count = 0;
    (void)skopa_proc_read(pid, tid, "status", &status);
    for (const char *at = skopa_buffer_text(&status); (at = strstr(at, key));) {
        at += strlen(key);
        count += strtoull(at, NULL, 10);
    }
    skopa_buffer_free(&status);
    return count;
}

bool procfs_read_command(int32_t pid, skopa_buffer *command)
{
    skopa_buffer content = {0};
    bool good = read_file(pid, pid, "cmdline", &content);
    const char *arguments = skopa_buffer_text(&content);
    for (size_t at = 0; good && at < content.size && command->size < SKOPA_MAX_STRING;
         at += strlen(arguments + at) + 1) {
        if (at > 0)
            skopa_buffer_add_char(command, ' ');
        skopa_buffer_add_shell_word(command, arguments + at);
    }
    skopa_buffer_free(&content);
    return good && !command->failed;
}

bool procfs_read_maps(int32_t pid, int32_t tid, skopa_buffer *maps, char executable[PATH_MAX])
{
    char path[SKOPA_PROC_PATH_SIZE];
    skopa_proc_path(path, pid, tid, "exe");
    ssize_t length = readlink(path, executable, PATH_MAX - 1);
    executable[length > 0 ? length : 0] = '\0';
    return read_file(pid, tid, "maps", maps);
}

static const char *skip_field(const char *text)
{
    text += strcspn(text, " \n");
    return text + strspn(text, " ");
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Spells the path as perf's records do. They leave out the names that a program gives its memory
 * with PR_SET_VMA, and have a newline where `maps` has its escape. */
static void copy_path(const char *text, char *path, size_t room)
{
    static const char newline[] = "\\012";
    if (*text == '\0' || *text == '\n' || starts_with(text, "[anon:") ||
        starts_with(text, "[anon_shmem:"))
        text = "//anon";
    size_t length = 0;
    while (*text && *text != '\n' && length + 1 < room) {
        if (starts_with(text, newline)) {
            path[length++] = '\n';
            text += strlen(newline);
        } else {
            path[length++] = *text++;
        }
    }
    path[length] = '\0';
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static bool parse_mapping(const char *line, struct mapping_record *mapping)
{
    const char *permissions = skip_field(line);
    if (strcspn(permissions, " \n") != 4 || permissions[2] != 'x')
        return false;
    const char *offset = skip_field(permissions);
    const char *inode = skip_field(skip_field(offset));
    const char *path = skip_field(inode);
    char *dash;
    uint64_t start = strtoull(line, &dash, 16);
    if (*dash != '-' || path == inode)
        return false;
    mapping->mapping = (skopa_mapping){.size = sizeof(skopa_mapping),
                                       .start = start,
                                       .length = strtoull(dash + 1, NULL, 16) - start,
                                       .file_offset = strtoull(offset, NULL, 16),
                                       .path = mapping->path,
                                       .inode = strtoull(inode, NULL, 10)};
    copy_path(path, mapping->path, sizeof mapping->path);
    return true;
}

bool procfs_next_mapping(const char **text, struct mapping_record *mapping)
{
    while (**text) {
        const char *line = *text;
        *text += strcspn(line, "\n");
        *text += **text == '\n';
        if (parse_mapping(line, mapping))
            return true;
    }
    return false;
}
