/* SPDX-License-Identifier: GPL-2.0 */
/* What happens to a stack when that is no plain call or return. */
#ifndef HISTORY_CALLERS_H
#define HISTORY_CALLERS_H

#include <dstrace/symbols.h>

#include "trail.h"

/* A branch from the end of @run to @to, with the stack @top before it. */
struct crossing {
	struct dstrace_symbols *symbols;
	struct modules *modules;
	const struct dstrace_space *space;
	const struct run *run;
	struct frame *top;
	uint64_t to;
};

struct change callers_cross(const struct crossing *crossing);

/* A stack of which nothing is known. */
struct change callers_forget(const struct frame *top);

#endif
