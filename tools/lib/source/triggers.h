/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The start and the counted stops, as a source gets them. See DSTRACE_IOC_TRIGGERS. */
#ifndef DSTRACE_SOURCE_TRIGGERS_H
#define DSTRACE_SOURCE_TRIGGERS_H

#include <linux/dstrace.h>
#include <stdint.h>

#include "base/array.h"

struct triggers {
	uint64_t counts[DSTRACE_MAX_TRIGGERS];
	const char *names[DSTRACE_MAX_TRIGGERS]; /* as the user gave them */
	ARRAY(struct dstrace_ioc_place) places;	 /* those of one file follow each other */
};

#endif
