/* Whether a capture may lack some of the GPU work that ran, which makes busy time a lower bound. */
#ifndef ANALYSIS_GPU_DOUBTS_H
#define ANALYSIS_GPU_DOUBTS_H

#include "profile.h"

/* What to say beside GPU times where counters were read. */
#define GPU_SERIALISED                                                                             \
    "kernels were serialised to read GPU counters, so their times, overlap and gaps are not "      \
    "those of a normal run"
#define GPU_SERIALISED_REMEDY "To judge those, run it again without GPU counters."

bool gpu_doubts_exist(const struct profile *profile);

/* Whether a collector was told to leave copies out, so that their time is not known. */
bool gpu_doubts_lack_copies(const struct profile *profile);

/* Appends every cause, in words. Appends nothing when there is none. */
void gpu_doubts_describe(const struct profile *profile, skopa_buffer *out);

#endif
