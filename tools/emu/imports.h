/* SPDX-License-Identifier: GPL-2.0 */
/* Intercepting QEMU's calls of libc. */
#ifndef EMU_IMPORTS_H
#define EMU_IMPORTS_H

/*
 * Sends QEMU's own calls of libc's function @name to @replacement. It is how
 * the plugin sees what the API has no callback for. Its own calls are not affected.
 */
void imports_replace(const char *name, void *replacement);

#endif
