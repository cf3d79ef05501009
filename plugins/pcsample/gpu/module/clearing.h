/* ROCr 6 gives its buffer's size in bytes to a fill that counts in words, and so clears four times
 * the fine-grained GPU memory that it took. A clearing is memory of ours for the excess to fall in.
 */
#ifndef PCSAMPLE_GPU_CLEARING_H
#define PCSAMPLE_GPU_CLEARING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CLEARING_MOST_PIECES = 128 };

struct clearing {
    void *pieces[CLEARING_MOST_PIECES];
    size_t count;
};

bool clearing_connect(void);

/* Steers the runtime's next sample buffer, of `buffer_size`, to the start of a clearing. False if
 * it cannot. It starts empty; either way, release it once the runtime has made the buffer. */
bool clearing_make(struct clearing *clearing, uint64_t device, size_t buffer_size);
void clearing_release(struct clearing *clearing);

#endif
