/* The extension "skopa.names/1". */
#include "naming/demangling.h"
#include "pipeline/stream.h"
#include "symbols.h"

static const char *find_name(skopa_stream *stream, const char *symbol, skopa_buffer *name)
{
    skopa_error notice;
    if (!demangling_add(symbol, DEMANGLED_WHOLE, name, &notice))
        stream_notice((struct stream *)stream, "", NULL, &notice);
    return name->failed ? symbol : skopa_buffer_text(name);
}

static skopa_string_id demangle(skopa_stream *stream, const char *symbol)
{
    skopa_buffer name = {0};
    skopa_string_id id = symbol ? skopa_stream_text(stream, find_name(stream, symbol, &name)) : 0;
    skopa_buffer_free(&name);
    return id;
}

static void spell(skopa_stream *stream, const char *symbol, char *text, size_t size)
{
    skopa_buffer name = {0};
    (void)snprintf(text, size, "%s", symbol ? find_name(stream, symbol, &name) : "");
    skopa_buffer_free(&name);
}

const skopa_names symbols_names_extension = {
    .size = sizeof symbols_names_extension, .demangle = demangle, .spell = spell};
