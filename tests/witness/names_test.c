/* <skopa/ext/names.h>, against c++filt. */
#include "recording.h"

#include <stdlib.h>
#include <string.h>

#define NAMES_SQL "select name from notes order by number"

TEST(kernel_symbols_read_as_cxxfilt_prints_them_however_long)
{
    if (!test_exists(test_stage("lib/skopa/support/demangler.so")))
        test_needs("libiberty-dev");
    const char *symbols = SUCCEED(RUN("nm", "-j", "--defined-only", WORKLOAD("templates"))).out;
    test_write_file("symbols", symbols);
    CHECK(strtol(SUCCEED(RUN("wc", "-L", "symbols")).out, NULL, 10) > 6000);
    SUCCEED(RUN(WITNESS_RUN(""), "sh", "-c", "exec \"$0\" $(cat symbols)", WORKLOAD("reciter")));
    const char *names = test_format("%s\n", query(NAMES_SQL));
    CHECK_TEXT(names, SUCCEED(RUN("sh", "-c", "c++filt --no-recurse-limit <symbols")).out);
    CHECK_CONTAINS(names, "void tensors::elementwise_kernel<4, tensors::AddFunctor<"
                          "float>, std::array<char*, 3ul> >(int, ");
    CHECK_CONTAINS(names, "TileOfTheBlockwiseMatrixProduct<499ul>");
}

TEST(what_is_not_mangled_or_nests_without_end_stays_as_it_is)
{
    static char pointers[60000];
    memset(pointers, 'P', sizeof pointers - 1);
    const char *endless = test_format("_Z1f%si", pointers);
    const char *tensile = "Cijk_Ailk_Bljk_SB_MT64x64x16_SN_ISA90a";
    SUCCEED(RUN(WITNESS_RUN(""), WORKLOAD("reciter"), tensile, "i", "_Znot_mangled", endless));
    CHECK_TEXT(query(NAMES_SQL), test_format("%s\ni\n_Znot_mangled\n%s", tensile, endless));
}
