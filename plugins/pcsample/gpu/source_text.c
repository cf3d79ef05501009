#include "source_text.h"

#include <skopa/util/file.h>

#include <ctype.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { LARGEST_FILE = 16 << 20, LONGEST_LINE = 1000 };

struct file {
    skopa_buffer content;
    SKOPA_ARRAY(uint32_t) starts; /* of its lines */
};

/* A line ends where compilers end it: at LF, CR LF, or a lone CR. */
static void read_file(struct file *file, const char *path)
{
    /* The program chose the path. Reading a FIFO or a file of /proc, whose size is 0, may block. */
    struct stat status;
    skopa_error unused;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > LARGEST_FILE ||
        !skopa_file_read(path, LARGEST_FILE, &file->content, &unused))
        return;
    const char *text = skopa_buffer_text(&file->content);
    size_t mark = strlen(BYTE_ORDER_MARK);
    for (size_t at = strncmp(text, BYTE_ORDER_MARK, mark) ? 0 : mark; text[at];) {
        uint32_t *start = SKOPA_ARRAY_PUSH(&file->starts);
        if (!start)
            return;
        *start = (uint32_t)at;
        at += strcspn(text + at, "\r\n");
        at += text[at] == '\r';
        at += text[at] == '\n';
    }
}

const char *source_texts_line(struct source_texts *texts, const char *path, uint32_t line,
                              size_t *length)
{
    bool is_new;
    texts->files.value_size = sizeof(struct file);
    struct file *file = skopa_map_put(&texts->files, path, strlen(path), &is_new);
    if (file && is_new)
        read_file(file, path);
    if (!file || line == 0 || line > file->starts.count)
        return NULL;
    const char *text = file->content.data + file->starts.items[line - 1];
    text += strspn(text, " \t");
    *length = strcspn(text, "\r\n");
    if (*length > LONGEST_LINE)
        *length = LONGEST_LINE;
    while (*length > 0 && isspace((unsigned char)text[*length - 1]))
        --*length;
    return *length > 0 ? text : NULL;
}

void source_texts_free(struct source_texts *texts)
{
    for (uint32_t id = 1; id <= skopa_map_count(&texts->files); id++) {
        struct file *file = skopa_map_value(&texts->files, id);
        skopa_buffer_free(&file->content);
        SKOPA_ARRAY_FREE(&file->starts);
    }
    skopa_map_free(&texts->files);
}
