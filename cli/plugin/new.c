/* skopa plugin new: copies one of the example projects under another name. It writes only into a
 * folder that it has just made, and removes that folder if it cannot finish. */
#include "command_line.h"

#include "export/folder.h"
#include "loader/descriptor.h"
#include "loader/install.h"

#include <skopa/util/file.h>

#include <signal.h>
#include <sys/stat.h>

/* The collector's table is NAME_readings. */
#define MAX_NAME (SKOPA_MAX_NAME - (sizeof "_readings" - 1))
#define MAX_TEMPLATE_SIZE (1 << 20)

static const char *const files[] = {"CMakeLists.txt", "README.md", "plugin.c", "test.sh"};

/* A name as a plugin has it, and as a table does. */
struct name {
    char plugin[MAX_NAME + 1];
    char table[MAX_NAME + 1];
};

static struct name spell(const char *plugin)
{
    struct name name = {"", ""};
    for (size_t i = 0; i < MAX_NAME && plugin[i]; i++)
        name.plugin[i] = name.table[i] = plugin[i];
    for (char *dash = name.table; (dash = strchr(dash, '-'));)
        *dash = '_';
    return name;
}

/* The plugin's name is also that of its target, which is linked with libdl. */
static bool is_taken_by_cmake(const char *name)
{
    static const char *const taken[] = {
        "all",  "clean",   "default_target", "depend",         "dl",         "edit_cache",
        "help", "install", "package",        "package_source", "preinstall", "rebuild_cache",
        "test"};
    for (size_t i = 0; i < SKOPA_COUNT_OF(taken); i++) {
        if (strcmp(name, taken[i]) == 0)
            return true;
    }
    return false;
}

static bool is_installed(const char *name)
{
    char relative[sizeof INSTALL_PLUGINS "/.so" + MAX_NAME];
    (void)snprintf(relative, sizeof relative, INSTALL_PLUGINS "/%.*s.so", (int)MAX_NAME, name);
    skopa_error ignored;
    char *path = install_path(relative, &ignored);
    bool found = path && access(path, F_OK) == 0;
    free(path);
    return found;
}

static bool check_name(const char *name, skopa_error *error)
{
    if (strlen(name) > MAX_NAME) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "the name has %zu characters", strlen(name));
        return skopa_advise(error, "Choose one of at most %zu.", MAX_NAME);
    }
    if (!descriptor_is_name(name, "-_") || name[0] < 'a') {
        skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' cannot be a plugin's name", name);
        if (strchr(name, '/'))
            skopa_advise(error, "Give no path: the folder is made in the working directory.");
        return skopa_advise(
            error, "Use a lower-case letter, then those, digits, '-' and '_', as in acme-gpu.");
    }
    if (is_taken_by_cmake(name))
        skopa_fail(error, SKOPA_ERROR_INVALID, "CMake has a use of its own for the name '%s'",
                   name);
    else if (is_installed(name))
        skopa_fail(error, SKOPA_ERROR_INVALID, "skopa has a plugin named '%s' already", name);
    else
        return true;
    return skopa_advise(error, "Choose another, such as my-%s.", name);
}

static bool skip(const char **text, const char *word)
{
    bool found = strncmp(*text, word, strlen(word)) == 0;
    *text += found ? strlen(word) : 0;
    return found;
}

static void put_renamed(skopa_buffer *out, const char *text, const struct name *from,
                        const struct name *to)
{
    while (*text) {
        if (skip(&text, from->plugin))
            skopa_buffer_add_text(out, to->plugin);
        else if (skip(&text, from->table))
            skopa_buffer_add_text(out, to->table);
        else
            skopa_buffer_add_char(out, *text++);
    }
}

static bool copy_file(const char *prefix, const char *file, const struct name *from,
                      const struct name *to, skopa_error *error)
{
    char relative[sizeof INSTALL_TEMPLATES + MAX_NAME + NAME_MAX], source[PATH_MAX],
        target[PATH_MAX];
    (void)snprintf(relative, sizeof relative, INSTALL_TEMPLATES "/%s/%s", from->plugin, file);
    if (!folder_join(source, prefix, relative, error) ||
        !folder_join(target, to->plugin, file, error))
        return false;
    skopa_buffer original = {0}, renamed = {0};
    bool good = skopa_file_read(source, MAX_TEMPLATE_SIZE, &original, error);
    if (good) {
        put_renamed(&renamed, skopa_buffer_text(&original), from, to);
        good = skopa_file_save(target, &renamed, error);
    } else if (error->code == SKOPA_ERROR_NOT_FOUND) {
        skopa_advise(error, "This install is not whole. Install skopa again.");
    }
    skopa_buffer_free(&original);
    skopa_buffer_free(&renamed);
    return good;
}

static bool write_project(const char *prefix, const char *name, bool is_exporter,
                          skopa_error *error)
{
    if (mkdir(name, 0777) != 0) {
        if (errno != EEXIST)
            return skopa_fail_errno(error, errno, "cannot create the folder %s", name);
        skopa_fail(error, SKOPA_ERROR_INVALID, "%s exists already", name);
        return skopa_advise(error, "Choose another name, or work in another folder.");
    }
    struct name from = spell(is_exporter ? "record-counts" : "load-average"), to = spell(name);
    for (size_t i = 0; i < SKOPA_COUNT_OF(files); i++) {
        if (!copy_file(prefix, files[i], &from, &to, error)) {
            skopa_error ignored;
            (void)folder_remove_tree(name, &ignored);
            return false;
        }
    }
    return true;
}

/* Whether the word `skopa` starts this very program. */
static bool is_first_on_path(void)
{
    struct stat self, found;
    if (stat("/proc/self/exe", &self) != 0)
        return false;
    for (const char *at = getenv("PATH"); at && *at == '/'; at += *at == ':') {
        char path[PATH_MAX];
        size_t length = strcspn(at, ":");
        (void)snprintf(path, sizeof path, "%.*s/skopa", (int)length, at);
        if (access(path, X_OK) == 0 && stat(path, &found) == 0)
            return found.st_dev == self.st_dev && found.st_ino == self.st_ino;
        at += length;
    }
    return false;
}

static bool print_next_steps(const char *prefix, const char *name, bool is_exporter,
                             skopa_error *error)
{
    skopa_buffer word = {0};
    skopa_buffer_add_shell_word(&word, prefix);
    if (word.failed) {
        skopa_buffer_free(&word);
        return skopa_fail_memory(error);
    }
    const char *quoted = skopa_buffer_text(&word);
    printf("Wrote %s: %s/plugin.c. To build, test and try it:\n\n",
           is_exporter ? "an exporter" : "a collector", name);
    printf("  cd %s\n"
           "  cmake -B build -Dskopa_DIR=%slib/cmake/skopa\n"
           "  cmake --build build\n"
           "  cmake --build build --target test\n"
           "  export SKOPA_PLUGIN_PATH=\"$PWD/build/plugins\"\n",
           name, quoted);
    if (is_first_on_path())
        printf("  skopa run -o out ");
    else
        printf("  %sbin/skopa run -o out ", quoted);
    if (is_exporter)
        printf("-e %s -- sleep 1\n\nIts output is then out/%s.txt.\n", name, name);
    else
        printf("--set collectors.%s.interval=50ms -- sleep 1\n\n"
               "Its graph is then in out/trace.pftrace, for https://ui.perfetto.dev.\n",
               name);
    skopa_buffer_free(&word);
    return true;
}

static int run(int count, char **arguments)
{
    static const struct option options[] = {
        {"exporter", no_argument, NULL, 'e'}, {"help", no_argument, NULL, 'h'}, {0}};
    bool is_exporter = false;
    for (int option;
         (option = cli_next_option(&plugin_new_command, count, arguments, "", options)) != -1;) {
        if (option != 'e')
            return EXIT_USAGE;
        is_exporter = true;
    }
    if (optind != count - 1)
        return cli_usage_error(&plugin_new_command,
                               "give the plugin one name, as in: skopa plugin new acme-gpu");
    const char *name = arguments[optind];
    skopa_error error;
    if (!check_name(name, &error)) {
        cli_print_error(NULL, &error);
        return EXIT_USAGE;
    }
    /* So that `ulimit -f` is a failure like any other. */
    (void)signal(SIGXFSZ, SIG_IGN);
    char *prefix = install_path("", &error); /* it ends with a slash */
    bool good = prefix && write_project(prefix, name, is_exporter, &error) &&
                print_next_steps(prefix, name, is_exporter, &error);
    free(prefix);
    if (!good)
        cli_print_error(NULL, &error);
    return good ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command plugin_new_command = {
    "plugin new", "write a small project for a collector or an exporter",
    "usage: skopa plugin new NAME [--exporter]\n\n"
    "Makes the folder NAME, with a collector that works, its test and its CMake project, and "
    "prints\n"
    "how to build and run it. NAME is a lower-case letter, then those, digits, '-' and '_'.\n\n"
    "      --exporter    write an exporter instead\n\n"
    "Exit status: 0; 1 on failure; 2 for wrong usage, such as a name that will not do.\n",
    run};
