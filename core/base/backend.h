/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_BASE_BACKEND_H
#define DSTRACE_BASE_BACKEND_H

#include <linux/dstrace.h>

#include "core/base/abilities.h"

#define DSTRACE_NR_UNITS	(DSTRACE_UNIT_PEBS + 1)

/* Start, stop and drain are required; a backend with no use for another op leaves it out. */
struct dstrace_backend {
	const char *name;
	enum dstrace_unit unit;
	const unsigned int *record_size;	/* NULL for a stream of bytes */
	size_t batch_size;	/* ring room that it needs for its next interrupt */
	bool in_place;		/* it writes into the sink's area */
	bool shared;		/* any number of tracers may have one target */

	/* Process context; may sleep. */
	const char *(*why_absent)(void);
	size_t (*least_batch)(void);	/* what it may write at a time whatever the budget */
	void (*describe_unit)(struct dstrace_ioc_info *info);
	int (*check)(const struct dstrace_config *config, struct dstrace_refusal *why);
	int (*claim)(struct dstrace_refusal *why);	/* for the first tracer */
	void (*free)(void);				/* after the last */
	int (*prepare)(struct dstrace_tracer *tracer, struct dstrace_refusal *why);
	void (*unprepare)(struct dstrace_tracer *tracer);
	/* Under the hotplug lock, before a CPU's tracer arrives: the CPU may have been down. */
	void (*revive)(struct dstrace_tracer *tracer);
	/* Likewise, but the system may have slept, with this CPU left online. */
	void (*wake)(struct dstrace_tracer *tracer);

	/*
	 * On the traced CPU with interrupts off, or in an NMI. A start fails with
	 * an error for dstrace_block(). A drain follows each stop, and tells whether
	 * the unit had asked for an interrupt.
	 */
	int (*start)(struct dstrace_tracer *tracer);
	void (*stop)(struct dstrace_tracer *tracer);
	bool (*drain)(struct dstrace_tracer *tracer);

	/* Around an NMI that cannot stop the unit: if it is running, it records nothing. */
	void (*mute)(bool muted);
	/* With the CPU locked: if the unit runs here for nobody, it stops. */
	void (*stop_stale)(void);

	/* With interrupts off, and the unit stopped. */
	void (*describe)(struct dstrace_tracer *tracer, struct dstrace_ioc_status *status);
	void (*leave_cpu)(void *unused);	/* this CPU may lose, or has lost, its MSRs */
};

static inline size_t dstrace_record_size(const struct dstrace_backend *backend)
{
	return backend->record_size ? *backend->record_size : 1;
}

static inline size_t dstrace_least_batch(const struct dstrace_backend *backend)
{
	return backend->least_batch ? backend->least_batch() : 0;
}

void dstrace_backends_init(const struct dstrace_backend * const *list, size_t count);
const struct dstrace_backend *dstrace_backend_of(u32 unit);
const struct dstrace_backend *dstrace_backend_rival(const struct dstrace_backend *backend);
void dstrace_backends_leave_cpu(void);
void dstrace_backends_mute(bool muted);
void dstrace_backends_stop_stale(void);
enum dstrace_unit_state dstrace_backend_state(enum dstrace_unit unit, struct dstrace_refusal *why);
void dstrace_backend_set_state(enum dstrace_unit unit, enum dstrace_unit_state state,
			       const char *reason);

#endif /* DSTRACE_BASE_BACKEND_H */
