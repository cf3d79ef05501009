/* Replacing what lies between brackets with dots. */
#include "table/abridge.h"

#include "table/escape.h"

#define DEEPEST_KEPT 4
#define QUALIFIER " const"
#define ANONYMOUS "(anonymous namespace)::"
#define LOST_PARAMETERS "(...)"

/* Where the parameters begin, or the name's end when it does not end with any. */
static const char *find_parameters(const char *name)
{
    const char *end = name + strlen(name);
    const char *last = end;
    if ((size_t)(end - name) > strlen(QUALIFIER) && strcmp(end - strlen(QUALIFIER), QUALIFIER) == 0)
        last -= strlen(QUALIFIER);
    size_t depth = 0;
    for (const char *at = last; at > name && last[-1] == ')';) {
        depth += *--at == ')';
        if (*at == '(' && --depth == 0)
            return at > name && at[-1] != ' ' ? at : end;
    }
    return end;
}

/* Keeps `kept` levels of template arguments. False when the brackets do not pair up, as with
 * `operator<`. */
static bool add_levels(skopa_buffer *out, const char *name, const char *end, size_t kept)
{
    size_t depth = 0;
    for (; name < end; name++) {
        if (*name == '>' && depth-- == 0)
            return false;
        if (depth <= kept)
            skopa_buffer_add_char(out, *name);
        if (*name == '<' && depth++ == kept)
            skopa_buffer_add_text(out, "...");
    }
    return depth == 0;
}

static void add_without_anonymous(skopa_buffer *out, const char *name, const char *end)
{
    for (const char *at; (at = memmem(name, (size_t)(end - name), ANONYMOUS, strlen(ANONYMOUS)));
         name = at + strlen(ANONYMOUS))
        skopa_buffer_append(out, name, (size_t)(at - name));
    skopa_buffer_append(out, name, (size_t)(end - name));
}

static void add_deepest_fitting(skopa_buffer *out, const char *name, size_t width)
{
    const char *end = name + strlen(name);
    size_t start = out->size;
    bool paired = true;
    skopa_buffer_add_text(out, name);
    for (size_t kept = DEEPEST_KEPT + 1; paired && out->size - start > width && kept-- > 0;) {
        out->size = start;
        paired = add_levels(out, name, end, kept);
    }
    if (!paired) {
        out->size = start;
        skopa_buffer_add_text(out, name);
    }
}

void abridge_name(skopa_buffer *out, const char *name, size_t width)
{
    if (strlen(name) > width && strncmp(name, "void ", strlen("void ")) == 0)
        name += strlen("void ");
    const char *end = strlen(name) > width ? find_parameters(name) : name + strlen(name);
    if ((size_t)(end - name) <= width) {
        skopa_buffer_append(out, name, (size_t)(end - name));
        return;
    }
    skopa_buffer named = {0};
    add_without_anonymous(&named, name, end);
    add_deepest_fitting(out, skopa_buffer_text(&named), width);
    out->failed |= named.failed;
    skopa_buffer_free(&named);
}

const char *abridge_unscoped(const char *name, size_t width)
{
    for (const char *scope; escape_width(name) > width && (scope = strstr(name, "::")) &&
                            scope < name + strcspn(name, "<( ");)
        name = scope + strlen("::");
    return name;
}

size_t abridge_add_fitted(skopa_buffer *out, const char *escaped, size_t width)
{
    if (escape_width(escaped) <= width)
        return escape_add_fitted(out, escaped, width);
    skopa_buffer name = {0};
    abridge_name(&name, escaped, width);
    const char *text = skopa_buffer_text(&name);
    if (*find_parameters(escaped) && !*find_parameters(text) &&
        escape_width(text) + strlen(LOST_PARAMETERS) <= width)
        skopa_buffer_add_text(&name, LOST_PARAMETERS);
    size_t taken = escape_add_fitted(out, abridge_unscoped(skopa_buffer_text(&name), width), width);
    out->failed |= name.failed;
    skopa_buffer_free(&name);
    return taken;
}
