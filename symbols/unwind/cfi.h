/* Call frame information: a module's .eh_frame or .debug_frame, searched by address.
 *
 * libdw can read these too, but does not give an entry's bounds, which name stripped functions, nor
 * tell a return address that is undefined from one that is unmentioned. Nothing here trusts the
 * table: a damaged entry is one that is not there. */
#ifndef UNWIND_CFI_H
#define UNWIND_CFI_H

#include "files/bytes.h"
#include "files/elf_file.h"
#include "unwind/rule.h"

struct cfi_index_entry {
    uint64_t start;
    uint64_t offset;
};

/* All zero is an empty table. */
struct cfi {
    struct blob content;
    uint64_t address; /* of the content, once loaded */
    bool is_debug_frame;
    unsigned address_size;
    SKOPA_ARRAY(struct cfi_index_entry) index; /* by start */
};

/* One function's entry (an FDE), with what it shares with others (its CIE). */
struct cfi_entry {
    uint64_t start;
    uint64_t end;
    uint64_t code_factor;
    uint64_t data_factor;
    uint64_t return_register;
    uint8_t pointer_encoding;
    bool has_augmentation_data;
    bool is_signal_frame;
    struct bytes common_program;
    struct bytes program;
};

/* These leave the table empty if the file has none that can be read. */
void cfi_load_eh_frame(struct cfi *cfi, const struct elf_file *file);
void cfi_load_debug_frame(struct cfi *cfi, const struct elf_file *file);
void cfi_free(struct cfi *cfi);

/* Finds the entry that covers `address`. If there is none, narrows the gap to exclude all entries.
 */
bool cfi_find(const struct cfi *cfi, uint64_t address, struct cfi_entry *entry, uint64_t *gap_start,
              uint64_t *gap_end);

/* Runs an entry's program up to `address`, and fills an empty rule as a root or a general one. */
bool cfi_find_rule(const struct cfi *cfi, const struct cfi_entry *entry, uint64_t address,
                   struct rule *rule);

/* Reads an address in one of the DW_EH_PE encodings, from bytes that begin with the table's. */
uint64_t cfi_read_pointer(const struct cfi *cfi, struct bytes *bytes, uint8_t encoding);

#endif
