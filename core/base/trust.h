/* What another user may have planted. An entry is *planted* if anyone can write in its folder, as
 * in /tmp, and it belongs to neither this user, nor root, nor the folder's owner. The kernel has a
 * like rule in fs.protected_symlinks and fs.protected_regular, which a user cannot turn on.
 *
 * Each function fails for a planted entry alone. One that is absent is the caller's to report. */
#ifndef BASE_TRUST_H
#define BASE_TRUST_H

#include <skopa/error.h>

/* Judges what `path` names; a link, and not where it leads. */
bool trust_entry(const char *path, skopa_error *error);

/* Judges every part of `path` after `folder`, with which it begins. */
bool trust_below(const char *folder, const char *path, skopa_error *error);

/* Judges those parts of `path` that are links. The folders may be a colleague's. */
bool trust_links(const char *path, skopa_error *error);

/* For a file that the user named, and that is written in place. Creates it if it is absent, so that
 * nobody can take the name before it is opened. */
bool trust_output(const char *path, skopa_error *error);

#endif
