/* Register counts on the architectures that the stand-in does not have. */
#include "agent/registers.h"
#include "process.h"

/* Assembles a kernel that is declared to use so many registers, and returns its descriptor. */
static struct kernel_descriptor assemble(const char *architecture, const char *directives)
{
    process_needs("clang-15");
    test_write_file("kernel.s", test_format(".text\n.p2align 8\nk: s_endpgm\n"
                                            ".rodata\n.p2align 6\n.amdhsa_kernel k\n"
                                            "%s.end_amdhsa_kernel\n",
                                            directives));
    SUCCEED(RUN("clang-15", "-target", "amdgcn-amd-amdhsa", test_format("-mcpu=%s", architecture),
                "-c", "kernel.s"));
    SUCCEED(RUN("objcopy", "-I", "elf64-little", "-O", "binary", "-j", ".rodata", "kernel.o",
                "descriptor"));
    size_t size;
    const char *bytes = test_read_file("descriptor", &size);
    struct kernel_descriptor descriptor;
    REQUIRE(size == sizeof descriptor);
    memcpy(&descriptor, bytes, size);
    return descriptor;
}

static const char *count(const char *architecture, const char *directives)
{
    struct kernel_descriptor descriptor = assemble(architecture, directives);
    struct kernel_description kernel;
    registers_count(&descriptor, architecture, &kernel);
    return test_format("%u %u %u", kernel.vgprs, kernel.accum_vgprs, kernel.sgprs);
}

#define USES(vgprs, sgprs) ".amdhsa_next_free_vgpr " #vgprs "\n.amdhsa_next_free_sgpr " #sgprs "\n"

/* The assembler adds up to 6 scalar registers of its own before gfx10. */
TEST(counts_are_the_assemblers_rounded_up_to_the_hardwares_blocks)
{
    CHECK_TEXT(count("gfx803", USES(41, 33)), "44 0 40");
    CHECK_TEXT(count("gfx906", USES(41, 33)), "44 0 48");
    CHECK_TEXT(count("gfx908", USES(64, 20)), "64 64 32");
    CHECK_TEXT(count("gfx90a", USES(100, 90) ".amdhsa_accum_offset 60\n"), "60 44 96");
    CHECK_TEXT(count("gfx940", USES(512, 4) ".amdhsa_accum_offset 256\n"), "256 256 16");
    CHECK_TEXT(count("gfx1030", USES(41, 33) ".amdhsa_wavefront_size32 1\n"), "48 0 128");
    CHECK_TEXT(count("gfx1100", USES(256, 33) ".amdhsa_wavefront_size32 1\n"), "256 0 128");
}
