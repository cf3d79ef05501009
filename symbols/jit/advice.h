/* What to tell the user whose Python, JavaScript or Java has no names. */
#ifndef JIT_ADVICE_H
#define JIT_ADVICE_H

#include "unwind/space.h"

enum advice {
    ADVICE_NONE,
    ADVICE_OLD_PYTHON,
    ADVICE_PYTHON,
    ADVICE_NODE,
    ADVICE_JAVA,
    ADVICE_FOREIGN_MAP,
    ADVICE_FULL_MAP,
    ADVICE_COUNT
};

/* By the names of the mapped files: for Python, or else for a runtime that makes machine code. */
enum advice advice_choose(const struct layout *layout, bool is_for_machine_code);

void advice_write(enum advice advice, int32_t pid, skopa_error *notice);

#endif
