/* The pen, in which every input runs. An input can name any file, user or process, and must reach
 * none of the machine's, nor depend on them.
 *
 * So the working directory is a scratch folder that also stands for "/", and only the stage can be
 * seen besides. There is no user. skopa's clock stands still until it is moved. */
#ifndef FUZZ_PEN_H
#define FUZZ_PEN_H

#include <stdint.h>

/* Linux gives no pid as high. From here on the even ones seem to be alive. */
#define PEN_FIRST_PID 5000000

#define PEN_START_TIME UINT64_C(1000000000)

void pen_enter(void);
void pen_leave(void);

void pen_let_time_pass(uint64_t nanoseconds);

#endif
