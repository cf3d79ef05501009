/* Appends chunks to a capture. There is no fsync: the page cache outlives any process, and waiting
 * for the disk each second would only make the pipeline drop records.
 *
 * Later chunks lean on the definitions of earlier ones, so those are written a second time. They
 * wait for that in two lots: once the file has grown by COPY_DISTANCE the older lot is written, and
 * the newer takes its place. */
#include "capture/writer.h"

#include <skopa/util/file.h>

#include <sys/sendfile.h>
#include <sys/stat.h>
#include <zstd.h>

/* The content is already varints of differences; higher levels gain little on that. */
#define COMPRESSION_LEVEL 1
/* Several disk blocks, and about a quarter of a minute of one thread's samples. */
#define COPY_DISTANCE 32768

struct capture_writer {
    char *path;
    int descriptor;
    off_t size; /* of the whole chunks */
    uint32_t sequence;
    struct encoder *encoder;
    ZSTD_CCtx *compressor;
    skopa_buffer content;
    skopa_buffer chunks; /* for one write */
    skopa_buffer older_copies;
    skopa_buffer newer_copies;
    off_t newer_since;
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
        writer->sequence = header.sequence + chunk_is_numbered(&header);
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

bool capture_writer_is_cut(const struct capture_writer *writer)
{
    struct stat status;
    return fstat(writer->descriptor, &status) == 0 && status.st_size < writer->size;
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

/* Appends to writer->chunks. The header has its kind and its times. */
static bool pack_chunk(struct capture_writer *writer, struct chunk_header header,
                       skopa_buffer *content, skopa_error *error)
{
    size_t room = ZSTD_compressBound(content->size);
    if (room > CHUNK_MAX_SIZE)
        return skopa_fail(error, SKOPA_ERROR_LIMIT, "one record needs over %u MiB of definitions",
                          CHUNK_MAX_SIZE >> 20);
    unsigned char *bytes = (void *)skopa_buffer_reserve(&writer->chunks, CHUNK_HEADER_SIZE + room);
    if (!bytes || content->failed)
        return skopa_fail_memory(error);
    size_t packed = ZSTD_compress2(writer->compressor, bytes + CHUNK_HEADER_SIZE, room,
                                   skopa_buffer_text(content), content->size);
    if (ZSTD_isError(packed))
        return skopa_fail(error, SKOPA_ERROR_SYSTEM, "cannot compress %s: %s", writer->path,
                          ZSTD_getErrorName(packed));
    if (packed * CHUNK_MAX_RATIO < content->size) {
        size_t padding = content->size / CHUNK_MAX_RATIO - packed + 8;
        chunk_pad(bytes + CHUNK_HEADER_SIZE + packed, padding);
        packed += padding;
    }
    header.version = CAPTURE_VERSION;
    header.sequence = writer->sequence;
    header.packed_size = (uint32_t)packed;
    header.content_size = (uint32_t)content->size;
    chunk_header_encode(&header, bytes);
    writer->chunks.size += CHUNK_HEADER_SIZE + packed;
    return true;
}

static bool pack_older_copies(struct capture_writer *writer, skopa_error *error)
{
    skopa_buffer *older = &writer->older_copies;
    if (older->size > 0 &&
        !pack_chunk(writer, (struct chunk_header){.kind = CHUNK_COPIES}, older, error))
        return false;
    older->size = 0;
    const skopa_buffer emptied = *older;
    *older = writer->newer_copies;
    writer->newer_copies = emptied;
    writer->newer_since = writer->size + (off_t)writer->chunks.size;
    return true;
}

/* Fills writer->chunks with the copies that are due, and what the encoder holds. */
static bool pack_chunks(struct capture_writer *writer, enum chunk_kind kind, skopa_error *error)
{
    writer->content.size = writer->chunks.size = 0;
    int lots = kind == CHUNK_END ? 2 : writer->size - writer->newer_since >= COPY_DISTANCE;
    for (; lots > 0; lots--) {
        if (!pack_older_copies(writer, error))
            return false;
    }
    struct chunk_header header = {.kind = (uint8_t)kind};
    if (!encoder_take(writer->encoder, &writer->content, &header, error))
        return false;
    /* Before this chunk a lot has at most COPY_DISTANCE * CHUNK_MAX_RATIO bytes, so it fits one. */
    const skopa_buffer *essentials = encoder_essentials(writer->encoder);
    if (essentials->size > 0 && essentials->size <= CHUNK_MAX_SIZE / 2)
        section_add(&writer->newer_copies, writer->sequence, essentials);
    return pack_chunk(writer, header, &writer->content, error);
}

static bool write_chunk(struct capture_writer *writer, enum chunk_kind kind, skopa_error *error)
{
    if (!pack_chunks(writer, kind, error))
        return false;
    if (!skopa_file_write(writer->descriptor, writer->path, writer->chunks.data,
                          writer->chunks.size, error)) {
        /* If this fails too, readers still skip the torn chunk. */
        (void)!ftruncate(writer->descriptor, writer->size);
        return false;
    }
    writer->size += (off_t)writer->chunks.size;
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
    skopa_buffer_free(&writer->chunks);
    skopa_buffer_free(&writer->older_copies);
    skopa_buffer_free(&writer->newer_copies);
    free(writer->path);
    free(writer);
}
