/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Choosing the subject: the one mapped file that a profile or a diff is about. */
#ifndef DSTRACE_PROFILE_SUBJECT_H
#define DSTRACE_PROFILE_SUBJECT_H

#include "perf_read/trace.h"

/* @name is as in struct dstrace_profile_options. */
int subject_find(const struct dstrace_trace *trace, const char *name, const struct object **subject,
		 struct dstrace_error *error);

#define NOWHERE UINT64_MAX

/* Where @address is in the file of @subject; NOWHERE if something else is mapped there. */
static inline uint64_t subject_offset(const struct object *subject,
				      const struct dstrace_space *space, uint64_t address)
{
	const struct dstrace_space *mapping = space_find(space, address);

	if (!mapping || mapping->object != subject)
		return NOWHERE;
	return mapping->offset + (address - mapping->start);
}

/* A return from the kernel, or from code that PT was told not to trace. */
static inline bool branch_resumes(const struct dstrace_branch *branch)
{
	return branch->flags & (DSTRACE_BRANCH_FROM_HIDDEN | DSTRACE_BRANCH_FROM_OUTSIDE) ||
	       is_kernel_address(branch->from);
}

static inline bool branch_enters_kernel(const struct dstrace_branch *branch)
{
	return branch->flags & DSTRACE_BRANCH_TO_HIDDEN || is_kernel_address(branch->to);
}

#endif
