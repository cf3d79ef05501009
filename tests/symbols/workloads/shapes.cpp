// A library whose functions are inlined in all the ways that C++ has.
#define EXPORT __attribute__((visibility("default")))
#define INLINE inline __attribute__((always_inline))

static volatile long sink;

namespace geometry
{
template <typename A, typename B> struct Pair {
    INLINE long measure(const char *text)
    {
        sink = static_cast<unsigned char>(*text);
        return sink;
    }
};

namespace
{
INLINE long local(long value)
{
    sink = value;
    return sink * 5;
}
} // namespace

EXPORT long survey(const char *text);

long survey(const char *text)
{
    auto twice = [](long value) __attribute__((always_inline))
    {
        sink = value * 2;
        return sink;
    };
    return twice(local(Pair<int, char>().measure(text)));
}
} // namespace geometry

// Makes an ordinary copy too.
EXPORT extern long (geometry::Pair<int, char>::*const measure)(const char *);
long (geometry::Pair<int, char>::*const measure)(const char *) =
    &geometry::Pair<int, char>::measure;
