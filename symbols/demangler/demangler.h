/* What the demangler module exports. It is a module, and optional, because it links libiberty,
 * which is under the LGPL and comes only as a static library. */
#ifndef DEMANGLER_H
#define DEMANGLER_H

#include <skopa/util/buffer.h>

#define DEMANGLER_FILE "demangler.so"
#define DEMANGLER_SYMBOL "skopa_demangler"

enum demangled_form {
    DEMANGLED_BRIEF, /* with no return type, and std::string and its like abbreviated */
    DEMANGLED_WHOLE  /* as c++filt prints it */
};

struct demangler {
    /* Appends the readable form of a C++ or Rust symbol. If it has none, appends nothing. */
    void (*demangle)(const char *symbol, enum demangled_form form, skopa_buffer *name);
};

#endif
