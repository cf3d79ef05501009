/* A model has a few hundred definitions and is asked a few hundred times, so it is searched. */
#include "common/metrics/model.h"

#include <skopa/util/buffer.h>
#include <skopa/util/suggest.h>

#include <dlfcn.h>
#include <math.h>
#include <strings.h>

#define MAX_DEFINITIONS 4096

void model_free(struct model *model)
{
    for (size_t i = 0; i < model->paths.count; i++)
        free(model->paths.items[i]);
    for (size_t i = 0; i < model->texts.count; i++)
        free(model->texts.items[i]);
    SKOPA_ARRAY_FREE(&model->paths);
    SKOPA_ARRAY_FREE(&model->texts);
    SKOPA_ARRAY_FREE(&model->memberships);
    SKOPA_ARRAY_FREE(&model->definitions);
}

char *model_find_folder(skopa_error *error)
{
    static const char in_this_plugin = 0;
    Dl_info plugin;
    char *path = dladdr(&in_this_plugin, &plugin) ? realpath(plugin.dli_fname, NULL) : NULL;
    if (!path) {
        skopa_fail(error, SKOPA_ERROR_NOT_FOUND, "cannot find the plugin's own file");
        return NULL;
    }
    /* From PREFIX/lib/skopa/NAME.so. */
    for (int level = 0; level < 3 && strrchr(path, '/'); level++)
        *strrchr(path, '/') = '\0';
    skopa_buffer text = {0};
    skopa_buffer_printf(&text, "%s/share/skopa/metrics", path);
    free(path);
    char *folder = skopa_buffer_take(&text);
    if (!folder)
        skopa_fail_memory(error);
    return folder;
}

struct definition *model_find(const struct model *model, const char *name)
{
    for (size_t i = 0; i < model->definitions.count; i++) {
        if (strcasecmp(model->definitions.items[i].name, name) == 0)
            return &model->definitions.items[i];
    }
    return NULL;
}

struct definition *model_define(struct model *model, enum definition_kind kind, const char *name,
                                skopa_error *error)
{
    static const char *const kinds[] = {"an event", "a metric", "a constant", "a set"};
    struct definition *definition = model_find(model, name);
    if (definition && definition->kind != kind) {
        skopa_fail(error, SKOPA_ERROR_INVALID, "'%s' is already the name of %s", name,
                   kinds[definition->kind]);
        skopa_advise(error, "Choose another name.");
        return NULL;
    }
    if (!definition && model->definitions.count == MAX_DEFINITIONS) {
        skopa_fail(error, SKOPA_ERROR_LIMIT, "a core may have at most %d names", MAX_DEFINITIONS);
        return NULL;
    }
    if (!definition)
        definition = SKOPA_ARRAY_PUSH(&model->definitions);
    if (definition)
        *definition =
            (struct definition){.kind = kind, .name = name, .minimum = NAN, .maximum = NAN};
    else
        skopa_fail_memory(error);
    return definition;
}

bool model_set_has(const struct model *model, const struct definition *set,
                   const struct definition *metric)
{
    for (size_t i = 0; i < model->memberships.count; i++) {
        const struct membership *each = &model->memberships.items[i];
        if (&model->definitions.items[each->set] == set &&
            &model->definitions.items[each->metric] == metric)
            return true;
    }
    return false;
}

void nearest_consider(void *nearest, const char *known)
{
    struct nearest *so_far = nearest;
    size_t distance = skopa_suggest_distance(so_far->typed, known);
    if (distance < (so_far->name[0] ? so_far->distance : SKOPA_SUGGEST_FAR)) {
        so_far->distance = distance;
        (void)snprintf(so_far->name, sizeof so_far->name, "%s", known);
    }
}

void nearest_consider_model(struct nearest *nearest, const struct model *model, unsigned kinds)
{
    for (size_t i = 0; i < model->definitions.count; i++) {
        if (kinds >> model->definitions.items[i].kind & 1)
            nearest_consider(nearest, model->definitions.items[i].name);
    }
}

bool nearest_advise(const struct nearest *nearest, skopa_error *error)
{
    return nearest->name[0] && skopa_advise(error, "Did you mean '%s'?", nearest->name);
}

bool fail_at(skopa_error *error, const char *format, ...)
{
    char place[400];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    skopa_error cause = *error;
    (void)snprintf(error->what, sizeof error->what, "%s: %.600s", place, cause.what);
    /* The cause may quote a formula of several lines. */
    for (char *end = error->what; (end = strpbrk(end, "\r\n"));)
        *end = ' ';
    return false;
}
