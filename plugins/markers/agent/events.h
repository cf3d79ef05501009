/* Writing the calling thread's markers. Names come from module_name, and categories from
 * module_category. */
#ifndef MARKERS_EVENTS_H
#define MARKERS_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

bool events_prepare(void);

/* For OWN_CATEGORY, and faster than the rest. */
void events_begin(uint32_t name);
void events_end(void);
void events_instant(uint32_t name);
void events_counter(uint32_t name, double value);

/* Each gives the level of its region, from 0, or -1 if there is none. */
int events_push(unsigned category, uint32_t name);
int events_pop(unsigned category);

void events_mark(unsigned category, uint32_t name);
void events_start(unsigned category, uint32_t name, uint64_t range);
void events_stop(unsigned category, uint64_t range);

/* As skopa_regions.innermost. It alone needs no module_connect. */
uint32_t events_innermost(void);

#endif
