/* How a symbol is shown: demangled, and without what compilers and linkers add to it. */
#ifndef NAMING_SPELLING_H
#define NAMING_SPELLING_H

#include "demangler/demangler.h"

/* All zero is ready. The demangler is loaded for the first mangled name. */
struct spelling {
    bool has_tried;
    void *library;
    const struct demangler *demangler;
    skopa_buffer bare;
};

/* Appends the name. Gives false, once, to report in `notice` that there is no demangler. */
bool spelling_add(struct spelling *spelling, const char *symbol, skopa_buffer *name,
                  skopa_error *notice);

void spelling_free(struct spelling *spelling);

#endif
