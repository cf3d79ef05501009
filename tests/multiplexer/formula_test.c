/* Formulas, as people type them. */
#include "harness.h"

#include <skopa/util/buffer.h>
#include <skopa/util/formula.h>

#include <math.h>

/* Its names have the values 2, 3, 5 and 0, in the order of first use. */
static double value_of(const char *text)
{
    static const double values[SKOPA_FORMULA_MAX_NAMES] = {2, 3, 5, 0};
    skopa_formula formula;
    skopa_error error;
    REQUIRE_OK(skopa_formula_parse(text, &formula, &error), &error);
    return skopa_formula_evaluate(&formula, values);
}

static const char *fault_of(const char *text)
{
    skopa_formula formula;
    skopa_error error;
    return skopa_formula_parse(text, &formula, &error) ? "none" : test_format("%s", error.what);
}

static const char *names_of(const char *text)
{
    skopa_formula formula;
    skopa_error error;
    REQUIRE_OK(skopa_formula_parse(text, &formula, &error), &error);
    const char *names = "";
    for (size_t i = 0; i < formula.name_count; i++)
        names = test_format("%s[%.*s]", names, (int)formula.names[i].length, formula.names[i].text);
    return names;
}

TEST(arithmetic_binds_as_in_c)
{
    CHECK(value_of("a + b * c") == 17);
    CHECK(value_of("(a + b) * c") == 25);
    CHECK(value_of("a - b - c") == -6);
    CHECK(value_of("60 / a / b") == 10);
    CHECK(value_of("-a * -b - -c") == 11);
    CHECK(value_of("MAX(a, b) * 10 + min (a, c)") == 32);
    CHECK(value_of("\t1e3 + 2.5E-1 + .5 + 4.\r\n") == 1004.75);
}

TEST(a_division_by_zero_has_no_value_even_inside_min_or_max)
{
    CHECK(isnan(value_of("(a + b + c) / d")));
    CHECK(isnan(value_of("max((a + b + c) / d, 1)")));
    CHECK(isnan(value_of("min(1, (a + b + c) / d)")));
}

TEST(names_are_those_of_perf_and_libpfm_in_any_case)
{
    CHECK_TEXT(names_of("L1-dcache-load-misses/Cycles - cycles-1"),
               "[L1-dcache-load-misses][Cycles]");
    CHECK_TEXT(names_of("arm_v1::INST_RETIRED + UOPS.ANY:u"), "[arm_v1::INST_RETIRED][UOPS.ANY:u]");
    CHECK_TEXT(names_of("\"UOPS_ISSUED:ANY:c=2\" / max"), "[UOPS_ISSUED:ANY:c=2][max]");
}

TEST(a_fault_is_named_with_its_place)
{
    CHECK_TEXT(fault_of(""), "a number, a name or '(' is missing, at the end");
    CHECK_TEXT(fault_of("a / (b + c"), "')' is missing, at the end");
    CHECK_TEXT(fault_of("a / b) + c"), "'(' is missing, at ') + c'");
    CHECK_TEXT(fault_of("100 a"), "one of + - * / is missing, at 'a'");
    CHECK_TEXT(fault_of("a ** 2"), "a number, a name or '(' is missing, at '* 2'");
    CHECK_TEXT(fault_of("1 + sqrt(a)"), "the only functions are min and max, at 'sqrt(a)'");
    CHECK_TEXT(fault_of("min(a)"), "',' is missing, at ')'");
    CHECK_TEXT(fault_of("\"a + b"), "a quoted name is empty or not closed, at '\"a + b'");
    CHECK_TEXT(fault_of("1e999"), "a number is too large, at '1e999'");
}

static const char *repeat(const char *format, int count)
{
    skopa_buffer text = {0};
    for (int i = 0; i < count; i++) {
        skopa_buffer_add_text(&text, format);
        if (*format == 'e')
            skopa_buffer_printf(&text, "%d+", i);
    }
    skopa_buffer_add_text(&text, "1");
    return test_keep(skopa_buffer_take(&text));
}

TEST(a_formula_past_a_limit_is_refused)
{
    CHECK_TEXT(fault_of(repeat("e", 32)), "none");
    CHECK_CONTAINS(fault_of(repeat("e", 33)), "more than 32 names");
    CHECK(value_of(repeat("1+", 127)) == 128);
    CHECK_CONTAINS(fault_of(repeat("1+", 128)), "more than 256");
    CHECK_CONTAINS(fault_of(repeat("(", 1000000)), "more than 32 deep");
    CHECK_CONTAINS(fault_of(repeat("-", 1000000)), "more than 32 deep");
}
