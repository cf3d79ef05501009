/* Work of a known kind, against which events are checked. */
#ifndef COUNTING_LOOP_H
#define COUNTING_LOOP_H

/* Each takes an instruction at least, and no core does more than a few in a cycle. */
#define LOOP_STEPS 40000

/* LOOP_STEPS steps of next to nothing. */
void loop_spin(void);

/* As many, and a little of all that the metrics are about: loads and stores, integer,
 * floating-point and vector arithmetic, branches that cannot be predicted, and misses in every
 * cache and TLB, for code too. It takes a fraction of a millisecond. */
void loop_exercise(void);

#endif
