/* Finds the chunks of a capture. After anything unsound it searches for the next signature, so one
 * bad byte costs one chunk. */
#include "capture/scanner.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define SEARCH_SIZE 4096
/* A file with nothing sound this far in is no capture. */
#define MAX_LEADING_DAMAGE (UINT64_C(2) * CHUNK_MAX_SIZE)

enum attempt { ATTEMPT_SOUND, ATTEMPT_SHORT, ATTEMPT_DAMAGED, ATTEMPT_FAILED };

bool scanner_open(struct scanner *scanner, const char *path, skopa_error *error)
{
    /* O_NONBLOCK keeps a FIFO from holding up the refusal below. */
    *scanner =
        (struct scanner){.path = path, .descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    struct stat status;
    if (scanner->descriptor < 0 || fstat(scanner->descriptor, &status) != 0)
        return skopa_fail_errno(error, errno, "cannot open %s", path);
    if (!S_ISREG(status.st_mode)) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s is not an ordinary file", path);
        return skopa_advise(error, "Name the output folder of a run, or its %s.",
                            CAPTURE_FILE_NAME);
    }
    scanner->decompressor = ZSTD_createDCtx();
    return scanner->decompressor || skopa_fail_memory(error);
}

void scanner_close(struct scanner *scanner)
{
    if (scanner->descriptor >= 0)
        (void)close(scanner->descriptor);
    ZSTD_freeDCtx(scanner->decompressor);
    skopa_buffer_free(&scanner->packed);
    skopa_buffer_free(&scanner->content);
}

uint64_t scanner_file_size(const struct scanner *scanner)
{
    struct stat status;
    return fstat(scanner->descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
}

/* Fills scanner->packed with up to `size` bytes; fewer only at the end of the file. */
static bool read_at(struct scanner *scanner, uint64_t offset, size_t size, skopa_error *error)
{
    skopa_buffer *packed = &scanner->packed;
    packed->size = 0;
    if (!skopa_buffer_reserve(packed, size))
        return skopa_fail_memory(error);
    while (packed->size < size) {
        ssize_t got = pread(scanner->descriptor, packed->data + packed->size, size - packed->size,
                            (off_t)(offset + packed->size));
        if (got == 0)
            break;
        if (got > 0)
            packed->size += (size_t)got;
        else if (errno != EINTR)
            return skopa_fail_errno(error, errno, "cannot read %s", scanner->path);
    }
    return true;
}

static enum attempt unpack(struct scanner *scanner, skopa_error *error)
{
    const struct chunk_header *header = &scanner->header;
    if (!read_at(scanner, scanner->offset + CHUNK_HEADER_SIZE, header->packed_size, error))
        return ATTEMPT_FAILED;
    if (scanner->packed.size < header->packed_size)
        return ATTEMPT_SHORT;
    scanner->content.size = 0;
    char *content = skopa_buffer_reserve(&scanner->content, header->content_size);
    if (!content) {
        skopa_fail_memory(error);
        return ATTEMPT_FAILED;
    }
    size_t size = ZSTD_decompressDCtx(scanner->decompressor, content, header->content_size,
                                      scanner->packed.data, scanner->packed.size);
    if (size != header->content_size)
        return ATTEMPT_DAMAGED;
    scanner->content.size = size;
    return ATTEMPT_SOUND;
}

/* A header that is sound and still cannot be taken was written so, and is no damage. */
static bool check_header(const struct scanner *scanner, skopa_error *error)
{
    const struct chunk_header *header = &scanner->header;
    if (header->version > CAPTURE_VERSION) {
        skopa_fail(error, SKOPA_ERROR_UNSUPPORTED,
                   "%s has capture format %u, and this skopa reads up to format %d", scanner->path,
                   header->version, CAPTURE_VERSION);
        return skopa_advise(error, "Open it with the skopa that recorded it, or a later one.");
    }
    if (header->packed_size <= CHUNK_MAX_SIZE && header->content_size <= CHUNK_MAX_SIZE &&
        header->content_size <= (uint64_t)header->packed_size * CHUNK_MAX_RATIO)
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID,
               "%s has a chunk of %u bytes that unpacks to %u; the limits are %u MiB and %d times",
               scanner->path, header->packed_size, header->content_size, CHUNK_MAX_SIZE >> 20,
               CHUNK_MAX_RATIO);
    return skopa_advise(error, "skopa writes no such chunk. Ask where the file comes from.");
}

static enum attempt read_chunk(struct scanner *scanner, skopa_error *error)
{
    if (!read_at(scanner, scanner->offset, CHUNK_HEADER_SIZE, error))
        return ATTEMPT_FAILED;
    if (scanner->offset == 0 && scanner->packed.size >= CHUNK_SIGNATURE_SIZE)
        scanner->starts_as_capture =
            memcmp(scanner->packed.data, chunk_signature, CHUNK_SIGNATURE_SIZE) == 0;
    if (scanner->packed.size < CHUNK_HEADER_SIZE)
        return ATTEMPT_SHORT;
    if (!chunk_header_decode((const unsigned char *)scanner->packed.data, &scanner->header))
        return ATTEMPT_DAMAGED;
    return check_header(scanner, error) ? unpack(scanner, error) : ATTEMPT_FAILED;
}

/* Moves at least one byte on: to the next signature, or some way towards it. */
static bool search(struct scanner *scanner, skopa_error *error)
{
    if (!read_at(scanner, scanner->offset + 1, SEARCH_SIZE, error))
        return false;
    const skopa_buffer *window = &scanner->packed;
    const char *found = memmem(window->data, window->size, chunk_signature, CHUNK_SIGNATURE_SIZE);
    size_t step = window->size;
    if (found)
        step = (size_t)(found - window->data);
    else if (window->size == SEARCH_SIZE)
        step -= CHUNK_SIGNATURE_SIZE; /* one may lie across the window's edge */
    scanner->offset += 1 + step;
    scanner->trailing_bytes += 1 + step;
    return true;
}

/* Damaged chunks do not overlap. Headers that claim the same bytes again and again would take time
 * without bound. */
static bool is_hopeless(const struct scanner *scanner)
{
    return scanner->wasted_bytes > 4 * scanner->offset + MAX_LEADING_DAMAGE ||
           (scanner->trailing_bytes == scanner->offset && scanner->offset > MAX_LEADING_DAMAGE);
}

enum scan_result scanner_next(struct scanner *scanner, skopa_error *error)
{
    while (!scanner->end || scanner->offset < scanner->end) {
        enum attempt attempt = read_chunk(scanner, error);
        if (attempt == ATTEMPT_FAILED)
            return SCAN_FAILED;
        if (attempt == ATTEMPT_SOUND) {
            scanner->offset += CHUNK_HEADER_SIZE + (uint64_t)scanner->header.packed_size;
            scanner->trailing_bytes = 0;
            return SCAN_CHUNK;
        }
        uint64_t size = scanner_file_size(scanner);
        if ((attempt == ATTEMPT_SHORT && scanner->growing) || scanner->offset >= size)
            return SCAN_NO_MORE;
        scanner->wasted_bytes += scanner->packed.size;
        if (is_hopeless(scanner)) {
            scanner->trailing_bytes += size - scanner->offset;
            scanner->offset = size;
            return SCAN_NO_MORE;
        }
        if (!search(scanner, error))
            return SCAN_FAILED;
    }
    return SCAN_NO_MORE;
}
