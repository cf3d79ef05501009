/* The summary of a capture, as `skopa run` prints it once the program has ended. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include <skopa/error.h>

/* Prints it in one write, ending with a newline and fitted to the stream if that is a terminal. */
bool report_print_summary(const char *capture_path, FILE *stream, skopa_error *error);

#endif
