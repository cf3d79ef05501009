/* An agent module that is a bad guest. */
#include <errno.h>
#include <stdio.h>

__attribute__((constructor)) static void intrude(void)
{
    (void)fputs("here I am\n", stderr);
    errno = ENOENT;
}
