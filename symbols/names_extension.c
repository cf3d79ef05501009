/* The extension "skopa.names/1". */
#include "naming/demangling.h"
#include "pipeline/stream.h"
#include "symbols.h"

static skopa_string_id demangle(skopa_stream *stream, const char *symbol)
{
    if (!symbol)
        return 0;
    skopa_buffer name = {0};
    skopa_error notice;
    if (!demangling_add(symbol, DEMANGLED_WHOLE, &name, &notice))
        stream_notice((struct stream *)stream, "", &notice);
    skopa_string_id id = skopa_stream_text(stream, name.failed ? symbol : skopa_buffer_text(&name));
    skopa_buffer_free(&name);
    return id;
}

const skopa_names symbols_names_extension = {.size = sizeof symbols_names_extension,
                                             .demangle = demangle};
