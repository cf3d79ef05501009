/* The program's waits for signals. What has finished is committed before one returns. */
#ifndef AMD_GPU_WAITS_H
#define AMD_GPU_WAITS_H

void waits_open(void);

#endif
