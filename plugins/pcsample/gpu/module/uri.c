#include "uri.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define SCHEME "file://"
#define OFFSET "offset="

bool uri_read_file(const char *uri, char path[PATH_MAX], uint64_t *offset)
{
    if (strncmp(uri, SCHEME, strlen(SCHEME)) != 0)
        return false;
    const char *at = uri + strlen(SCHEME);
    size_t length = 0;
    for (; *at && *at != '#' && *at != '?'; length++) {
        if (length == PATH_MAX - 1)
            return false;
        if (*at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            path[length] = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 3;
        } else {
            path[length] = *at++;
        }
    }
    path[length] = '\0';
    const char *number = strstr(at, OFFSET);
    *offset = number ? strtoull(number + strlen(OFFSET), NULL, 0) : 0;
    return length > 0;
}
