/* The main program of every suite: `SUITE NAME` runs one test, and `SUITE` lists them. */
#include "harness.h"

#include <skopa/util/file.h>

#include <CUnit/Basic.h>
#include <ftw.h>
#include <grp.h>
#include <limits.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#define NOBODY 65534
#define EXIT_SKIPPED 77

struct test {
    const char *name;
    void (*function)(void);
};

static SKOPA_ARRAY(struct test) tests;
static SKOPA_ARRAY(void *) kept;
static char stage[PATH_MAX];
static char scratch[] = "/tmp/skopa-test-XXXXXX";

void test_register(const char *name, void (*function)(void))
{
    struct test *test = SKOPA_ARRAY_PUSH(&tests);
    if (!test)
        abort();
    *test = (struct test){name, function};
}

bool test_check(bool passed, const char *file, unsigned line, const char *format, ...)
{
    if (!passed) {
        va_list arguments;
        va_start(arguments, format);
        fprintf(stderr, "%s:%u: failed: ", file, line);
        vfprintf(stderr, format, arguments);
        fputc('\n', stderr);
        va_end(arguments);
    }
    return CU_assertImplementation(passed, line, "see above", file, "", CU_FALSE);
}

bool test_check_equal(long long actual, long long expected, const char *source, const char *file,
                      unsigned line)
{
    return test_check(actual == expected, file, line, "%s is %lld, not %lld", source, actual,
                      expected);
}

bool test_check_between(double actual, double low, double high, const char *source,
                        const char *file, unsigned line)
{
    return test_check(actual >= low && actual <= high, file, line,
                      "%s is %.10g, not between %.10g and %.10g", source, actual, low, high);
}

bool test_check_text(const char *actual, const char *expected, const char *source, const char *file,
                     unsigned line)
{
    bool equal = actual && expected ? strcmp(actual, expected) == 0 : actual == expected;
    return test_check(equal, file, line, "%s is\n\"%s\", not\n\"%s\"", source,
                      actual ? actual : "(null)", expected ? expected : "(null)");
}

bool test_check_part(const char *text, const char *part, bool wanted, const char *source,
                     const char *file, unsigned line)
{
    return test_check(text && (strstr(text, part) != NULL) == wanted, file, line,
                      "%s %s \"%s\":\n%s", source, wanted ? "lacks" : "contains", part,
                      text ? text : "(null)");
}

void test_abort(const char *file, unsigned line, const char *source, const skopa_error *error)
{
    fprintf(stderr, "%s:%u: failed: %s\n", file, line, source);
    if (error)
        fprintf(stderr, "  %s\n  %s\n", error->what, error->remedy);
    fprintf(stderr, "The test's files are in %s\n", scratch);
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

static void remove_scratch(void)
{
    (void)nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void test_skip(const char *reason)
{
    REQUIRE(CU_get_number_of_failures() == 0);
    printf("skipped: %s\n", reason);
    remove_scratch();
    fflush(NULL);
    _exit(EXIT_SKIPPED);
}

void test_needs(const char *what)
{
    const char *reason = test_format("this test needs %s", what);
    const char *in_ci = getenv("CI");
    if (in_ci && *in_ci)
        test_abort(__FILE__, __LINE__, reason, NULL);
    test_skip(reason);
}

void *test_keep(void *memory)
{
    void **slot = SKOPA_ARRAY_PUSH(&kept);
    REQUIRE(memory && slot);
    return *slot = memory;
}

const char *test_format(const char *format, ...)
{
    skopa_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    skopa_buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return test_keep(skopa_buffer_take(&text));
}

const char *test_stage(const char *path)
{
    return test_format("%s/%s", stage, path);
}

const char *test_read_file(const char *path, size_t *size)
{
    skopa_buffer content = {0};
    skopa_error error;
    REQUIRE_OK(skopa_file_read(path, SIZE_MAX, &content, &error), &error);
    if (size)
        *size = content.size;
    return test_keep(skopa_buffer_take(&content));
}

void test_write_bytes(const char *path, const void *bytes, size_t size)
{
    skopa_error error;
    (void)unlink(path);
    int descriptor = skopa_file_create(path, &error);
    REQUIRE_OK(descriptor >= 0 && skopa_file_write(descriptor, path, bytes, size, &error) &&
                   skopa_file_close(descriptor, path, &error),
               &error);
}

void test_write_file(const char *path, const char *text)
{
    test_write_bytes(path, text, strlen(text));
}

bool test_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

/* SplitMix64. */
uint64_t test_random(uint64_t *state)
{
    uint64_t value = *state += UINT64_C(0x9e3779b97f4a7c15);
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

/* A suite lies at STAGE/tests/suites/NAME. */
static void find_stage(void)
{
    REQUIRE(realpath("/proc/self/exe", stage));
    for (int i = 0; i < 3; i++) {
        char *slash = strrchr(stage, '/');
        REQUIRE(slash);
        *slash = '\0';
    }
}

static void become_an_ordinary_user(void)
{
    if (geteuid() != 0)
        return;
    REQUIRE(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    /* Changing user hides /proc/self from the process itself, and bars perf events on its forks. */
    REQUIRE(prctl(PR_SET_DUMPABLE, 1) == 0);
    REQUIRE(setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 1) == 0);
    if (access(stage, R_OK | X_OK) != 0)
        test_abort(
            __FILE__, __LINE__,
            "the user nobody cannot reach the build folder; build in one that is open to all",
            NULL);
}

static int run(const struct test *test)
{
    find_stage();
    become_an_ordinary_user();
    REQUIRE(mkdtemp(scratch) && chdir(scratch) == 0 && setenv("HOME", scratch, 1) == 0 &&
            setenv("PWD", scratch, 1) == 0);
    REQUIRE(unsetenv("COLUMNS") == 0 && unsetenv("TERM") == 0 && unsetenv("NO_COLOR") == 0);
    REQUIRE(CU_initialize_registry() == CUE_SUCCESS);
    CU_pSuite suite = CU_add_suite(program_invocation_short_name, NULL, NULL);
    REQUIRE(suite && CU_add_test(suite, test->name, test->function));
    CU_basic_set_mode(CU_BRM_SILENT);
    REQUIRE(CU_basic_run_tests() == CUE_SUCCESS);
    REQUIRE(CU_get_number_of_asserts() > 0);
    REQUIRE(CU_get_number_of_failures() == 0);
    CU_cleanup_registry();
    remove_scratch();
    for (size_t i = 0; i < kept.count; i++)
        free(kept.items[i]);
    return EXIT_SUCCESS;
}

int main(int count, char **arguments)
{
    for (size_t i = 0; i < tests.count; i++) {
        if (count == 2 && strcmp(arguments[1], tests.items[i].name) == 0)
            return run(&tests.items[i]);
    }
    fprintf(stderr, "usage: %s TEST, one of:\n", arguments[0]);
    for (size_t i = 0; i < tests.count; i++)
        fprintf(stderr, "  %s\n", tests.items[i].name);
    return 2;
}
