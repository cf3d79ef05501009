/* How a symbol is shown: demangled, and without what compilers and linkers add to it. */
#ifndef NAMING_SPELLING_H
#define NAMING_SPELLING_H

#include <skopa/error.h>
#include <skopa/util/buffer.h>

/* All zero is ready. */
struct spelling {
    skopa_buffer bare;
};

/* Appends the name. Gives false, once, to report in `notice` that there is no demangler. */
bool spelling_add(struct spelling *spelling, const char *symbol, skopa_buffer *name,
                  skopa_error *notice);

void spelling_free(struct spelling *spelling);

#endif
