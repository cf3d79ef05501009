/* The layout of the tables: DWARF 5, section 6.4.1, and for .eh_frame the Linux Standard Base. */
#include "unwind/cfi.h"

#include "search.h"

#include <dwarf.h>

#define LONG_LENGTH 0xffffffffU

uint64_t cfi_read_pointer(const struct cfi *cfi, struct bytes *bytes, uint8_t encoding)
{
    uint64_t base = (encoding & 0x70) == DW_EH_PE_pcrel ? cfi->address + bytes->at : 0;
    bool is_signed = encoding & DW_EH_PE_signed;
    unsigned format = encoding & 7;
    bytes->failed |= (encoding & 0x70) > DW_EH_PE_pcrel || format > DW_EH_PE_udata8;
    if (bytes->failed)
        return 0;
    if (format == DW_EH_PE_uleb128)
        return base + bytes_leb(bytes, is_signed);
    size_t size = format == DW_EH_PE_absptr ? cfi->address_size : (size_t)1 << (format - 1);
    return base + (is_signed ? bytes_signed(bytes, size) : bytes_unsigned(bytes, size));
}

/* A CIE or an FDE. */
struct record {
    struct bytes body; /* after the header, and ending where the record does */
    bool is_common;
    uint64_t common_offset;
};

static bool read_record(const struct cfi *cfi, uint64_t offset, struct record *record)
{
    struct bytes bytes = bytes_of(cfi->content.data, cfi->content.size);
    bytes_seek(&bytes, offset);
    uint64_t length = bytes_unsigned(&bytes, 4);
    size_t id_size = length == LONG_LENGTH && cfi->is_debug_frame ? 8 : 4;
    if (length == LONG_LENGTH)
        length = bytes_unsigned(&bytes, 8);
    if (bytes.failed || length > bytes.size - bytes.at)
        return false;
    bytes.size = bytes.at + length;
    uint64_t id_at = bytes.at;
    uint64_t id = bytes_unsigned(&bytes, id_size);
    record->is_common = cfi->is_debug_frame ? id == UINT64_MAX >> (64 - 8 * id_size) : id == 0;
    record->common_offset = cfi->is_debug_frame ? id : id_at - id;
    record->body = bytes;
    return !bytes.failed;
}

static void read_augmentation(const struct cfi *cfi, const char *letters, struct bytes *bytes,
                              struct cfi_entry *entry)
{
    uint64_t size = bytes_uleb(bytes);
    struct bytes data = *bytes;
    bytes_take(bytes, size);
    entry->has_augmentation_data = true;
    /* B and G mark AArch64's signing key and memory tagging, and have no data. */
    for (; *letters && strchr("RPLSBG", *letters); letters++) {
        if (*letters == 'R')
            entry->pointer_encoding = bytes_byte(&data);
        else if (*letters == 'P')
            (void)cfi_read_pointer(cfi, &data, bytes_byte(&data) & 0x0f);
        else if (*letters == 'L')
            (void)bytes_byte(&data);
        else if (*letters == 'S')
            entry->is_signal_frame = true;
    }
    bytes->failed |= data.failed;
}

static bool read_common(const struct cfi *cfi, uint64_t offset, struct cfi_entry *entry)
{
    struct record record;
    if (!read_record(cfi, offset, &record) || !record.is_common)
        return false;
    struct bytes *bytes = &record.body;
    uint8_t version = bytes_byte(bytes);
    const char *augmentation = bytes_text(bytes);
    if (version >= 4) /* the sizes of an address and of a segment selector */
        bytes_take(bytes, 2);
    *entry = (struct cfi_entry){.code_factor = bytes_uleb(bytes)};
    entry->data_factor = bytes_sleb(bytes);
    entry->return_register = version == 1 ? bytes_byte(bytes) : bytes_uleb(bytes);
    if (augmentation[0] == 'z')
        read_augmentation(cfi, augmentation + 1, bytes, entry);
    else if (strcmp(augmentation, "S") == 0)
        entry->is_signal_frame = true;
    else if (augmentation[0] != '\0')
        return false;
    entry->common_program = *bytes;
    return !bytes->failed && version >= 1 && version <= 4;
}

static bool read_entry(const struct cfi *cfi, uint64_t offset, struct cfi_entry *entry)
{
    struct record record;
    if (!read_record(cfi, offset, &record) || record.is_common ||
        !read_common(cfi, record.common_offset, entry))
        return false;
    struct bytes *bytes = &record.body;
    entry->start = cfi_read_pointer(cfi, bytes, entry->pointer_encoding);
    entry->end = entry->start + cfi_read_pointer(cfi, bytes, entry->pointer_encoding & 0x0f);
    if (entry->has_augmentation_data)
        bytes_take(bytes, bytes_uleb(bytes));
    entry->program = *bytes;
    /* The linker moves the entries of the functions that it discards to address 0. */
    return !bytes->failed && entry->start > 0 && entry->start < entry->end;
}

static void index_by_scanning(struct cfi *cfi)
{
    struct record record;
    for (uint64_t offset = 0; read_record(cfi, offset, &record); offset = record.body.size) {
        struct cfi_entry entry;
        if (!read_entry(cfi, offset, &entry))
            continue;
        if (!SKOPA_ARRAY_RESERVE(&cfi->index, cfi->index.count + 1))
            break;
        cfi->index.items[cfi->index.count++] = (struct cfi_index_entry){entry.start, offset};
    }
    SKOPA_ARRAY_SORT(&cfi->index, search_compare);
}

/* .eh_frame_hdr, where the linker has already sorted the entries. */
struct header {
    struct cfi table;
    uint64_t frame_address; /* 0 if the header is missing or unreadable */
    uint64_t count;         /* 0 if it has no index in the usual encoding */
    struct bytes index;
};

static struct header read_header(const struct elf_file *file, unsigned address_size)
{
    struct header header = {.table.address_size = address_size};
    const Elf64_Phdr *segment = elf_file_segment(file, PT_GNU_EH_FRAME);
    if (!segment)
        return header;
    header.table.content = elf_file_copy(file, segment->p_offset, segment->p_filesz);
    header.table.address = segment->p_vaddr;
    struct bytes bytes = bytes_of(header.table.content.data, header.table.content.size);
    const unsigned char *encodings = bytes_take(&bytes, 4);
    if (!encodings || encodings[0] != 1)
        return header;
    uint64_t frame_address = cfi_read_pointer(&header.table, &bytes, encodings[1]);
    header.frame_address = bytes.failed ? 0 : frame_address;
    uint64_t count = cfi_read_pointer(&header.table, &bytes, encodings[2]);
    if (!bytes.failed && encodings[3] == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
        count <= (bytes.size - bytes.at) / 8)
        header.count = count;
    header.index = bytes;
    return header;
}

/* Without section headers, the table ends at the latest where its segment does. */
static struct blob copy_rest_of_segment(const struct elf_file *file, uint64_t address)
{
    for (size_t i = 0; i < file->segments.count; i++) {
        const Elf64_Phdr *segment = &file->segments.items[i];
        uint64_t skipped = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && skipped < segment->p_filesz)
            return elf_file_copy(file, segment->p_offset + skipped, segment->p_filesz - skipped);
    }
    return (struct blob){0};
}

void cfi_load_eh_frame(struct cfi *cfi, const struct elf_file *file)
{
    *cfi = (struct cfi){.address_size = elf_file_is_64_bit(file) ? 8 : 4};
    struct header header = read_header(file, cfi->address_size);
    const Elf64_Shdr *section = elf_file_section(file, ".eh_frame");
    if (section && (header.frame_address == 0 || header.frame_address == section->sh_addr)) {
        cfi->address = section->sh_addr;
        cfi->content = elf_file_copy_section(file, section);
    } else if (header.frame_address != 0) {
        cfi->address = header.frame_address;
        cfi->content = copy_rest_of_segment(file, cfi->address);
    }
    if (header.count > 0 && SKOPA_ARRAY_RESIZE(&cfi->index, header.count)) {
        for (size_t i = 0; i < header.count; i++) {
            struct cfi_index_entry *slot = &cfi->index.items[i];
            slot->start = header.table.address + bytes_signed(&header.index, 4);
            slot->offset = header.table.address + bytes_signed(&header.index, 4) - cfi->address;
        }
    } else {
        index_by_scanning(cfi);
    }
    cfi_free(&header.table);
}

void cfi_load_debug_frame(struct cfi *cfi, const struct elf_file *file)
{
    *cfi = (struct cfi){.address_size = elf_file_is_64_bit(file) ? 8 : 4, .is_debug_frame = true};
    cfi->content = elf_file_copy_section(file, elf_file_section(file, ".debug_frame"));
    index_by_scanning(cfi);
}

void cfi_free(struct cfi *cfi)
{
    free(cfi->content.data);
    SKOPA_ARRAY_FREE(&cfi->index);
    *cfi = (struct cfi){0};
}

bool cfi_find(const struct cfi *cfi, uint64_t address, struct cfi_entry *entry, uint64_t *gap_start,
              uint64_t *gap_end)
{
    size_t below = COUNT_UP_TO(&cfi->index, address);
    if (below > 0 && read_entry(cfi, cfi->index.items[below - 1].offset, entry) &&
        entry->start <= address) {
        if (address < entry->end)
            return true;
        if (entry->end > *gap_start)
            *gap_start = entry->end;
    }
    if (below < cfi->index.count && cfi->index.items[below].start < *gap_end)
        *gap_end = cfi->index.items[below].start;
    return false;
}
