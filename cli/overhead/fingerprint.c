/* What cannot be read adds nothing: the run itself will say whether that matters. */
#include "fingerprint.h"

#include "config/documents.h"
#include "loader/install.h"

#include <skopa/util/random.h>

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* A larger file is known by its size and time. */
#define LARGEST_READ (256 << 20)

static void add_number(uint64_t *hash, uint64_t number)
{
    *hash = skopa_random_at(*hash ^ number, 0);
}

static void add_bytes(uint64_t *hash, const char *bytes, size_t size)
{
    add_number(hash, size);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        add_number(hash, word);
    }
}

static void add_text(uint64_t *hash, const char *text)
{
    add_bytes(hash, text, text ? strlen(text) + 1 : 0);
}

static void add_stamp(uint64_t *hash, const struct stat *status)
{
    add_number(hash, (uint64_t)status->st_size);
    add_number(hash, (uint64_t)status->st_mtim.tv_sec);
    add_number(hash, (uint64_t)status->st_mtim.tv_nsec);
}

/* Opening anything but a plain file could block, or take a pipe's content from the program. */
static void add_file(uint64_t *hash, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return;
    FILE *file = status.st_size <= LARGEST_READ ? fopen(path, "rbe") : NULL;
    if (!file) {
        add_stamp(hash, &status);
        return;
    }
    char block[1 << 16];
    for (size_t size = sizeof block; size == sizeof block;) {
        size = fread(block, 1, sizeof block, file);
        add_bytes(hash, block, size);
    }
    (void)fclose(file);
}

static bool is_executable(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && access(path, X_OK) == 0;
}

/* The file that exec would take. */
static bool find_executable(const struct scope *scope, const word_list *words, char path[PATH_MAX],
                            struct stat *status)
{
    if (words->count == 0)
        return false;
    const char *name = words->items[0];
    const char *folders = strchr(name, '/') ? "" : scope_get(scope, "PATH");
    for (const char *folder = folders ? folders : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        (void)snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name);
        if (is_executable(path, status))
            return true;
        folder += length;
        if (!*folder)
            return false;
    }
}

/* A file may be a whole word, or follow its first '='. */
static void add_words(uint64_t *hash, const word_list *words, size_t first)
{
    add_number(hash, words->count - first);
    for (size_t i = first; i < words->count; i++) {
        const char *equals = strchr(words->items[i], '=');
        add_text(hash, words->items[i]);
        add_file(hash, words->items[i]);
        if (equals)
            add_file(hash, equals + 1);
    }
}

static void add_command(uint64_t *hash, const struct scope *scope, const word_list *words)
{
    add_words(hash, words, 0);
    char path[PATH_MAX];
    struct stat status;
    if (find_executable(scope, words, path, &status) && !strchr(words->items[0], '/'))
        add_file(hash, path);
}

static void add_tree(uint64_t *hash, const struct node *node)
{
    add_text(hash, node ? node->key : NULL);
    if (!node)
        return;
    add_text(hash, node->text);
    add_number(hash, node->count);
    for (const struct node *each = node->first; each; each = each->next)
        add_tree(hash, each);
}

static bool add_config(uint64_t *hash, struct scope *scope, const char *config)
{
    struct documents documents = {0};
    bool good = documents_read(&documents, &(struct config_request){.source = config}, &scope->pool,
                               scope->error);
    for (size_t i = 0; i < documents.count; i++)
        add_tree(hash, documents.items[i].root);
    SKOPA_ARRAY_FREE(&documents);
    return good;
}

/* Two builds of skopa may have one version. */
static bool add_plugins(uint64_t *hash, struct scope *scope)
{
    char *folder = install_path(INSTALL_PLUGINS, scope->error);
    if (!folder)
        return false;
    skopa_buffer pattern = {0};
    for (const char *each = folder; *each; each++)
        skopa_buffer_printf(&pattern, "%s%c", strchr("\\*?[]{}", *each) ? "\\" : "", *each);
    free(folder);
    skopa_buffer_add_text(&pattern, "/{.,agents,support}/*.so");
    glob_t found = {0};
    bool good = !pattern.failed &&
                glob(skopa_buffer_text(&pattern), GLOB_BRACE, NULL, &found) != GLOB_NOSPACE;
    for (size_t i = 0; good && i < found.gl_pathc; i++)
        add_file(hash, found.gl_pathv[i]);
    globfree(&found);
    skopa_buffer_free(&pattern);
    return good || skopa_fail_memory(scope->error);
}

static struct fingerprint spell(uint64_t hash)
{
    struct fingerprint fingerprint;
    (void)snprintf(fingerprint.digits, sizeof fingerprint.digits, "%016" PRIx64, hash);
    return fingerprint;
}

struct fingerprint fingerprint_program(const struct plan *plan)
{
    uint64_t hash = 0;
    add_command(&hash, &plan->outer, &plan->launcher);
    add_command(&hash, &plan->outer, &plan->program);
    add_words(&hash, &plan->outer.changes, 0);
    if (plan->input)
        add_file(&hash, plan->input);
    return spell(hash);
}

bool fingerprint_mode(struct plan *plan, struct fingerprint *fingerprint)
{
    const struct entry *mode = plan->mode_entry;
    uint64_t hash = 0;
    add_command(&hash, &plan->inner, &plan->tool);
    add_words(&hash, &plan->inner.changes, plan->mode_changes);
    add_number(&hash, plan_has_inner_meter(plan));
    add_tree(&hash, mode->after);
    add_tree(&hash, mode->samples);
    add_tree(&hash, mode->lost);
    bool good = !plan->config ||
                (add_config(&hash, &plan->inner, plan->config) && add_plugins(&hash, &plan->inner));
    *fingerprint = spell(hash);
    return good;
}

uint64_t fingerprint_glance(const struct plan *plan)
{
    const word_list *const commands[] = {&plan->program, &plan->tool};
    uint64_t hash = 0;
    for (size_t i = 0; i < SKOPA_COUNT_OF(commands); i++) {
        char path[PATH_MAX];
        struct stat status;
        if (find_executable(&plan->inner, commands[i], path, &status))
            add_stamp(&hash, &status);
    }
    return hash;
}
