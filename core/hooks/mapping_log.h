/* SPDX-License-Identifier: GPL-2.0 */
/* Telling tracers of a change to the current task's address space. */
#ifndef DSTRACE_HOOKS_MAPPING_LOG_H
#define DSTRACE_HOOKS_MAPPING_LOG_H

#include <linux/limits.h>
#include <linux/mm_types.h>

#include "core/base/probes.h"

#define DSTRACE_MAP_RECORD_MAX	(sizeof(struct dstrace_log_map) + PATH_MAX)

/* Which tracers a change is for. */
enum dstrace_audience {
	DSTRACE_FOR_CODE_MAPS	= BIT(0),	/* those that log only executable mappings */
	DSTRACE_FOR_DATA_MAPS	= BIT(1),	/* those that log all */
	DSTRACE_FOR_ALL_MAPS	= DSTRACE_FOR_CODE_MAPS | DSTRACE_FOR_DATA_MAPS,
};

struct dstrace_mapping {
	unsigned long start, end, pgoff;
	vm_flags_t flags;
	struct file *file;
	const char *name;	/* if there is no file */
	enum dstrace_audience audience;
};

/* No probes: it counts the tracers that log all mappings. */
extern const struct dstrace_hook_group dstrace_data_map_hooks;

bool dstrace_has_audience(enum dstrace_audience audience);

/* With a file, this sleeps under PREEMPT_RT. @record has room for DSTRACE_MAP_RECORD_MAX bytes. */
void dstrace_log_mapping(const struct dstrace_mapping *mapping, struct dstrace_log_map *record);
void dstrace_log_lost_mapping(enum dstrace_audience audience);

#endif /* DSTRACE_HOOKS_MAPPING_LOG_H */
