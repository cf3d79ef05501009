/* Buffering each table's CSV, and appending it to its file. */
#include "folder.h"

#include <skopa/util/file.h>

#include <sys/stat.h>

/* Large appends suit parallel file systems. */
#define APPEND_SIZE ((size_t)1 << 20)
#define MOST_HELD ((size_t)16 << 20)

struct csv_file {
    struct table_sink sink;
    struct folder *folder;
    struct table_renderer renderer;
    skopa_buffer rows;
    skopa_buffer path;
    skopa_buffer new_path; /* where its first rows go, to be renamed */
    bool is_new;
};

static bool write_rows(struct csv_file *file, skopa_buffer *rows, skopa_error *error)
{
    if (file->folder->pack && !file->folder->pack(file->folder, rows, error))
        return false;
    const char *path = skopa_buffer_text(&file->path);
    const char *new_path = skopa_buffer_text(&file->new_path);
    int descriptor = file->is_new ? skopa_file_create(new_path, error)
                                  : open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return !file->is_new && skopa_fail_errno(error, errno, "cannot open %s", path);
    if (!skopa_file_drain(descriptor, path, rows, error)) {
        (void)close(descriptor);
        return false;
    }
    if (!skopa_file_close(descriptor, path, error))
        return false;
    if (file->is_new && rename(new_path, path) != 0)
        return skopa_fail_errno(error, errno, "cannot replace %s", path);
    file->is_new = false;
    return true;
}

static void write_sent_rows(void *context)
{
    struct folder *folder = context;
    folder->sent.failed = !write_rows(folder->sent.file, &folder->sent.rows, &folder->sent.error);
}

static bool await_sent_rows(struct folder *folder, skopa_error *error)
{
    skopa_errand_wait(&folder->errand);
    if (folder->sent.failed)
        *error = folder->sent.error;
    return !folder->sent.failed;
}

static bool send_rows(struct csv_file *file, skopa_error *error)
{
    struct folder *folder = file->folder;
    if (!await_sent_rows(folder, error))
        return false;
    skopa_buffer emptied = folder->sent.rows;
    folder->held += emptied.capacity - file->rows.capacity;
    folder->sent.file = file;
    folder->sent.rows = file->rows;
    file->rows = emptied;
    skopa_errand_start(&folder->errand, write_sent_rows, folder);
    return true;
}

/* Writes a file's rows, and gives their memory back. */
static bool release_rows(struct csv_file *file, skopa_error *error)
{
    bool good = await_sent_rows(file->folder, error) &&
                (file->rows.size == 0 || write_rows(file, &file->rows, error));
    file->folder->held -= file->rows.capacity;
    skopa_buffer_free(&file->rows);
    return good;
}

bool folder_flush(struct folder *folder, skopa_error *error)
{
    for (size_t i = 0; i < folder->files.count; i++) {
        if (!release_rows(folder->files.items[i], error))
            return false;
    }
    return true;
}

static bool begin_file(struct table_sink *sink, const struct table *table, skopa_error *error)
{
    struct csv_file *file = (struct csv_file *)sink;
    file->is_new = true;
    file->path.size = file->new_path.size = 0;
    const struct folder *folder = file->folder;
    const char *slash = strrchr(table->name, '/');
    const char *name = slash ? slash + 1 : table->name;
    skopa_buffer_printf(&file->path, "%s/%s%s", folder->path, table->name, folder->suffix);
    skopa_buffer_printf(&file->new_path, "%s/%.*s.%s.new", folder->path, (int)(name - table->name),
                        table->name, name);
    if (file->path.failed || file->new_path.failed)
        return skopa_fail_memory(error);
    bool good = file->renderer.sink.begin(&file->renderer.sink, table, error);
    file->folder->held += file->rows.capacity;
    return good;
}

static bool add_row(struct table_sink *sink, const struct cell *cells, skopa_error *error)
{
    struct csv_file *file = (struct csv_file *)sink;
    size_t capacity = file->rows.capacity;
    if (!file->renderer.sink.row(&file->renderer.sink, cells, error))
        return false;
    file->folder->held += file->rows.capacity - capacity;
    if (file->folder->held > MOST_HELD)
        return folder_flush(file->folder, error);
    return file->rows.size < APPEND_SIZE || send_rows(file, error);
}

static bool end_file(struct table_sink *sink, skopa_error *error)
{
    struct csv_file *file = (struct csv_file *)sink;
    return file->renderer.sink.end(&file->renderer.sink, error) && release_rows(file, error);
}

static struct table_sink *open_file(struct table_store *store, skopa_error *error)
{
    struct folder *folder = (struct folder *)store;
    struct csv_file *file = malloc(sizeof *file);
    struct csv_file **kept = file ? SKOPA_ARRAY_PUSH(&folder->files) : NULL;
    if (!kept) {
        free(file);
        skopa_fail_memory(error);
        return NULL;
    }
    *file = (struct csv_file){.sink = {begin_file, add_row, end_file},
                              .folder = folder,
                              .renderer = folder->make_renderer(&file->rows)};
    *kept = file;
    return &file->sink;
}

static struct table_renderer make_plain_renderer(skopa_buffer *out)
{
    return table_renderer_make(TABLE_CSV, out);
}

bool folder_create(struct folder *folder, const char *path, skopa_error *error)
{
    *folder = (struct folder){.store.open = open_file,
                              .path = path,
                              .make_renderer = make_plain_renderer,
                              .suffix = ".csv"};
    return mkdir(path, 0777) == 0 || skopa_fail_errno(error, errno, "cannot create %s", path);
}

bool folder_add(const struct folder *folder, const char *name, skopa_error *error)
{
    skopa_buffer path = {0};
    skopa_buffer_printf(&path, "%s/%s", folder->path, name);
    bool good = path.failed ? skopa_fail_memory(error)
                            : mkdir(skopa_buffer_text(&path), 0777) == 0 || errno == EEXIST ||
                                  skopa_fail_errno(error, errno, "cannot create %s",
                                                   skopa_buffer_text(&path));
    skopa_buffer_free(&path);
    return good;
}

void folder_free(struct folder *folder)
{
    skopa_errand_free(&folder->errand);
    skopa_buffer_free(&folder->sent.rows);
    for (size_t i = 0; i < folder->files.count; i++) {
        struct csv_file *file = folder->files.items[i];
        table_renderer_free(&file->renderer);
        skopa_buffer_free(&file->rows);
        skopa_buffer_free(&file->path);
        skopa_buffer_free(&file->new_path);
        free(file);
    }
    SKOPA_ARRAY_FREE(&folder->files);
}
