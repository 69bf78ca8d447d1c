/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The limits on memory, as the program knows them. See tools/emu/cache/footprint.h. */
#ifndef DSTRACE_EMU_EXEC_LIMITS_H
#define DSTRACE_EMU_EXEC_LIMITS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

#define NO_LIMIT UINT64_MAX

enum own_limit_kind {
	LIMIT_SPACE,
	LIMIT_DATA,
	LIMIT_KINDS
};

struct own_limit {
	uint64_t soft;
	uint64_t hard;
};

struct own_limits {
	bool kept; /* if not, those of the kernel are the program's */
	struct own_limit of[LIMIT_KINDS];
};

static inline int limit_resource(enum own_limit_kind kind)
{
	return kind == LIMIT_SPACE ? RLIMIT_AS : RLIMIT_DATA;
}

#endif
