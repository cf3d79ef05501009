/* The code objects that the program has loaded, and which of them a pc lies in. */
#ifndef PCSAMPLE_GPU_CODE_OBJECTS_H
#define PCSAMPLE_GPU_CODE_OBJECTS_H

#include "../position.h"
#include "../wave.h"

#include <skopa/agent.h>

/* [OnLoad] Hooks the loading and destroying of executables in the runtime's core table, given from
 * its header on. `flush` is called before one is destroyed, with no lock held: it must put all the
 * samples taken so far through code_objects_locate. False if the runtime has no loader extension.
 */
bool code_objects_open(const skopa_outlet *outlet, void *core_table, bool (*flush)(void));

/* [before the runtime shuts down, after the last flush] */
void code_objects_close(void);

/* [any thread] It calls nothing of the runtime's. */
void code_objects_locate(const struct wave *wave, struct position *position);

#endif
