/* A variable that is not set is an error, since an empty word would measure something else. */
#include "scope.h"

#include "config/command.h"
#include "config/path.h"

#include <ctype.h>

bool scope_init(struct scope *scope, const struct suite *suite, skopa_error *error)
{
    *scope = (struct scope){.error = error};
    return environment_init(&scope->environment, &(struct config){0}, error) &&
           scope_set(scope, "SKOPA_HERE", suite->folder);
}

void scope_free(struct scope *scope)
{
    environment_free(&scope->environment);
    SKOPA_ARRAY_FREE(&scope->changes);
    pool_free(&scope->pool);
}

const char *scope_get(const struct scope *scope, const char *name)
{
    return scope->environment.api.get_variable(&scope->environment.api, name);
}

bool scope_set(struct scope *scope, const char *name, const char *value)
{
    return scope->environment.api.set_variable(&scope->environment.api, name, value, scope->error);
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (text[length] == '_' || (length ? isalnum : isalpha)((unsigned char)text[length]))
        length++;
    return length;
}

/* `at` follows a $. Returns where the reference ends. */
static const char *add_reference(struct scope *scope, const struct place *place, const char *at,
                                 skopa_buffer *out)
{
    bool is_braced = *at == '{';
    size_t length = name_length(at + is_braced);
    if (length == 0 && !is_braced) {
        skopa_buffer_add_char(out, '$');
        return at + (*at == '$');
    }
    const char *rest = at + is_braced + length;
    const char *end = is_braced ? strchr(rest, '}') : rest;
    bool has_default = is_braced && strncmp(rest, ":-", 2) == 0;
    if (length == 0 || !end || (end != rest && !has_default) ||
        memchr(rest, '$', (size_t)(end - rest))) {
        place_fail(place, scope->error, "'$%.40s' is neither ${NAME} nor ${NAME:-TEXT}", at);
        skopa_advise(scope->error, "For a $ that the command should get, write $$.");
        return NULL;
    }
    const char *name = pool_keep(&scope->pool, strndup(at + is_braced, length), scope->error);
    if (!name)
        return NULL;
    const char *value = scope_get(scope, name);
    if (!value && !has_default) {
        place_fail(place, scope->error, "the variable %.80s is not set", name);
        skopa_advise(scope->error,
                     "Set it, or give a default: ${%.80s:-TEXT}\n"
                     "For a $ that the command should get, write $$.",
                     name);
        return NULL;
    }
    if (has_default && (!value || !*value))
        skopa_buffer_append(out, rest + 2, (size_t)(end - rest - 2));
    else
        skopa_buffer_add_text(out, value);
    return end + is_braced;
}

static const char *substitute(struct scope *scope, const struct place *place, const char *text)
{
    /* No argument or variable may be longer: MAX_ARG_STRLEN. */
    const size_t longest = 128 << 10;
    skopa_buffer out = {0};
    while (text && *text && out.size < longest) {
        if (*text++ == '$')
            text = add_reference(scope, place, text, &out);
        else
            skopa_buffer_add_char(&out, text[-1]);
    }
    bool good = text && (out.size < longest ||
                         place_fail(place, scope->error, "this comes to 128 KiB or more"));
    const char *result =
        good ? pool_keep(&scope->pool, skopa_buffer_take(&out), scope->error) : NULL;
    skopa_buffer_free(&out);
    return result;
}

const char *scope_text(struct scope *scope, const struct node *node)
{
    return substitute(scope, &node->place, command_word(&scope->pool, node, scope->error));
}

const char *scope_path(struct scope *scope, const struct node *node)
{
    const char *path = scope_text(scope, node);
    return path ? path_resolve(&scope->pool, node->place.folder, path, scope->error) : NULL;
}

bool scope_add_word(struct scope *scope, word_list *words, const char *word)
{
    /* A NULL always follows the last. */
    if (word && !SKOPA_ARRAY_RESIZE(words, words->count + 2))
        return skopa_fail_memory(scope->error);
    if (word)
        words->items[--words->count - 1] = word;
    return word != NULL;
}

bool scope_add_command(struct scope *scope, word_list *words, const struct node *command)
{
    if (!command)
        return true;
    const char **templates = command_read_with_variables(&scope->pool, command, scope->error);
    for (const char **each = templates; each && *each; each++) {
        if (!scope_add_word(scope, words, substitute(scope, &command->place, *each)))
            return false;
    }
    return templates != NULL;
}

/* A NULL value removes it. */
static bool change(struct scope *scope, const struct place *place, const char *name,
                   const char *value)
{
    if (!*name || *name == '-' || strpbrk(name, "=$ ")) {
        place_fail(place, scope->error, "'%.80s' cannot be the name of a variable", name);
        return skopa_advise(scope->error, "Write env: {NAME: VALUE}, or unset: [NAME, NAME].");
    }
    return scope_set(scope, name, value) &&
           scope_add_word(scope, &scope->changes,
                          value ? pool_printf(&scope->pool, scope->error, "%s=%s", name, value)
                                : name);
}

static bool apply_variable(struct scope *scope, const struct node *node, bool in_map)
{
    if (!node_expect(node, NODE_TEXT, in_map ? node->key : "a variable", scope->error))
        return false;
    if (in_map && node->kind == NODE_NULL)
        return change(scope, &node->key_place, node->key, NULL);
    const char *text = scope_text(scope, node);
    if (!text || in_map)
        return text && change(scope, &node->key_place, node->key, text);
    size_t length = strcspn(text, "=");
    if (!text[length])
        return place_fail(&node->place, scope->error, "a variable in a list must be NAME=VALUE");
    const char *name = pool_keep(&scope->pool, strndup(text, length), scope->error);
    return name && change(scope, &node->place, name, text + length + 1);
}

bool scope_apply(struct scope *scope, const struct entry *entry)
{
    for (const struct node *each = entry->env ? entry->env->first : NULL; each; each = each->next) {
        if (!apply_variable(scope, each, entry->env->kind == NODE_MAP))
            return false;
    }
    const struct node *each = entry->unset ? entry->unset->first : NULL;
    for (; each; each = each->next) {
        if (!node_expect(each, NODE_TEXT, "a variable's name", scope->error) ||
            !change(scope, &each->place, each->text, NULL))
            return false;
    }
    return true;
}
