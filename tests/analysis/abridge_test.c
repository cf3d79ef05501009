/* Shortening C++ names. */
#include "abridge.h"
#include "harness.h"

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
    CHECK_TEXT(abridged("(anonymous namespace)::fill(int)", 5), "(anonymous namespace)::fill");
    CHECK_TEXT(abridged("(all of it)", 5), "(all of it)");
    CHECK_TEXT(abridged("smile :))", 5), "smile :))");
    CHECK_TEXT(abridged("", 0), "");
}
