/* Most of libFuzzer's own mutations move the rest of an ELF file, and so spoil all its offsets.
 * These change one word of a header, or the content of one section. */
#include <skopa/plugin.h>
#include <skopa/util/random.h>

#include <elf.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
SKOPA_EXPORT size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most,
                                            unsigned seed);

struct mutation {
    uint8_t *bytes;
    size_t size;
    Elf64_Ehdr header;
    uint64_t seed;
    uint64_t draws;
};

static uint64_t below(struct mutation *mutation, uint64_t limit)
{
    return limit ? skopa_random_at(mutation->seed, mutation->draws++) % limit : 0;
}

static bool holds(const struct mutation *mutation, uint64_t offset, uint64_t size)
{
    return size > 0 && offset <= mutation->size && size <= mutation->size - offset;
}

static bool change_word(struct mutation *mutation, uint64_t offset, uint64_t size)
{
    uint32_t word;
    offset += sizeof word * below(mutation, size / sizeof word);
    if (!holds(mutation, offset, sizeof word))
        return false;
    memcpy(&word, mutation->bytes + offset, sizeof word);
    const uint32_t edges[] = {0,
                              UINT32_MAX,
                              word - 1,
                              word + 1,
                              word ^ 1U << below(mutation, 32),
                              mutation->header.e_shnum,
                              (uint32_t)below(mutation, mutation->header.e_shnum),
                              (uint32_t)mutation->size};
    memcpy(mutation->bytes + offset, &edges[below(mutation, SKOPA_COUNT_OF(edges))], sizeof word);
    return true;
}

static bool mutate(struct mutation *mutation)
{
    const Elf64_Ehdr *header = &mutation->header;
    Elf64_Shdr section;
    uint64_t offset = header->e_shoff + sizeof section * below(mutation, header->e_shnum);
    uint64_t choice = below(mutation, 10);
    if (choice == 0 || !holds(mutation, offset, sizeof section))
        return false;
    if (choice == 1)
        return change_word(mutation, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr));
    if (choice < 5)
        return change_word(mutation, offset, sizeof section);
    memcpy(&section, mutation->bytes + offset, sizeof section);
    if (!holds(mutation, section.sh_offset, section.sh_size))
        return false;
    (void)LLVMFuzzerMutate(mutation->bytes + section.sh_offset, section.sh_size, section.sh_size);
    return true;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    struct mutation mutation = {.bytes = bytes, .size = size, .seed = seed};
    if (size >= sizeof mutation.header)
        memcpy(&mutation.header, bytes, sizeof mutation.header);
    return size <= most && mutate(&mutation) ? size : LLVMFuzzerMutate(bytes, size, most);
}
