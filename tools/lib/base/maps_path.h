/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The path that ends a line of /proc/PID/maps, for the plugin and for the recorder. */
#ifndef DSTRACE_BASE_MAPS_PATH_H
#define DSTRACE_BASE_MAPS_PATH_H

#include <string.h>

/* The kernel escapes newlines in a path, and nothing else. */
static inline char *unescape_path(char *path)
{
	path[strcspn(path, "\n")] = '\0';
	for (char *escape = path; (escape = strstr(escape, "\\012"));) {
		*escape++ = '\n';
		memmove(escape, escape + 3, strlen(escape + 3) + 1);
	}
	return path;
}

#endif
