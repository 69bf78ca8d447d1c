/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Asks the debuginfod servers of DEBUGINFOD_URLS for files, by build id. */
#ifndef DSTRACE_DEBUG_SERVER_H
#define DSTRACE_DEBUG_SERVER_H

#include <dstrace/files.h>

#include "store/part.h"

enum served_kind {
	SERVED_DEBUG,
	SERVED_PROGRAM,
	SERVED_SOURCE,
};

struct server_request {
	enum served_kind kind;
	const struct build_id *id;
	const char *path; /* of the program; or of the source file, which is asked for by it */
	const struct dstrace_file_watcher *watcher;
};

/*
 * Opens libdebuginfod's copy of the file. Returns 0, or -ENOENT: the watcher has then been told of
 * any cause but that no server has the file.
 */
int server_fetch(const struct server_request *request, struct part *part);

#endif
