/* What the demangler module exports. It is a module, and optional, because it links libiberty,
 * which is under the LGPL and comes only as a static library. */
#ifndef DEMANGLER_H
#define DEMANGLER_H

#include <skopa/util/buffer.h>

#define DEMANGLER_FILE "demangler.so"
#define DEMANGLER_SYMBOL "skopa_demangler"

struct demangler {
    /* Appends the readable form of a C++ or Rust symbol. If it has none, appends nothing. */
    void (*demangle)(const char *symbol, skopa_buffer *name);
};

#endif
