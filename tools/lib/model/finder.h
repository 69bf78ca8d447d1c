/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Where a reader looks for the files that a recording names. */
#ifndef DSTRACE_MODEL_FINDER_H
#define DSTRACE_MODEL_FINDER_H

#include <time.h>

struct finder {
	struct timespec recorded; /* a file with no build id must be no newer; 0 for any */
};

#endif
