/* A program that writes anything to the arena. Its script is text, so that seeds can be read:
 *
 *   open CHANNEL SLOT PID TID IMAGE    opens a slot, which the next lines then mean
 *   send TAG FIELD...                  commits a message; a TAG of -N is skopa's own Nth
 *   name ID FIELD...                   interns the fields under an id
 *   poke AREA OFFSET FIELD...          overwrites memory: see enum area
 *   close                              closes the slot
 *   wait MILLISECONDS                  lets time pass, and skopa look
 *
 * Only a line's first letter counts. A field is a number of 8 bytes, wNUMBER for one of 4, zCOUNT
 * for zeros, or 'TEXT up to the next space. */
#ifndef FUZZ_INTRUDER_H
#define FUZZ_INTRUDER_H

#include "arena/arena.h"

/* From now on the channels' readers get copies that have no room to spare. */
void intruder_act(struct arena *arena, const uint8_t *script, size_t size,
                  void (*look)(void *context), void *context);

#endif
