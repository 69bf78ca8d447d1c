/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BACKEND_H
#define DSTRACE_BACKEND_H

#include <linux/dstrace.h>

#include "core/generation.h"

#define DSTRACE_NR_UNITS	(DSTRACE_UNIT_BTS + 1)

struct dstrace_backend {
	const char *name;
	enum dstrace_unit unit;
	size_t record_size;
	bool shared;		/* any number of tracers may have one target */

	/* Process context; may sleep. */
	const char *(*why_absent)(void);
	int (*check)(const struct dstrace_config *config, struct dstrace_refusal *why);
	int (*claim)(struct dstrace_refusal *why);	/* for the first tracer */
	void (*free)(void);				/* after the last */

	/*
	 * On the traced CPU with interrupts off, or in an NMI. A drain follows
	 * each stop, and tells whether the unit had asked for an interrupt.
	 */
	int (*start)(struct dstrace_tracer *tracer);
	void (*stop)(struct dstrace_tracer *tracer);
	bool (*drain)(struct dstrace_tracer *tracer);
};

extern struct dstrace_abilities dstrace_abilities;
extern const struct dstrace_backend dstrace_none_backend;

void dstrace_backends_init(const struct dstrace_backend * const *list, size_t count);
const struct dstrace_backend *dstrace_backend_of(u32 unit);
enum dstrace_unit_state dstrace_backend_state(enum dstrace_unit unit, struct dstrace_refusal *why);
void dstrace_backend_set_state(enum dstrace_unit unit, enum dstrace_unit_state state,
			       const char *reason);

#endif /* DSTRACE_BACKEND_H */
