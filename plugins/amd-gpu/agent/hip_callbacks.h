/* Keeps HIP 5.2's host callbacks running while its hook is set. */
#ifndef AMD_GPU_HIP_CALLBACKS_H
#define AMD_GPU_HIP_CALLBACKS_H

/* Call it before setting that hook. */
void hip_callbacks_protect(void);

#endif
