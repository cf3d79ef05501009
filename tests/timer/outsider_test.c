/* Processes that the agent cannot enter are named, each with its own cause. */
#include "locked.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#define TIMER "pcsample: {method: timer}"

static const char *summary_of(const char *script)
{
    configure(TIMER);
    return RUN(SKOPA_RUN, "sh", "-c", script).err;
}

static void check_one_outsider(const char *summary, const char *name, const char *cause)
{
    const char *notice = strstr(summary, "could not enter");
    CHECK_CONTAINS(summary, test_format("the agent could not enter %s (pid ", name));
    CHECK_CONTAINS(summary, cause);
    CHECK(!notice || !strstr(notice + 1, "could not enter"));
}

TEST(a_static_program_is_named_even_after_an_exec_from_one_that_was_entered)
{
    const char *summary =
        summary_of(test_format("sleep 0.2; exec %s 0.5", WORKLOAD("static_burner")));
    check_one_outsider(summary, "static_burner", "statically linked");
    CHECK_CONTAINS(summary, "Link it dynamically");
    CHECK_LACKS(summary, "went unsampled");
    check_sampled("[unsampled]", 0.5);
}

TEST(a_cleared_environment_is_named)
{
    check_one_outsider(summary_of("env -i sleep 0.5"), "sleep", "the environment was cleared");
}

TEST(a_setuid_program_is_named)
{
    struct stat file;
    struct statvfs system;
    if (stat("/usr/bin/mount", &file) != 0 || !(file.st_mode & S_ISUID) ||
        statvfs("/usr/bin/mount", &system) != 0 || (system.f_flag & ST_NOSUID) ||
        strstr(test_read_file("/proc/self/status", NULL), "NoNewPrivs:\t1"))
        test_skip("mount is not setuid here");
    /* It prints its version, into a pipe that is full for a while. */
    const char *script = "{ head -c 65536 /dev/zero; /usr/bin/mount --version; } | sleep 1";
    check_one_outsider(summary_of(script), "mount", "setuid");
}

TEST(a_program_of_another_architecture_is_named)
{
#ifdef __x86_64__
    /* A 32-bit program: alarm(1), pause(). */
    const uint32_t base = 0x8048000;
    struct {
        Elf32_Ehdr header;
        Elf32_Phdr segment;
        unsigned char code[20];
    } file = {
        .header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_EXEC,
                   .e_machine = EM_386,
                   .e_entry = base + sizeof file.header + sizeof file.segment,
                   .e_phoff = sizeof file.header,
                   .e_phentsize = sizeof file.segment,
                   .e_phnum = 1},
        .segment = {PT_LOAD, 0, base, base, sizeof file, sizeof file, PF_R | PF_X, 4096},
        .code = {0xb8, 27, 0, 0, 0, 0xbb, 1, 0, 0, 0, 0xcd, 0x80, 0xb8, 29, 0, 0, 0, 0xcd, 0x80}};
    test_write_bytes("narrow", &file, sizeof file);
    REQUIRE(chmod("narrow", 0755) == 0);
    if (RUN("sh", "-c", "./narrow").status == 128 + 14) {
        check_one_outsider(summary_of("./narrow"), "narrow", "another architecture");
        return;
    }
#endif
    test_skip("this machine runs no 32-bit x86 programs");
}

TEST(a_program_of_another_libc_is_unharmed_and_named)
{
    process_needs("musl-gcc");
    test_write_file("musl.c", "#include <stdio.h>\n#include <unistd.h>\n"
                              "int main(void) { usleep(500000); return puts(\"done\") < 0; }\n");
    SUCCEED(RUN("musl-gcc", "-o", "musl", "musl.c"));
    configure(TIMER);
    struct outcome outcome = SUCCEED(RUN(SKOPA_RUN, "./musl"));
    CHECK_TEXT(outcome.out, "done\n");
    check_one_outsider(outcome.err, "musl", "a C library other than glibc");
}

TEST(processes_that_come_and_go_are_not_taken_for_outsiders)
{
    CHECK_LACKS(summary_of("for i in $(seq 500); do env true; done; sleep 0.2"), "could not enter");
    CHECK_EQUAL(NUMBER("SELECT count(*) FROM processes WHERE name = 'true'"), 500);
}
