/* A library's frame on the way to a note. */
#include "witness.h"

__attribute__((visibility("default"))) void RELAY(witness_note_function *note, const char *label);

void RELAY(witness_note_function *note, const char *label)
{
    note(label);
}
