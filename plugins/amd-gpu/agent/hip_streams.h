/* Small numbers for HIP's streams: 0 for the default stream, and the others from 1 in the order of
 * their first use. Any thread may call; nothing locks or allocates. */
#ifndef AMD_GPU_HIP_STREAMS_H
#define AMD_GPU_HIP_STREAMS_H

#include <stdint.h>

/* For a hipStream_t, as in struct origin: 1 more than its number, or 0 if there is no room. */
uint32_t hip_stream_number(uintptr_t stream);

/* The next stream at this address is another. */
void hip_stream_forget(uintptr_t stream);

#endif
