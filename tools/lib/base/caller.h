/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Filling in a struct of a caller, who may have been built for another version. */
#ifndef DSTRACE_BASE_CALLER_H
#define DSTRACE_BASE_CALLER_H

#include <string.h>
#include <sys/param.h>

#include "base/error.h"

/* @least is where the last field ends that the call is useless without. */
static inline int check_room(const void *theirs, size_t least, struct dstrace_error *error)
{
	if (theirs && *(const size_t *)theirs >= least)
		return 0;
	return dstrace_fail(
		error, -EINVAL,
		"a struct for libdstrace to fill in is too small: set size to its sizeof");
}

/* As much of @ours as fits, and zeros in the fields that we do not know. The size stays. */
static inline void give_struct(void *theirs, const void *ours, size_t size)
{
	size_t room = *(size_t *)theirs;

	memset(theirs, 0, room);
	memcpy(theirs, ours, MIN(room, size));
	*(size_t *)theirs = room;
}

#define offsetofend(type, member) (offsetof(type, member) + sizeof(((type *)NULL)->member))

#endif
