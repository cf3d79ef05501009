/* Splitting follows POSIX's rules for quotes and backslashes. */
#include "config/command.h"

#include "config/path.h"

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

/* Reads the word at `*cursor`, and moves past it. */
static bool read_word(const struct node *command, const char **cursor, skopa_buffer *word,
                      skopa_error *error)
{
    const char *at = *cursor;
    char quote = '\0';
    for (; *at && (quote || !strchr(" \t\n", *at)); at++) {
        if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = (char)(quote ? '\0' : *at);
        else if (quote != '\'' && *at == '\\' && at[1] && (!quote || strchr("$`\"\\\n", at[1])))
            at++, skopa_buffer_append(word, at, *at != '\n');
        else if (quote != '\'' && strchr(quote           ? "$`"
                                         : at == *cursor ? "$`|&;<>()*?#"
                                                         : "$`|&;<>()*?",
                                         *at))
            return refuse(command, *at, error);
        else
            skopa_buffer_add_char(word, *at);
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

static struct node *split(struct pool *pool, const struct node *command, skopa_error *error)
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
        bool good = read_word(command, &at, &buffer, error);
        const char *text = good ? pool_keep(pool, skopa_buffer_take(&buffer), error) : NULL;
        skopa_buffer_free(&buffer);
        struct node *word =
            text ? node_create(pool, NODE_TEXT, text, &command->place, error) : NULL;
        if (!word || (list->count == 0 && !check_program(command, text, error)))
            return NULL;
        word->quoted = quoted;
        node_append(list, word);
    }
    return list;
}

const char **command_read(struct pool *pool, const struct node *node, skopa_error *error)
{
    const struct node *list = node->kind == NODE_TEXT ? split(pool, node, error) : node;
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
