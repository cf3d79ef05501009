/* The places are those that GDB's manual gives under "Separate Debug Files", each as the process
 * sees it and as skopa does. */
#include "naming/debug_file.h"

#include "files/bytes.h"

#include <libdeflate.h>
#include <lzma.h>

#define SYSTEM_FOLDER "/usr/lib/debug"
#define MAX_EMBEDDED_SIZE (UINT64_C(512) << 20)
#define STEP ((size_t)1 << 18)

struct search {
    const struct module *module;
    struct build_id build_id;
    uint32_t checksum; /* tells the file when there is no build id */
    struct elf_file *file;
    char *path; /* of the file found, or else of the last that was the wrong one */
};

static bool has_checksum(const struct elf_file *file, uint32_t wanted)
{
    unsigned char *block = malloc(STEP);
    uint32_t checksum = 0;
    bool good = block;
    for (uint64_t at = 0; good && at < file->stamp.size; at += STEP) {
        size_t size = file->stamp.size - at < STEP ? file->stamp.size - at : STEP;
        good = elf_file_read(file, at, size, block);
        checksum = good ? libdeflate_crc32(checksum, block, size) : 0;
    }
    free(block);
    return good && checksum == wanted;
}

/* A link may well lead back to the stripped binary, which has the same build id. */
static bool try_file(struct search *search, const char *path)
{
    struct elf_file *file = search->file;
    if (elf_file_open(file, path) != 0)
        return false;
    if (elf_file_section(file, ".debug_info") || elf_file_section(file, ".debug_str") ||
        elf_file_section_of_type(file, SHT_SYMTAB)) {
        (void)snprintf(search->path, PATH_MAX, "%s", path);
        if (search->build_id.size > 0 && file->build_id.size > 0
                ? build_id_equal(&search->build_id, &file->build_id)
                : has_checksum(file, search->checksum))
            return true;
    }
    elf_file_close(file);
    return false;
}

SKOPA_PRINTF(2, 3)
static bool try_path(struct search *search, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return length > 0 && length < PATH_MAX && try_file(search, path);
}

/* skopa's own root comes last, so that a wrong file is reported by its plain path. */
static bool try_in_roots(struct search *search, const char *folder, const char *rest)
{
    for (int i = 0; i < MODULE_ROOTS; i++) {
        char root[MODULE_ROOT_SIZE];
        module_root(search->module, i, root);
        if (try_path(search, "%s%s%s", root, folder, rest))
            return true;
    }
    return false;
}

/* `rest` begins with a slash. */
static bool try_in_debug_folders(struct search *search, const char *rest)
{
    for (const char *list = getenv(DEBUG_PATH_VARIABLE); list && *list;) {
        size_t length = strcspn(list, ":");
        if (length > 0 && length < PATH_MAX && try_path(search, "%.*s%s", (int)length, list, rest))
            return true;
        list += length + (list[length] == ':');
    }
    return try_in_roots(search, SYSTEM_FOLDER, rest);
}

static bool try_build_id(struct search *search)
{
    char id[BUILD_ID_TEXT_SIZE];
    char rest[BUILD_ID_TEXT_SIZE + sizeof "/.build-id//.debug"];
    if (search->build_id.size < 2)
        return false;
    build_id_format(&search->build_id, id);
    (void)snprintf(rest, sizeof rest, "/.build-id/%.2s/%.38s.debug", id, id + 2);
    return try_in_debug_folders(search, rest);
}

/* With its last slash. */
static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) + 1 : 0;
}

/* .gnu_debuglink: a file name, padding to 4 bytes, and the CRC-32 of that file. */
static bool try_link(struct search *search, struct blob link)
{
    struct bytes bytes = bytes_of(link.data, link.size);
    const char *name = bytes_text(&bytes);
    bytes_seek(&bytes, (bytes.at + 3) & ~(size_t)3);
    search->checksum = (uint32_t)bytes_unsigned(&bytes, 4);
    if (bytes.failed || strchr(name, '/') || strlen(name) > NAME_MAX)
        return false;
    const char *path = search->module->path;
    char beside[PATH_MAX + NAME_MAX + sizeof ".debug/"];
    char hidden[sizeof beside];
    (void)snprintf(beside, sizeof beside, "%.*s%s", folder_length(path), path, name);
    (void)snprintf(hidden, sizeof hidden, "%.*s.debug/%s", folder_length(path), path, name);
    return try_in_roots(search, "", beside) || try_in_roots(search, "", hidden) ||
           try_in_debug_folders(search, beside);
}

bool debug_file_open(const struct module *module, const struct elf_file *binary,
                     struct elf_file *debug, char path[PATH_MAX])
{
    struct search search = {module, binary->build_id, 0, debug, path};
    path[0] = '\0';
    if (try_build_id(&search))
        return true;
    struct blob link = elf_file_copy_section(binary, elf_file_section(binary, ".gnu_debuglink"));
    bool found = module->kind == MODULE_FILE && try_link(&search, link);
    free(link.data);
    return found;
}

static bool try_shared_name(struct search *search, const char *name, const char *path)
{
    const size_t length = strlen(SYSTEM_FOLDER);
    if (strncmp(name, SYSTEM_FOLDER "/", length + 1) == 0)
        return try_in_debug_folders(search, name + length);
    if (name[0] == '/')
        return try_in_roots(search, "", name);
    /* The name is relative to the debug file itself, not to a link that led to it. */
    char real[PATH_MAX];
    return try_path(search, "%.*s%s", folder_length(path), path, name) ||
           (realpath(path, real) && try_path(search, "%.*s%s", folder_length(real), real, name));
}

/* .gnu_debugaltlink: a path, then the build id of that file. */
bool debug_file_open_shared(const struct module *module, const struct elf_file *debug,
                            const char *path, struct elf_file *shared)
{
    struct blob link = elf_file_copy_section(debug, elf_file_section(debug, ".gnu_debugaltlink"));
    struct bytes bytes = bytes_of(link.data, link.size);
    const char *name = bytes_text(&bytes);
    bool found = false;
    if (bytes_remain(&bytes)) {
        char found_at[PATH_MAX];
        struct search search = {module, build_id_of(link.data + bytes.at, link.size - bytes.at), 0,
                                shared, found_at};
        found = try_shared_name(&search, name, path) || try_build_id(&search);
    }
    free(link.data);
    return found;
}

static struct blob decompress_xz(struct blob packed)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    skopa_buffer content = {0};
    lzma_ret result = lzma_stream_decoder(&stream, MAX_EMBEDDED_SIZE, 0);
    stream.next_in = packed.data;
    stream.avail_in = packed.size;
    while (result == LZMA_OK && content.size < MAX_EMBEDDED_SIZE) {
        stream.next_out = (uint8_t *)skopa_buffer_reserve(&content, STEP);
        stream.avail_out = STEP;
        result = stream.next_out ? lzma_code(&stream, LZMA_FINISH) : LZMA_MEM_ERROR;
        content.size = stream.total_out;
    }
    lzma_end(&stream);
    if (result == LZMA_STREAM_END)
        return (struct blob){(unsigned char *)content.data, content.size};
    skopa_buffer_free(&content);
    return (struct blob){0};
}

bool debug_file_open_embedded(const struct elf_file *binary, struct elf_file *embedded)
{
    struct blob packed = elf_file_copy_section(binary, elf_file_section(binary, ".gnu_debugdata"));
    bool found = packed.data && elf_file_adopt_memory(embedded, decompress_xz(packed)) == 0;
    free(packed.data);
    return found;
}
