/* The test harness, over CUnit.
 *
 * ctest runs each TEST in a process of its own, in an empty scratch folder that is its working
 * directory and its HOME. Started as root, the harness first becomes the user nobody: skopa is
 * tested as the people who use it run it. The folder is kept when the test fails. */
#ifndef HARNESS_H
#define HARNESS_H

#include <skopa/error.h>

#include <stddef.h>

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        test_register(#name, name);                                                                \
    }                                                                                              \
    static void name(void)

/* A failed CHECK lets the test go on; a failed REQUIRE ends it. */
#define CHECK(condition) test_check((condition), __FILE__, __LINE__, "%s", #condition)
#define CHECK_EQUAL(actual, expected)                                                              \
    test_check_equal((long long)(actual), (long long)(expected), #actual, __FILE__, __LINE__)
#define CHECK_BETWEEN(actual, low, high)                                                           \
    test_check_between((double)(actual), (double)(low), (double)(high), #actual, __FILE__, __LINE__)
#define CHECK_TEXT(actual, expected) test_check_text(actual, expected, #actual, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) test_check_part(text, part, true, #text, __FILE__, __LINE__)
#define CHECK_LACKS(text, part) test_check_part(text, part, false, #text, __FILE__, __LINE__)
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : test_abort(__FILE__, __LINE__, #condition, NULL))
/* For a call that fills the skopa_error at `error` when it fails. */
#define REQUIRE_OK(call, error) ((call) ? (void)0 : test_abort(__FILE__, __LINE__, #call, error))

/* Ends the test as skipped, for a reason that lies in the machine. */
_Noreturn void test_skip(const char *reason);

/* Ends the test for want of something that can be installed: skipped, but failed when CI is set. */
_Noreturn void test_needs(const char *what);

/* What the functions below return lives until the test ends. They end the test when they fail. */

SKOPA_PRINTF(1, 2)
const char *test_format(const char *format, ...);

/* The absolute path of something in the stage: "bin/skopa", "tests/workloads/spin". */
const char *test_stage(const char *path);

/* A file's content, with a terminator after it. `size` may be NULL. */
const char *test_read_file(const char *path, size_t *size);
void test_write_file(const char *path, const char *text);
void test_write_bytes(const char *path, const void *bytes, size_t size);
bool test_exists(const char *path);

/* Frees `memory`, which must not be NULL, when the test ends. Returns it. */
void *test_keep(void *memory);

/* The next of a repeatable series of random numbers, which `state` seeds. */
uint64_t test_random(uint64_t *state);

void test_register(const char *name, void (*function)(void));
SKOPA_PRINTF(4, 5)
bool test_check(bool passed, const char *file, unsigned line, const char *format, ...);
bool test_check_equal(long long actual, long long expected, const char *source, const char *file,
                      unsigned line);
bool test_check_between(double actual, double low, double high, const char *source,
                        const char *file, unsigned line);
bool test_check_text(const char *actual, const char *expected, const char *source, const char *file,
                     unsigned line);
bool test_check_part(const char *text, const char *part, bool wanted, const char *source,
                     const char *file, unsigned line);
_Noreturn void test_abort(const char *file, unsigned line, const char *source,
                          const skopa_error *error);

#endif
