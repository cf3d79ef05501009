/* Reading mappings from /proc. */
#include "harness.h"

#include "common/procfs.h"

TEST(only_executable_mappings_are_read_with_their_whole_path)
{
    const char *text = "400000-401000 r--p 00000000 fe:01 77     /bin/a\n"
                       "401000-403000 r-xp 00001000 fe:01 77     /my files/a (deleted)\n"
                       "7f00000000-7f00001000 rwxp 00000000 00:00 0 \n"
                       "garbage\n"
                       "\n"
                       "7fff0000-7fff2000 r-xp 00000000 00:00 0          [vdso]";
    struct mapping_record record;
    const skopa_mapping *mapping = &record.mapping;
    REQUIRE(procfs_next_mapping(&text, &record));
    CHECK(mapping->start == 0x401000 && mapping->length == 0x2000);
    CHECK(mapping->file_offset == 0x1000 && mapping->inode == 77);
    CHECK_TEXT(mapping->path, "/my files/a (deleted)");
    REQUIRE(procfs_next_mapping(&text, &record));
    CHECK_TEXT(mapping->path, "//anon");
    REQUIRE(procfs_next_mapping(&text, &record));
    CHECK_TEXT(mapping->path, "[vdso]");
    CHECK(!procfs_next_mapping(&text, &record));
}

TEST(memory_that_the_program_has_named_is_still_anonymous)
{
    const char *text = "7f00000000-7f00001000 rwxp 00000000 00:00 0    [anon:jit code]\n"
                       "7f00001000-7f00002000 r-xs 00000000 00:01 9    [anon_shmem:jit]\n";
    struct mapping_record record;
    for (int i = 0; i < 2; i++) {
        REQUIRE(procfs_next_mapping(&text, &record));
        CHECK_TEXT(record.mapping.path, "//anon");
    }
}

TEST(a_newline_in_a_path_is_read_back_from_its_escape)
{
    const char *text = "401000-403000 r-xp 00001000 fe:01 77     /a\\012b/c\\d\\012\n";
    struct mapping_record record;
    REQUIRE(procfs_next_mapping(&text, &record));
    CHECK_TEXT(record.mapping.path, "/a\nb/c\\d\n");
}
