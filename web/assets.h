/* The scripts and styles of this folder, as embed.cmake compiles them in. */
#ifndef WEB_ASSETS_H
#define WEB_ASSETS_H

struct asset {
    const char *name;
    unsigned char sha256[32];
    const unsigned char *text; /* terminated */
};

/* The last has no name. */
extern const struct asset assets[];

#endif
