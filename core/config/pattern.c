/* The value of a field stays within one part of the path, whatever it holds. */
#include "config/pattern.h"

#include "config/launcher.h"
#include "config/path.h"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define MAX_VALUE_LENGTH 128

/* The length of the field at a '%', or 0 if it is none. */
static size_t field_length(const char *field)
{
    if (strncmp(field, "%q{", 3) != 0)
        return field[1] && strchr("nthprj%", field[1]) ? 2 : 0;
    size_t length = 3 + strcspn(field + 3, "}\r\n");
    return length > 3 && field[length] == '}' ? length + 1 : 0;
}

bool pattern_check(const char *pattern, skopa_error *error)
{
    if (!*pattern)
        return skopa_fail(error, SKOPA_ERROR_INVALID, "the output folder's name is empty");
    for (const char *at = pattern; (at = strchr(at, '%')); at += field_length(at)) {
        if (field_length(at) == 0) {
            skopa_fail(error, SKOPA_ERROR_INVALID, "'%.40s' does not start with a field", at);
            return skopa_advise(error, "The fields are %%n name, %%t time, %%h host, %%p pid, "
                                       "%%r rank, %%j job and %%q{VARIABLE}.\n"
                                       "For a percent sign write %%%%.");
        }
    }
    return true;
}

bool pattern_uses(const char *pattern, char letter)
{
    const char *at = strchr(pattern, '%');
    while (at && at[1] != letter)
        at = strchr(at + field_length(at), '%');
    return at != NULL;
}

/* As the program will see it. */
static const char *find_variable(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->env.count; i++) {
        if (strcmp(config->env.items[i].name, name) == 0)
            return config->env.items[i].value;
    }
    return getenv(name);
}

static const char *variable_value(const struct config *config, const char *field, struct pool *pool,
                                  skopa_error *error)
{
    const char *name = pool_keep(pool, strndup(field + 3, field_length(field) - 4), error);
    const char *value = name ? find_variable(config, name) : NULL;
    if (name && !value) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "the output folder needs %s, which is not set",
                   name);
        skopa_advise(error, "Set that variable, or name another folder with -o.");
    }
    return value;
}

static const char *field_value(const struct config *config, const char *field, struct pool *pool,
                               skopa_error *error)
{
    struct utsname system = {0};
    time_t now = time(NULL);
    struct tm local = {0};
    char stamp[32] = "";
    struct launch launch = launcher_ask();
    switch (field[1]) {
    case 'n':
        return config->attached_pid ? config->attached_name : basename(config->command[0]);
    case 't':
        /* Ranks start at different times, and must still agree. */
        if (launch.has_peers)
            return pool_printf(pool, error, "%s", *launch.job ? launch.job : "job");
        (void)strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
        return pool_printf(pool, error, "%s", stamp);
    case 'h':
        (void)uname(&system);
        return pool_printf(pool, error, "%s", system.nodename);
    case 'p':
        return pool_printf(pool, error, "%d", (int)getpid());
    case 'r':
        return pool_printf(pool, error, "%u", launch.rank);
    case 'j':
        return pool_printf(pool, error, "%s", *launch.job ? launch.job : "0");
    case 'q':
        return variable_value(config, field, pool, error);
    default:
        return "%";
    }
}

/* An empty value could make the path absolute, and one of dots could, with its neighbours, go up.
 */
static void add_value(skopa_buffer *path, const char *value)
{
    size_t length = strnlen(value, MAX_VALUE_LENGTH);
    while (length > 0 && (value[length] & 0xc0) == 0x80)
        length--;
    bool only_dots = strspn(value, ".") >= length;
    for (size_t i = 0; i < length; i++) {
        bool unsafe = only_dots || value[i] == '/' || (unsigned char)value[i] < ' ';
        skopa_buffer_append(path, unsafe ? "_" : &value[i], 1);
    }
    if (length == 0)
        skopa_buffer_add_char(path, '_');
}

static bool expand(const struct config *config, const char *pattern, struct pool *pool,
                   skopa_buffer *path, skopa_error *error)
{
    for (const char *at = pattern; *at;) {
        bool is_field = *at == '%';
        size_t length = is_field ? field_length(at) : strcspn(at, "%");
        const char *text = is_field ? field_value(config, at, pool, error)
                                    : pool_keep(pool, strndup(at, length), error);
        if (text && !is_field && at == pattern)
            text = path_expand_home(pool, text, error);
        if (!text)
            return false;
        (is_field ? add_value : skopa_buffer_add_text)(path, text);
        at += length;
    }
    while (path->size > 1 && path->data[path->size - 1] == '/')
        path->size--;
    return true;
}

/* Runs that start within one second get "-2", "-3" and so on. */
static void make_fresh(skopa_buffer *path)
{
    size_t size = path->size;
    struct stat status;
    for (unsigned n = 2; !path->failed && lstat(skopa_buffer_text(path), &status) == 0; n++) {
        path->size = size;
        skopa_buffer_printf(path, "-%u", n);
    }
}

char *pattern_output_folder(const struct config *config, skopa_error *error)
{
    const char *pattern = config->output;
    struct pool pool = {0};
    skopa_buffer path = {0};
    bool good = pattern_check(pattern, error) && expand(config, pattern, &pool, &path, error);
    pool_free(&pool);
    if (good && pattern_uses(pattern, 't') && !launcher_ask().has_peers)
        make_fresh(&path);
    char *folder = good ? skopa_buffer_take(&path) : NULL;
    if (good && !folder)
        skopa_fail_memory(error);
    skopa_buffer_free(&path);
    return folder;
}
