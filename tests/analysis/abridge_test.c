/* Shortening C++ names. */
#include "harness.h"
#include "table/abridge.h"
#include "table/namesakes.h"

static const char *abridged(const char *name, size_t width)
{
    skopa_buffer out = {0};
    abridge_name(&out, name, width);
    return test_keep(skopa_buffer_take(&out));
}

TEST(a_name_loses_no_more_than_it_must)
{
    const char *name = "void at::apply<4, Add<float, Pack<char, 2> > >(int, void (*)(int))";
    CHECK_TEXT(abridged(name, 66), name);
    CHECK_TEXT(abridged(name, 65), "at::apply<4, Add<float, Pack<char, 2> > >(int, void (*)(int))");
    CHECK_TEXT(abridged(name, 60), "at::apply<4, Add<float, Pack<char, 2> > >");
    CHECK_TEXT(abridged(name, 40), "at::apply<4, Add<float, Pack<...> > >");
    CHECK_TEXT(abridged(name, 30), "at::apply<4, Add<...> >");
    CHECK_TEXT(abridged(name, 0), "at::apply<...>");
}

TEST(a_name_whose_brackets_do_not_pair_keeps_them)
{
    CHECK_TEXT(abridged("Key::operator<(Key const&)", 5), "Key::operator<");
    CHECK_TEXT(abridged("a->b<c>", 1), "a->b<c>");
    CHECK_TEXT(abridged("(anonymous namespace)::fill(int)", 30), "(anonymous namespace)::fill");
    CHECK_TEXT(abridged("a::(anonymous namespace)::fill(int)", 5), "a::fill");
    CHECK_TEXT(abridged("(all of it)", 5), "(all of it)");
    CHECK_TEXT(abridged("smile :))", 5), "smile :))");
    CHECK_TEXT(abridged("", 0), "");
}

/* A line for each. */
static const char *listed(const char *const *names, size_t count, size_t width)
{
    skopa_buffer out = {0};
    namesakes_add_fitted(&out, names, count, width);
    for (size_t i = 0; i < out.size; i++) {
        if (!out.data[i])
            out.data[i] = '\n';
    }
    return test_keep(skopa_buffer_take(&out));
}

TEST(names_that_would_read_alike_keep_the_words_that_the_others_lack)
{
    const char *const names[] = {
        "void at::native::apply<at::native::Metadata<1>, at::Scalar<float>, std::plus<float> >()",
        "void at::native::apply<at::native::Metadata<1>, at::Scalar<float>, std::minus<float> >()",
        "void at::native::apply<at::native::Metadata<1>, at::List<float>, std::plus<float> >()",
        "gemm_f32f32_f32f32_f32_aligned_tn_tile128_stage3_execute_kernel_cublas",
        "gemm_f32f32_f32f32_f32_aligned_nn_tile128_stage3_execute_kernel_cublas",
        "void alone<at::native::Metadata<1>, at::native::Scalar<float>, std::plus<float> >()",
        "main"};
    CHECK_TEXT(listed(names, 7, 36), "at::native::apply<...> [Scalar plus]\n"
                                     "at::native::apply<...> [minus]\n"
                                     "at::native::apply<...> [List]\n"
                                     "gemm_f32f32_f3..._kernel_cublas [tn]\n"
                                     "gemm_f32f32_f3..._kernel_cublas [nn]\n"
                                     "alone<...>(...)\nmain\n");
    CHECK_TEXT(listed(names + 1, 2, 18), "apply<...> [minus]\napply<...> [List]\n");
    const char *const twice[] = {names[0], names[0]};
    CHECK_TEXT(listed(twice, 2, 22), "at::native::apply<...>\nat::native::apply<...>\n");
}
