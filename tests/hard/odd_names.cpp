// Spends 0.1 s of CPU time in each of three functions whose names are hard to quote.
#include "../workloads/burn.h"

struct A {
};
struct B {
};

template <typename First, typename Second> struct Foo {
    DISTINCT static void f(const char *text)
    {
        BURN(*text ? 0.1 : 0);
    }
};

// The compiler cannot spell these in a symbol, so the test renames them.
extern "C" DISTINCT void with_quotes()
{
    BURN(0.1);
}

extern "C" DISTINCT void with_bytes()
{
    BURN(0.1);
}

int main(int, char **arguments)
{
    Foo<A, B>::f(arguments[0]);
    with_quotes();
    with_bytes();
    return 0;
}
