#include "fuzz.h"

#include <skopa/util/file.h>

void fuzz_abort(const char *file, int line, const char *promise, const char *detail)
{
    (void)fprintf(stderr, "%s:%d: broken promise: %s\n%s\n", file, line, promise, detail);
    abort();
}

void fuzz_expect_cause(const skopa_error *error)
{
    EXPECT_OK(error->code != SKOPA_OK && error->what[0] && !strpbrk(error->what, "\r\n"), error);
    EXPECT_OK(error->code != SKOPA_ERROR_LIMIT || !strstr(error->remedy, "ulimit -v"), error);
}

void fuzz_write_file(const char *path, const void *bytes, size_t size)
{
    skopa_error error;
    (void)unlink(path);
    int descriptor = skopa_file_create(path, &error);
    EXPECT_OK(descriptor >= 0 && skopa_file_write(descriptor, path, bytes, size, &error) &&
                  skopa_file_close(descriptor, path, &error),
              &error);
}

void *fuzz_copy(const void *bytes, size_t size)
{
    void *copy = malloc(size); /* NOLINT(clang-analyzer-optin.portability.UnixAPI): glibc's */
    EXPECT(copy);
    return size > 0 ? memcpy(copy, bytes, size) : copy;
}

char *fuzz_copy_text(const void *bytes, size_t size)
{
    char *text = strndup(bytes, size);
    EXPECT(text);
    return text;
}

size_t fuzz_take_piece(const uint8_t **bytes, size_t *size, const char *separator)
{
    const uint8_t *end = memmem(*bytes, *size, separator, strlen(separator));
    size_t length = end ? (size_t)(end - *bytes) : *size;
    size_t taken = end ? length + strlen(separator) : length;
    *bytes += taken;
    *size -= taken;
    return length;
}
