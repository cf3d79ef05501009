/* Makes a note of each argument. */
#include "witness.h"

int main(int count, char **arguments)
{
    witness_note_function *note = witness_load();
    for (int i = 1; i < count; i++)
        note(arguments[i]);
    return 0;
}
