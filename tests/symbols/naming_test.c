/* Names, lines and inlined frames, against binutils and against what the sources say. */
#include "base/clock.h"
#include "bench.h"
#include "naming/spelling.h"

#include <inttypes.h>

/* What addr2line says of each address, spelt as bench_describe does. */
static const char *next_answer(const char **text)
{
    const char *answer = "";
    *text = strchr(*text, '\n') + 1; /* past the address */
    while (**text && strncmp(*text, "0x", 2) != 0) {
        const char *function = *text;
        const char *path = strchr(function, '\n') + 1;
        const char *place = test_format("%.*s", (int)strcspn(path, " \n"), path);
        REQUIRE(strrchr(place, '/'));
        answer = test_format("%s%s%.*s %s", answer, *answer ? " < " : "",
                             (int)(path - function - 1), function, strrchr(place, '/') + 1);
        *text = strchr(path, '\n') + 1;
    }
    return answer;
}

/* Compares every address of two functions in the mapped file with addr2line's view of `original`.
 */
static void check_against_addr2line(const char *original)
{
    int deepest = 0;
    const char *functions[] = {"hidden", "after_hidden"};
    for (size_t i = 0; i < 2; i++) {
        uint64_t size;
        uint64_t start = symbol_address(original, functions[i], &size);
        const char *command = test_format("addr2line -afi -e %s", original);
        for (uint64_t address = start; address < start + size; address++)
            command = test_format("%s %" PRIx64, command, address);
        const char *text = SHELL(command).out;
        for (uint64_t address = start; address < start + size; address++) {
            const char *answer = next_answer(&text);
            deepest += strstr(answer, "inner specimen.c:") && strstr(answer, "< middle ");
            CHECK_TEXT(bench_look_up(address, true), answer);
        }
    }
    CHECK(deepest > 0);
    CHECK_TEXT(bench_notices(), "");
}

/* `recipe` makes "lib.so" out of "full.so". */
static void check_variant(const char *workload, const char *recipe)
{
    copy_workload(workload, "full.so");
    SHELL(recipe);
    bench_open();
    bench_map("lib.so");
    check_against_addr2line("full.so");
    bench_close();
}

#define SPLIT "objcopy --only-keep-debug full.so lib.debug; strip -o lib.so full.so; "
#define LINK "objcopy --add-gnu-debuglink=lib.debug lib.so; "

TEST(lines_and_inlined_frames_agree_with_addr2line)
{
    check_variant("specimen.so", "cp full.so lib.so");
}

TEST(dwarf_4_is_read)
{
    check_variant("specimen-other.so", "cp full.so lib.so");
}

TEST(units_are_found_without_debug_aranges)
{
    check_variant("specimen.so", "objcopy -R .debug_aranges full.so lib.so");
}

TEST(compressed_debug_sections_are_read)
{
    check_variant("specimen.so", "objcopy --compress-debug-sections=zlib full.so lib.so");
    check_variant("specimen.so", "objcopy --compress-debug-sections=zlib-gnu full.so lib.so");
    if (RUN("objcopy", "--compress-debug-sections=zstd", "full.so", "lib.so").status != 0)
        test_needs("binutils 2.40 or later");
    check_variant("specimen.so", "true");
}

TEST(a_debug_link_is_followed_beside_the_file_and_under_it)
{
    check_variant("specimen.so", SPLIT LINK);
    check_variant("specimen.so", SPLIT LINK "mkdir .debug; mv lib.debug .debug");
}

TEST(a_debug_link_is_checked_by_checksum_when_there_is_no_build_id)
{
    check_variant("specimen-other.so", SPLIT LINK);
    SHELL("echo >> lib.debug");
    bench_open();
    bench_map("lib.so");
    CHECK_CONTAINS(bench_look_up(symbol_address("full.so", "hidden", NULL), true), "lib.so+0x");
    CHECK_CONTAINS(bench_notices(), "/lib.debug is for another build of ");
    bench_close();
}

TEST(a_debug_file_is_found_by_build_id_in_the_debug_path)
{
    const char *id = build_id_text(test_stage("tests/workloads/specimen.so"));
    REQUIRE(setenv("SKOPA_DEBUG_PATH", test_format("/none::%s/my debug", getenv("PWD")), 1) == 0);
    check_variant("specimen.so",
                  test_format(SPLIT "mkdir -p 'my debug/.build-id/%.2s'; "
                                    "mv lib.debug 'my debug/.build-id/%.2s/%s.debug'",
                              id, id, id + 2));
}

TEST(what_dwz_moved_to_a_shared_file_is_read_from_there)
{
    process_needs("dwz");
    check_variant("specimen.so", "cp full.so lib.so; cp full.so twin.so; mkdir dwz; "
                                 "dwz -m dwz/shared -M dwz/shared lib.so twin.so");
    SHELL("rm dwz/shared");
    bench_open();
    bench_map("lib.so");
    CHECK_CONTAINS(bench_look_up(symbol_address("full.so", "hidden", NULL), true),
                   "hidden specimen.c:");
    CHECK_CONTAINS(bench_notices(), "readelf -p .gnu_debugaltlink");
    bench_close();
}

TEST(the_c_librarys_debug_package_names_its_private_functions)
{
    const char *libc = c_library_path();
    const char *id = build_id_text(libc);
    const char *debug = test_format("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
    if (!test_exists(debug))
        test_needs("libc6-dbg");
    bench_open();
    bench_map(libc);
    CHECK_CONTAINS(bench_look_up(symbol_address(debug, "_int_malloc", NULL), true),
                   "_int_malloc malloc.c:");
    CHECK_TEXT(bench_look_up(symbol_address(debug, "__libc_malloc", NULL), false), "malloc");
    CHECK_TEXT(bench_look_up(symbol_address(debug, "__libc_free", NULL), false), "free");
    bench_close();
}

TEST(minidebuginfo_names_private_functions)
{
    process_needs("xz");
    copy_workload("specimen.so", "full.so");
    SHELL(SPLIT "objcopy -S --keep-symbol=hidden lib.debug mini; xz mini; "
                "objcopy --add-section .gnu_debugdata=mini.xz lib.so");
    bench_open();
    bench_map("lib.so");
    CHECK_TEXT(bench_look_up(symbol_address("full.so", "hidden", NULL) + 4, true), "hidden");
    CHECK_TEXT(bench_look_up(symbol_address("full.so", "after_hidden", NULL), true),
               "after_hidden");
    bench_close();
}

static void check_stripped(void)
{
    uint64_t size;
    uint64_t start = symbol_address("full.so", "hidden", &size);
    bench_open();
    bench_map("lib.so");
    for (uint64_t address = start; address < start + size; address++)
        CHECK_TEXT(bench_look_up(address, true), test_format("lib.so+0x%" PRIx64, start));
    CHECK_TEXT(bench_look_up(symbol_address("full.so", "after_hidden", NULL), true),
               "after_hidden");
    bench_close();
}

TEST(a_stripped_function_is_named_by_its_start_and_not_after_a_neighbour)
{
    copy_workload("specimen.so", "full.so");
    SHELL("strip -o lib.so full.so");
    check_stripped();
    /* Nor after a symbol that has no size, or one of data. */
    uint64_t before = symbol_address("full.so", "hidden", NULL) - 4;
    SHELL(test_format("objcopy --add-symbol label=%" PRIu64 ",local,function "
                      "--add-symbol table=%" PRIu64 ",global,object lib.so",
                      before, before + 4));
    check_stripped();
}

TEST(a_stripped_function_with_no_unwind_entry_has_few_names_and_all_its_own)
{
    copy_workload("acrobat", "full");
    SHELL("strip -o program full");
    uint64_t start = symbol_address("full", "handwritten", NULL);
    uint64_t end = symbol_address("full", "handwritten_end", NULL);
    bench_open();
    bench_map("program");
    CHECK_TEXT(bench_look_up(start + 12, false), test_format("program+0x%" PRIx64, start));
    int changes = 0;
    for (uint64_t address = start, last = start; address < end; address++) {
        uint64_t label = strtoull(bench_look_up(address, false) + strlen("program+"), NULL, 16);
        CHECK_BETWEEN(label, start, address);
        changes += label != last;
        last = label;
    }
    CHECK_EQUAL(changes, 1); /* it has one jump */
    bench_close();
}

TEST(a_frame_has_its_module_its_build_id_and_the_best_alias)
{
    copy_workload("specimen.so", "lib.so");
    bench_open();
    bench_map("lib.so");
    uint64_t start = symbol_address("lib.so", "__specimen_alias", NULL);
    skopa_stack_id stack = bench_name(bench_unwind_pc(BENCH_BASE + start + 1, clock_now()));
    const skopa_catalog *catalog = bench_catalog();
    while (catalog->stack(catalog, stack)->caller) {
        CHECK_EQUAL(bench_leaf(stack)->flags, SKOPA_FRAME_INLINED);
        stack = catalog->stack(catalog, stack)->caller;
    }
    const skopa_frame *frame = bench_leaf(stack);
    CHECK_TEXT(bench_string(frame->function), "first_work");
    CHECK_TEXT(bench_string(frame->module), "lib.so");
    CHECK_TEXT(bench_string(frame->module_path), test_format("%s/lib.so", getenv("PWD")));
    CHECK_TEXT(bench_string(frame->build_id), build_id_text("lib.so"));
    CHECK_CONTAINS(bench_string(frame->file), "/specimen.c");
    CHECK_EQUAL(frame->address, start);
    CHECK_EQUAL(frame->symbol, 0);
    CHECK_EQUAL(frame->flags, 0);
    bench_close();
}

TEST(plt_stubs_have_the_names_that_objdump_gives_them)
{
    copy_workload("acrobat", "program");
    bench_open();
    bench_map("program");
    const char *text = SHELL("objdump -d program | grep '^0.* <[a-z_]*@plt>:'").out;
    int count = 0;
    for (char *end; *text; text = strchr(text, '\n') + 1, count++) {
        uint64_t address = strtoull(text, &end, 16);
        const char *name = test_format("%.*s", (int)strcspn(end + 2, ">"), end + 2);
        CHECK_TEXT(bench_look_up(address, true), name);
        CHECK_TEXT(bench_look_up(address + 7, true), name);
    }
    CHECK(count >= 5);
    bench_close();
}

static void check_cpp_names(const char *workload)
{
    const char *method = "_ZN8geometry4PairIicE7measureEPKc";
    const char *readable = "geometry::Pair<int, char>::measure(char const*)";
    copy_workload(workload, "lib.so");
    bench_open();
    bench_map("lib.so");
    uint64_t address = BENCH_BASE + symbol_address("lib.so", method, NULL);
    const skopa_frame *frame = bench_leaf(bench_name(bench_unwind_pc(address, clock_now())));
    CHECK_TEXT(bench_string(frame->function), readable);
    CHECK_TEXT(bench_string(frame->symbol), method);

    uint64_t size;
    uint64_t start = symbol_address("lib.so", "_ZN8geometry6surveyEPKc", &size);
    const char *all = "";
    for (address = start; address < start + size; address++)
        all = test_format("%s\n%s", all, bench_look_up(address, false));
    CHECK_CONTAINS(all, test_format("\n%s < geometry::survey(char const*)", readable));
    CHECK_CONTAINS(all, "\ngeometry::(anonymous namespace)::local");
    CHECK_CONTAINS(all, "::operator()");
    CHECK_LACKS(all, "\noperator()");
    bench_close();
}

TEST(an_inlined_cpp_function_has_the_name_of_its_ordinary_copy)
{
    check_cpp_names("shapes.so");
    check_cpp_names("shapes-lto.so");
}

static const char *spelt(const char *symbol)
{
    struct spelling spelling = {0};
    skopa_buffer name = {0};
    skopa_error error;
    if (!test_exists(test_stage("lib/skopa/support/demangler.so")))
        test_needs("libiberty-dev");
    REQUIRE_OK(spelling_add(&spelling, symbol, &name, &error), &error);
    spelling_free(&spelling);
    return test_keep(skopa_buffer_take(&name));
}

TEST(cpp_and_rust_symbols_are_demangled)
{
    CHECK_TEXT(spelt("_ZN3FooI1A1BE1fEPKc"), "Foo<A, B>::f(char const*)");
    CHECK_TEXT(spelt("_Z3maxIiET_S0_S0_"), "max<int>(int, int)");
    CHECK_TEXT(spelt("_ZN4core3fmt5write17h0123456789abcdefE"), "core::fmt::write");
    CHECK_TEXT(spelt("_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE.llvm.42"),
               "app::main::{{closure}}");
    CHECK_TEXT(spelt("_RNvNtCs1234_7mycrate3foo3bar"), "mycrate::foo::bar");
    CHECK_TEXT(spelt("_Znot_mangled"), "_Znot_mangled");
    CHECK_TEXT(spelt("i"), "i");
}

TEST(an_optimisers_copies_of_a_function_are_that_function)
{
    CHECK_TEXT(spelt("solve.constprop.0.isra.0.cold"), "solve");
    CHECK_TEXT(spelt("_Z5solvei.part.0"), "solve(int)");
    CHECK_TEXT(spelt("memcpy@@GLIBC_2.14"), "memcpy");
    CHECK_TEXT(spelt("solve._omp_fn.2"), "solve._omp_fn.2");
    CHECK_TEXT(spelt("main.partition"), "main.partition");
}

TEST(a_long_symbol_is_demangled_and_one_that_explodes_is_left_alone)
{
    char letters[4001] = {0};
    memset(letters, 'P', sizeof letters - 1);
    CHECK_TEXT(spelt(test_format("_Z4000%si", letters)), test_format("%s(int)", letters));
    const char *symbol = test_format("_Z1f%si", letters); /* a pointer to a pointer to ... */
    CHECK_TEXT(spelt(symbol), symbol);

    /* Each parameter is a template of two of the one before. */
    symbol = "_Z1f1AIiE";
    for (int i = 0; i < 35; i++) {
        char before = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
        symbol = test_format("%sS_IS%c_S%c_E", symbol, before, before);
        if (i == 0)
            CHECK_TEXT(spelt(symbol), "f(A<int>, A<A<int>, A<int> >)");
    }
    CHECK_TEXT(spelt(symbol), symbol);
}
