/* An input is an ELF file, which a process has mapped whole. Its stacks, full of addresses in the
 * file's code, are unwound and named. Whatever the file holds, each gets a stack, and the recording
 * goes on. The file is also its own debug file, and a GPU's code object. */
#include "fuzz.h"
#include "naming/namer.h"
#include "pen.h"
#include "symbols.h"
#include "unwind/unwinder.h"

#include <skopa/plugin.h>

#define PATH "/library.so"
#define BASE UINT64_C(0x555500000000)
#define STACK_START UINT64_C(0x7ffd00000000)
#define STACK_WORDS 48
#define SNAPSHOTS 24

/* Of the file's code, as offsets. */
struct stretch {
    uint64_t start;
    uint64_t size;
    uint64_t address;
};

static struct stretch find_code(const struct elf_file *file)
{
    struct stretch code = {0, file->stamp.size, 0};
    for (size_t i = 0; i < file->segments.count; i++) {
        const Elf64_Phdr *segment = &file->segments.items[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && segment->p_filesz > 0)
            code = (struct stretch){segment->p_offset, segment->p_filesz, segment->p_vaddr};
    }
    return code;
}

static void map(struct unwinder *unwinder, const struct elf_file *file)
{
    struct map_request *request = calloc(1, sizeof *request + sizeof PATH);
    EXPECT(request);
    request->header = (struct request){REQUEST_MAP, PEN_FIRST_PID, 0};
    request->mapping = (skopa_mapping){.pid = PEN_FIRST_PID,
                                       .start = BASE,
                                       .length = UINT32_MAX,
                                       .build_id_size = file->build_id.size};
    memcpy(request->mapping.build_id, file->build_id.bytes, sizeof file->build_id.bytes);
    memcpy(request->path, PATH, sizeof PATH);
    skopa_buffer nothing = {0};
    unwinder_take(unwinder, &request->header, &nothing);
    EXPECT(!nothing.failed);
    free(request);
}

/* By turns it has all registers, is cut short, and lacks the frame pointer. */
static struct snapshot_request *take_snapshot(const struct architecture *architecture,
                                              struct stretch code, uint64_t number)
{
    uint64_t stack[STACK_WORDS];
    for (uint64_t i = 0; i < STACK_WORDS; i++) {
        uint64_t place = (number / 3 + i) * 37 % code.size;
        stack[i] = (i + number / 3) % 3 ? BASE + code.start + place : STACK_START + 8 * (i + 4);
    }
    struct snapshot_request *request = calloc(1, sizeof *request + sizeof stack);
    EXPECT(request);
    request->header = (struct request){REQUEST_SNAPSHOT, PEN_FIRST_PID, PEN_START_TIME};
    request->tid = PEN_FIRST_PID;
    request->flags = number % 3 == 1 ? SKOPA_SNAPSHOT_PARTIAL : 0;
    request->stack_size = sizeof stack;
    request->pc = BASE + code.start + (code.size / SNAPSHOTS * number & ~UINT64_C(3));
    request->known_registers = ~(number % 3 == 2 ? REGISTER_BIT(architecture->frame_pointer) : 0);
    for (uint64_t i = 0; i < SKOPA_REGISTER_COUNT; i++)
        request->registers[i] = STACK_START + 16;
    request->registers[architecture->return_register] = stack[1];
    request->registers[architecture->stack_pointer] = STACK_START;
    memcpy(request->stack, stack, sizeof stack);
    return request;
}

static void sample(const struct elf_file *file)
{
    const struct architecture *architecture =
        file->header.e_machine == EM_AARCH64 ? &architecture_aarch64 : &architecture_x86_64;
    struct modules modules;
    modules_init(&modules);
    struct unwinder *unwinder = unwinder_create(&modules, architecture);
    struct namer *namer = namer_create();
    struct encoder *encoder = encoder_create();
    EXPECT(unwinder && namer && encoder);
    map(unwinder, file);
    skopa_buffer output = {0};
    for (uint64_t number = 0; number < SNAPSHOTS; number++) {
        struct snapshot_request *request = take_snapshot(architecture, find_code(file), number);
        output.size = 0;
        unwinder_take(unwinder, &request->header, &output);
        free(request);
        const struct trace *trace = (const void *)output.data;
        EXPECT(!output.failed && trace->count >= 1 && trace->count <= TRACE_MAX_DEPTH);
        EXPECT(namer_name(namer, trace, encoder) != 0);
    }
    skopa_buffer_free(&output);
    encoder_destroy(encoder);
    namer_destroy(namer);
    unwinder_destroy(unwinder);
    modules_free(&modules);
}

static void check_frame(void *context, const skopa_frame_info *frame)
{
    ++*(size_t *)context;
    EXPECT((!frame->function || *frame->function) && (!frame->file || *frame->file));
}

static void read_lines(const uint8_t *bytes, size_t size, struct stretch code)
{
    skopa_error error = {0};
    skopa_line_table *table = symbols_lines_extension.open(fuzz_copy(bytes, size), size, &error);
    if (!table) {
        fuzz_expect_cause(&error);
        return;
    }
    size_t count = 0;
    symbols_lines_extension.locate(table, code.address + code.size / 2, check_frame, &count);
    EXPECT(count > 0);
    symbols_lines_extension.close(table);
}

bool fuzz_one(const uint8_t *bytes, size_t size)
{
    elf_file_initialize();
    fuzz_write_file("." PATH, bytes, size);
    struct elf_file file;
    int problem = elf_file_open(&file, PATH);
    EXPECT(problem == 0 || problem == ENOEXEC);
    if (problem)
        return true;
    sample(&file);
    read_lines(bytes, size, find_code(&file));
    elf_file_close(&file);
    return true;
}
