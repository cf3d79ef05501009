/* Appends chunks to a capture. There is no fsync: the page cache outlives any process, and waiting
 * for the disk each second would only make the pipeline drop records. */
#include "capture/writer.h"

#include <skopa/util/file.h>

#include <sys/sendfile.h>
#include <sys/stat.h>
#include <zstd.h>

/* The content is already varints of differences; higher levels gain little on that. */
#define COMPRESSION_LEVEL 1

struct capture_writer {
    char *path;
    int descriptor;
    off_t size; /* of the whole chunks */
    uint32_t sequence;
    struct encoder *encoder;
    ZSTD_CCtx *compressor;
    skopa_buffer content;
    skopa_buffer chunk;
};

static struct capture_writer *open_writer(const char *path, int flags, skopa_error *error)
{
    struct capture_writer *writer = calloc(1, sizeof *writer);
    if (writer) {
        writer->descriptor = -1;
        writer->path = strdup(path);
        writer->encoder = encoder_create();
        writer->compressor = ZSTD_createCCtx();
    }
    if (!writer || !writer->path || !writer->encoder || !writer->compressor) {
        capture_writer_destroy(writer);
        skopa_fail_memory(error);
        return NULL;
    }
    (void)ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    (void)ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
    writer->descriptor = open(path, flags | O_RDWR | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (writer->descriptor < 0) {
        skopa_fail_errno(error, errno, "cannot %s %s", flags & O_CREAT ? "create" : "open", path);
        capture_writer_destroy(writer);
        return NULL;
    }
    return writer;
}

struct capture_writer *capture_writer_create(const char *path, skopa_error *error)
{
    return open_writer(path, O_CREAT | O_EXCL, error);
}

/* Moves past the whole chunks at the start of the file. */
static void skip_whole_chunks(struct capture_writer *writer, off_t file_size)
{
    unsigned char bytes[CHUNK_HEADER_SIZE];
    struct chunk_header header;
    while (pread(writer->descriptor, bytes, sizeof bytes, writer->size) == sizeof bytes &&
           chunk_header_decode(bytes, &header) &&
           writer->size + CHUNK_HEADER_SIZE + header.packed_size <= file_size) {
        writer->size += CHUNK_HEADER_SIZE + (off_t)header.packed_size;
        writer->sequence = header.sequence + 1;
    }
}

struct capture_writer *capture_writer_resume(const char *path, skopa_error *error)
{
    struct capture_writer *writer = open_writer(path, 0, error);
    if (!writer)
        return NULL;
    struct stat status;
    if (fstat(writer->descriptor, &status) == 0) {
        skip_whole_chunks(writer, status.st_size);
        if (ftruncate(writer->descriptor, writer->size) == 0)
            return writer;
    }
    skopa_fail_errno(error, errno, "cannot write %s", path);
    capture_writer_destroy(writer);
    return NULL;
}

bool capture_writer_is_displaced(const struct capture_writer *writer)
{
    struct stat own;
    struct stat named;
    return fstat(writer->descriptor, &own) == 0 && stat(writer->path, &named) == 0 &&
           own.st_ino != named.st_ino;
}

bool capture_writer_restore(struct capture_writer *writer, const char *path, skopa_error *error)
{
    char *name = strdup(path);
    if (!name)
        return skopa_fail_memory(error);
    free(writer->path);
    writer->path = name;
    int copy = skopa_file_create(writer->path, error);
    if (copy < 0)
        return false;
    for (off_t done = 0; done < writer->size;) {
        ssize_t sent = sendfile(copy, writer->descriptor, &done, (size_t)(writer->size - done));
        if (sent <= 0) {
            skopa_fail_errno(error, sent ? errno : EIO, "cannot write %s", writer->path);
            (void)close(copy);
            return false;
        }
    }
    (void)close(writer->descriptor);
    writer->descriptor = copy;
    return true;
}

struct encoder *capture_writer_encoder(struct capture_writer *writer)
{
    return writer->encoder;
}

/* Fills writer->chunk. */
static bool pack_chunk(struct capture_writer *writer, enum chunk_kind kind, skopa_error *error)
{
    struct chunk_header header = {
        .version = CAPTURE_VERSION, .kind = (uint8_t)kind, .sequence = writer->sequence};
    skopa_buffer *content = &writer->content;
    content->size = writer->chunk.size = 0;
    if (!encoder_take(writer->encoder, content, &header, error))
        return false;
    size_t room = ZSTD_compressBound(content->size);
    if (room > CHUNK_MAX_SIZE)
        return skopa_fail(error, SKOPA_ERROR_LIMIT, "one record needs over %u MiB of definitions",
                          CHUNK_MAX_SIZE >> 20);
    char *bytes = skopa_buffer_reserve(&writer->chunk, CHUNK_HEADER_SIZE + room);
    if (!bytes)
        return skopa_fail_memory(error);
    size_t packed = ZSTD_compress2(writer->compressor, bytes + CHUNK_HEADER_SIZE, room,
                                   skopa_buffer_text(content), content->size);
    if (ZSTD_isError(packed))
        return skopa_fail(error, SKOPA_ERROR_SYSTEM, "cannot compress %s: %s", writer->path,
                          ZSTD_getErrorName(packed));
    header.packed_size = (uint32_t)packed;
    header.content_size = (uint32_t)content->size;
    chunk_header_encode(&header, (unsigned char *)bytes);
    writer->chunk.size = CHUNK_HEADER_SIZE + packed;
    return true;
}

static bool write_chunk(struct capture_writer *writer, enum chunk_kind kind, skopa_error *error)
{
    if (!pack_chunk(writer, kind, error))
        return false;
    if (!skopa_file_write(writer->descriptor, writer->path, writer->chunk.data, writer->chunk.size,
                          error)) {
        /* If this fails too, readers still skip the torn chunk. */
        (void)!ftruncate(writer->descriptor, writer->size);
        return false;
    }
    writer->size += (off_t)writer->chunk.size;
    writer->sequence++;
    return true;
}

bool capture_writer_flush(struct capture_writer *writer, skopa_error *error)
{
    return encoder_pending(writer->encoder) == 0 || write_chunk(writer, CHUNK_DATA, error);
}

bool capture_writer_finish(struct capture_writer *writer, skopa_error *error)
{
    if (!write_chunk(writer, CHUNK_END, error))
        return false;
    int descriptor = writer->descriptor;
    writer->descriptor = -1;
    return skopa_file_close(descriptor, writer->path, error);
}

void capture_writer_destroy(struct capture_writer *writer)
{
    if (!writer)
        return;
    if (writer->descriptor >= 0)
        (void)close(writer->descriptor);
    ZSTD_freeCCtx(writer->compressor);
    encoder_destroy(writer->encoder);
    skopa_buffer_free(&writer->content);
    skopa_buffer_free(&writer->chunk);
    free(writer->path);
    free(writer);
}
