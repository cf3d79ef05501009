/* Scopes that an exception leaves, and a region that a shared library begins. */
extern "C" {
#include "marked.h"
}

#include <skopa/mark.h>

#include <stdexcept>

template <int depth> static void descend()
{
    SKOPA_SCOPE("template");
    descend<depth - 1>();
}

template <> void descend<0>()
{
    [] {
        SKOPA_SCOPE("lambda");
        throw std::runtime_error("out");
    }();
}

int main()
{
    try {
        descend<2>();
    } catch (const std::exception &error) {
        SKOPA_SCOPE_NAMED(error.what());
        marked_begin_elsewhere();
        SKOPA_END();
    }
}
