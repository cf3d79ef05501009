/* Marks from outside the file that holds main. */
#ifndef MARKED_H
#define MARKED_H

/* Begins the region "elsewhere", and leaves it to the caller to end. */
void marked_begin_elsewhere(void);

#endif
