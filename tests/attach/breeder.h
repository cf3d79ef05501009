/* What breeder.c and its test agree on. */
#ifndef BREEDER_H
#define BREEDER_H

#define PAGES 64

#endif
