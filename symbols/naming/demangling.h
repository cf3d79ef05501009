/* The way to the demangler module, which is loaded for the first mangled name and then stays. */
#ifndef NAMING_DEMANGLING_H
#define NAMING_DEMANGLING_H

#include "demangler/demangler.h"

#include <skopa/error.h>

/* [any thread] Appends the readable form of `symbol`, or else the symbol. Gives false, once in the
 * process, to report in `notice` that there is no demangler. */
bool demangling_add(const char *symbol, enum demangled_form form, skopa_buffer *name,
                    skopa_error *notice);

#endif
