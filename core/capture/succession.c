/* Follows the sequence numbers, and keeps the account of what is missing. */
#include "capture/succession.h"

#include <inttypes.h>

/* How many ids lost chunks may have defined. It keeps what they cost in proportion to the file. */
#define LOST_IDS_AT_LEAST CHUNK_TARGET_SIZE
#define LOST_IDS_PER_BYTE 4

static void count_lost_chunks(struct succession *chunks, uint64_t count)
{
    chunks->lost_chunks += count;
    uint64_t allowed = LOST_IDS_AT_LEAST + LOST_IDS_PER_BYTE * chunks->scanner.offset;
    chunks->decoder.lost_id_allowance += allowed - chunks->lost_ids_allowed;
    chunks->lost_ids_allowed = allowed;
}

static enum scan_result take_chunk(struct succession *chunks, skopa_error *error)
{
    enum scan_result result = scanner_next(&chunks->scanner, error);
    if (result != SCAN_CHUNK)
        return result;
    const struct chunk_header *header = &chunks->scanner.header;
    if (header->sequence < chunks->next_sequence) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s holds more than one capture",
                   chunks->scanner.path);
        skopa_advise(error, "Captures cannot be joined end to end. Read each by itself.");
        return SCAN_FAILED;
    }
    if (header->sequence > chunks->next_sequence)
        count_lost_chunks(chunks, header->sequence - chunks->next_sequence);
    chunks->sound_end = chunks->scanner.offset;
    chunks->taken++;
    chunks->is_chunk_waiting = true;
    return SCAN_CHUNK;
}

static void begin_chunk(struct succession *chunks)
{
    const struct chunk_header *header = &chunks->scanner.header;
    chunks->is_chunk_waiting = false;
    chunks->next_sequence = header->sequence;
    if (!chunk_is_numbered(header))
        return;
    chunks->next_sequence++;
    chunks->has_end = header->kind == CHUNK_END;
    if (header->last_time > chunks->last_time)
        chunks->last_time = header->last_time;
    decoder_begin(&chunks->decoder, chunks->scanner.content.data, chunks->scanner.content.size);
}

/* Turns the decoder to the copy of a chunk that is lost, or else to the chunk that waits. */
static bool begin_content(struct succession *chunks, skopa_error *error)
{
    struct cursor copy;
    enum scan_result result =
        chunks->next_sequence < chunks->scanner.header.sequence
            ? copies_find(&chunks->copies, &chunks->scanner, &chunks->next_sequence, &copy, error)
            : SCAN_NO_MORE;
    if (result == SCAN_FAILED)
        return false;
    if (result == SCAN_CHUNK) {
        chunks->next_sequence++;
        decoder_begin(&chunks->decoder, copy.at, (size_t)(copy.end - copy.at));
    } else {
        begin_chunk(chunks);
    }
    return true;
}

enum scan_result succession_advance(struct succession *chunks, skopa_error *error)
{
    if (chunks->decoder.fault == DECODER_OUT_OF_MEMORY) {
        skopa_fail_memory(error);
        return SCAN_FAILED;
    }
    if (chunks->decoder.fault == DECODER_MALFORMED) {
        count_lost_chunks(chunks, 1);
        decoder_begin(&chunks->decoder, "", 0);
    }
    enum scan_result result = chunks->is_chunk_waiting ? SCAN_CHUNK : take_chunk(chunks, error);
    return result != SCAN_CHUNK || begin_content(chunks, error) ? result : SCAN_FAILED;
}

static bool mark_incomplete(struct succession *chunks, const char *what, const char *remedy)
{
    if (!catalog_add_notice(chunks->decoder.catalog, &(skopa_notice){"", what, remedy, ""}))
        return false;
    chunks->damage_notices++;
    return catalog_set_fact(chunks->decoder.catalog, "complete", "0");
}

/* A kill seldom tears a chunk, so bytes that cannot be read point to a bad copy as well. */
static bool mark_endless(struct succession *chunks)
{
    char what[160];
    int length = snprintf(what, sizeof what, "the capture is incomplete: it stops after %.1f s",
                          (double)chunks->last_time / 1e9);
    if (chunks->scanner.trailing_bytes == 0)
        return mark_incomplete(chunks, what,
                               "skopa was killed, could not write, or is still recording. "
                               "All that it had written is here.");
    (void)snprintf(what + length, sizeof what - (size_t)length,
                   ", and its last %" PRIu64 " bytes cannot be read",
                   chunks->scanner.trailing_bytes);
    return mark_incomplete(chunks, what,
                           "If this is a copy, copy it again. Otherwise skopa was killed, could "
                           "not write, or is still recording.");
}

static bool mark_damaged(struct succession *chunks)
{
    char what[160];
    (void)snprintf(what, sizeof what,
                   "the capture is damaged: %" PRIu64 " of its %" PRIu64 " chunks cannot be read",
                   chunks->lost_chunks, chunks->next_sequence);
    bool lacks_names = chunks->decoder.lost_id_allowance < chunks->lost_ids_allowed;
    return catalog_set_number_fact(chunks->decoder.catalog, "lost_chunks", chunks->lost_chunks) &&
           mark_incomplete(chunks, what,
                           lacks_names
                               ? "Their records are left out, and names that they held "
                                 "read " LOST_TEXT ". If this is a copy, copy it again."
                               : "Their records are left out. If this is a copy, copy it again.");
}

/* For a file with no sound chunk. */
static bool refuse(const struct succession *chunks, skopa_error *error)
{
    if (chunks->scanner.starts_as_capture) {
        skopa_fail(error, SKOPA_ERROR_INVALID,
                   "%s is cut short or damaged: none of its chunks can be read",
                   chunks->scanner.path);
        return skopa_advise(error, "If this is a copy, copy it again.");
    }
    skopa_fail(error, SKOPA_ERROR_INVALID, "%s is %s", chunks->scanner.path,
               chunks->scanner.offset ? "not a skopa capture" : "empty");
    return skopa_advise(error, "Name the output folder of a run, or its %s.", CAPTURE_FILE_NAME);
}

bool succession_conclude(struct succession *chunks, skopa_error *error)
{
    if (chunks->taken == 0)
        return refuse(chunks, error);
    const skopa_catalog *catalog = &chunks->decoder.catalog->api;
    bool good = catalog->find_fact(catalog, "duration_ns") ||
                catalog_set_number_fact(chunks->decoder.catalog, "duration_ns", chunks->last_time);
    good = good && (chunks->lost_chunks == 0 || mark_damaged(chunks));
    good = good && (chunks->has_end || mark_endless(chunks));
    return good || skopa_fail_memory(error);
}

void succession_free(struct succession *chunks)
{
    decoder_free(&chunks->decoder);
    copies_free(&chunks->copies);
    scanner_close(&chunks->scanner);
}
