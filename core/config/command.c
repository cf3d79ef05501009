/* Splitting follows POSIX's rules for quotes and backslashes. */
#include "config/command.h"

#include "config/path.h"

#include <ctype.h>

const char *command_word(struct pool *pool, const struct node *node, skopa_error *error)
{
    return node->quoted ? node->text : path_expand_home(pool, node->text, error);
}

static bool refuse(const struct node *command, char character, skopa_error *error)
{
    if (character == '\n')
        place_fail(&command->place, error, "the command has several lines, which needs a shell");
    else
        place_fail(&command->place, error, "the '%c' in the command needs a shell", character);
    return skopa_advise(error, "Ask for one: command: [sh, -c, 'YOUR COMMAND']\n"
                               "If it is part of an argument, put that in single quotes.");
}

static void add_literal(skopa_buffer *word, char character, bool has_variables)
{
    if (has_variables && character == '$')
        skopa_buffer_add_char(word, '$');
    skopa_buffer_add_char(word, character);
}

/* The length of "$$", of "${...}", or of the "$" before a name; else 0. */
static size_t reference_length(const char *at)
{
    if (at[0] != '$')
        return 0;
    if (at[1] == '{')
        return strchr(at, '}') ? strcspn(at, "}") + 1 : 0;
    return at[1] == '$' ? 2 : at[1] == '_' || isalpha((unsigned char)at[1]);
}

/* Reads the word at `*cursor`, and moves past it. */
static bool read_word(const struct node *command, const char **cursor, skopa_buffer *word,
                      bool has_variables, skopa_error *error)
{
    const char *at = *cursor;
    char quote = '\0';
    for (; *at && (quote || !strchr(" \t\n", *at)); at++) {
        size_t reference = has_variables && quote != '\'' ? reference_length(at) : 0;
        if (reference)
            skopa_buffer_append(word, at, reference), at += reference - 1;
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? '\0' : *at);
        else if (quote != '\'' && *at == '\\' && at[1] && (!quote || strchr("$`\"\\\n", at[1])))
            *++at == '\n' ? (void)0 : add_literal(word, *at, has_variables);
        else if (quote != '\'' && strchr(quote           ? "$`"
                                         : at == *cursor ? "$`|&;<>()*?#"
                                                         : "$`|&;<>()*?",
                                         *at))
            return refuse(command, *at, error);
        else
            add_literal(word, *at, has_variables);
    }
    *cursor = at;
    return !quote || place_fail(&command->place, error, "the command lacks a closing %c", quote);
}

static bool check_program(const struct node *command, const char *program, skopa_error *error)
{
    size_t length = strlen(program);
    if (program[strcspn(program, "/=")] == '=') {
        place_fail(&command->place, error, "the command starts by setting a variable");
        return skopa_advise(error, "Put it under the key env: env: {NAME: VALUE}");
    }
    if (length > 0 && program[length - 1] == ',') {
        place_fail(&command->place, error, "the command has a comma after its program");
        return skopa_advise(error, "Put a list in brackets: command: [PROGRAM, ARGUMENT]");
    }
    return true;
}

static struct node *split(struct pool *pool, const struct node *command, bool has_variables,
                          skopa_error *error)
{
    struct node *list = node_create(pool, NODE_LIST, NULL, &command->place, error);
    for (const char *at = command->text; list && at[strspn(at, " \t\n")];) {
        if (*at == '\n' && list->count > 0) {
            refuse(command, *at, error);
            return NULL;
        }
        if (strchr(" \t\n", *at) || (at[0] == '\\' && at[1] == '\n')) {
            at += *at == '\\' ? 2 : 1;
            continue;
        }
        bool quoted = *at != '~';
        skopa_buffer buffer = {0};
        bool good = read_word(command, &at, &buffer, has_variables, error);
        const char *text = good ? pool_keep(pool, skopa_buffer_take(&buffer), error) : NULL;
        skopa_buffer_free(&buffer);
        struct node *word = text ? node_add_part(pool, list, text, error) : NULL;
        if (!word || (list->count == 1 && !check_program(command, text, error)))
            return NULL;
        word->quoted = quoted;
    }
    return list;
}

static const char **read_words(struct pool *pool, const struct node *node, bool has_variables,
                               skopa_error *error)
{
    const struct node *list =
        node->kind == NODE_TEXT ? split(pool, node, has_variables, error) : node;
    if (!list || !node_expect(list, NODE_LIST, "command", error))
        return NULL;
    const char **words = node_to_texts(pool, list, "an argument", error);
    size_t count = 0;
    for (const struct node *item = list->first; words && item; item = item->next) {
        words[count] = command_word(pool, item, error);
        if (!words[count++])
            return NULL;
    }
    return words;
}

const char **command_read(struct pool *pool, const struct node *node, skopa_error *error)
{
    return read_words(pool, node, false, error);
}

const char **command_read_with_variables(struct pool *pool, const struct node *node,
                                         skopa_error *error)
{
    return read_words(pool, node, true, error);
}
