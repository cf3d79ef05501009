/* Replacing what lies between brackets with dots. */
#include "abridge.h"

#define DEEPEST_KEPT 4

/* Where the parameters begin, or the name's end when it does not end with any. */
static const char *find_parameters(const char *name)
{
    const char *end = name + strlen(name);
    size_t depth = 0;
    for (const char *at = end; at > name && end[-1] == ')';) {
        depth += *--at == ')';
        if (*at == '(' && --depth == 0)
            return at > name ? at : end;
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

void abridge_name(skopa_buffer *out, const char *name, size_t width)
{
    if (strlen(name) > width && strncmp(name, "void ", strlen("void ")) == 0)
        name += strlen("void ");
    const char *end = strlen(name) > width ? find_parameters(name) : name + strlen(name);
    size_t start = out->size;
    bool paired = true;
    skopa_buffer_append(out, name, (size_t)(end - name));
    for (size_t kept = DEEPEST_KEPT + 1; paired && out->size - start > width && kept-- > 0;) {
        out->size = start;
        paired = add_levels(out, name, end, kept);
    }
    if (!paired) {
        out->size = start;
        skopa_buffer_append(out, name, (size_t)(end - name));
    }
}
