/* Recording what the program allocates from the runtime. */
#ifndef AMD_GPU_MEMORY_H
#define AMD_GPU_MEMORY_H

void memory_open(void);

/* The runtime frees what is left when it shuts down, and so this reports that. */
void memory_close(void);

#endif
