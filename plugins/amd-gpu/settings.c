/* Checking the filters, which the option table cannot do. */
#include "settings.h"

#include "protocol.h"

#include <ctype.h>
#include <regex.h>

#define MAX_PATTERNS 1000

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* Leaves `number` as it is if there is none. NULL if it is too large. */
static const char *parse_number(const char *text, uint64_t *number)
{
    text = skip_blanks(text);
    if (!isdigit((unsigned char)*text))
        return text;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return errno ? NULL : skip_blanks(end);
}

bool settings_parse_range(const char *text, uint64_t *first, uint64_t *last)
{
    *first = 1;
    *last = UINT64_MAX;
    const char *rest = strpbrk(text, "0123456789") ? parse_number(text, first) : NULL;
    if (!rest)
        return false;
    size_t separator = strncmp(rest, "..", 2) == 0 ? 2 : *rest == '-' || *rest == ':';
    if (separator)
        rest = parse_number(rest + separator, last);
    else
        *last = *first;
    return rest && !*rest && *first >= 1 && *first <= *last;
}

static bool read_range(const skopa_host *host, struct setup *setup, skopa_error *error)
{
    const skopa_setting *range = host->setting(host, "dispatches");
    if (settings_parse_range(range->present ? range->text : "1-", &setup->first_dispatch,
                             &setup->last_dispatch))
        return true;
    skopa_fail(error, SKOPA_ERROR_INVALID, "dispatches: \"%s\" is not a range", range->text);
    return skopa_advise(error,
                        "Write 10-20, 10- for all from the tenth, or 10. They count from 1.");
}

static void warn_if_plain(const skopa_host *host, const char *option, const char *pattern)
{
    regex_t expression;
    int failure = regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB);
    if (!failure) {
        regfree(&expression);
        return;
    }
    char cause[128];
    (void)regerror(failure, &expression, cause, sizeof cause);
    skopa_error notice;
    skopa_fail(&notice, SKOPA_OK, "%s: \"%s\" is matched as plain text only", option, pattern);
    skopa_advise(&notice, "As a regular expression it has a fault: %s.", cause);
    if (*pattern == '*')
        skopa_advise(&notice, "It needs no * at its ends: a pattern matches anywhere in a name.");
    host->notice(host, &notice);
}

static bool add_patterns(const skopa_host *host, const char *option, skopa_buffer *setup,
                         skopa_error *error)
{
    const skopa_setting *patterns = host->setting(host, option);
    if (patterns->count > MAX_PATTERNS) {
        skopa_fail(error, SKOPA_ERROR_LIMIT, "%s has %zu patterns, and may have %d", option,
                   patterns->count, MAX_PATTERNS);
        return skopa_advise(error, "Join them in regular expressions: gemm|reduce");
    }
    for (size_t i = 0; i < patterns->count; i++) {
        warn_if_plain(host, option, patterns->items[i]);
        skopa_buffer_append(setup, patterns->items[i], strlen(patterns->items[i]) + 1);
    }
    return true;
}

static uint32_t flag_if(const skopa_host *host, const char *option, uint32_t flag)
{
    return host->setting(host, option)->integer ? flag : 0;
}

bool settings_build(const skopa_host *host, skopa_buffer *setup, skopa_error *error)
{
    struct setup head = {.flags = flag_if(host, "copies", SETUP_COPIES) |
                                  flag_if(host, "allocations", SETUP_ALLOCATIONS) |
                                  flag_if(host, "calls", SETUP_CALLS) |
                                  flag_if(host, "launch_stacks", SETUP_LAUNCH_STACKS),
                         .include_count = (uint16_t)host->setting(host, "kernels")->count,
                         .exclude_count = (uint16_t)host->setting(host, "exclude_kernels")->count};
    if (!read_range(host, &head, error))
        return false;
    skopa_buffer_append(setup, &head, offsetof(struct setup, patterns));
    return add_patterns(host, "kernels", setup, error) &&
           add_patterns(host, "exclude_kernels", setup, error) &&
           (!setup->failed || skopa_fail_memory(error));
}

static void describe(const skopa_host *host, const char *option, skopa_buffer *words)
{
    const skopa_setting *setting = host->setting(host, option);
    if (!setting->text && setting->count == 0)
        return;
    skopa_buffer_printf(words, "%s%s: %s", words->size ? "; " : "", option,
                        setting->text ? setting->text : "");
    for (size_t i = 0; i < setting->count; i++)
        skopa_buffer_printf(words, "%s%s", i ? ", " : "", setting->items[i]);
}

void settings_describe_filters(const skopa_host *host, skopa_buffer *words)
{
    describe(host, "kernels", words);
    describe(host, "exclude_kernels", words);
    describe(host, "dispatches", words);
}
