/* The run and the job that v1/capture/ holds, written by today's skopa. Nothing in them is of the
 * machine that writes them. */
#ifndef CAPTURE_MAKER_H
#define CAPTURE_MAKER_H

/* One second, with every published schema, and a vendor's of every shape, type and role. */
void make_run(const char *folder);

/* Three ranks of that run without its selection, 100 ms apart on two hosts. The last was killed. */
void make_job(const char *folder);

#endif
