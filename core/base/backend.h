/* SPDX-License-Identifier: GPL-2.0 */
/* The interface between the core and a backend. */
#ifndef DSTRACE_BASE_BACKEND_H
#define DSTRACE_BASE_BACKEND_H

#include <linux/cache.h>
#include <linux/dstrace.h>

#include "core/base/abilities.h"

/* The size of the arrays that have an entry for each backend. */
#define DSTRACE_MAX_BACKENDS	8

struct attribute_group;
struct selftest_suite;

/**
 * struct dstrace_backend - the code that drives one kind of tracing
 * @unit: its value in the uapi; set when it is registered
 * @name: as messages call it
 * @selftest: its cases of ds_selftest; NULL only with @no_hardware
 * @no_hardware: it only logs, so any number of its tracers may share a target
 * @in_place: the unit writes straight into the sink's area
 * @traces_branches: @drain fires the tracepoint dstrace_branch
 * @record_size: 1 for a stream of bytes. @detect sets this and the next four.
 * @batch_size: the room that a ring must have for the next interrupt's records
 * @least_batch: how much the unit may write at a time, whatever the sink's budget
 * @exclusive: it cannot be used while another backend that sets this is
 * @sysfs: files to add to the device's folder, or NULL
 * @detect: called once, at load; returns why this machine lacks the unit, or NULL
 * @check: refuses a configuration that the unit cannot trace
 * @claim: takes the hardware, for the first tracer
 * @free: gives it back, after the last
 * @start: turns the unit on; dstrace_block() lists the errors
 * @stop: turns it off, and calls no sink
 * @drain: follows @stop, hands the records to the sink and logs each loss; returns whether the
 *	unit had reached the threshold of its interrupt
 * @prepare: makes a new tracer's backend_data
 * @unprepare: frees that; called only if there is some
 * @check_attach: for a backend with settings in DSTRACE_IOC_ATTACH. It sees every request, also
 *	those for other backends, and returns why those settings are invalid there, or NULL.
 * @get_info: fills in the backend's part of DSTRACE_IOC_INFO, unless the unit is absent
 * @resume: called under the hotplug lock before a CPU's tracer arrives. With @after_sleep the
 *	system has slept with that CPU online; otherwise the CPU may have been offline.
 * @mute: brackets an NMI that cannot stop the unit; a muted unit records nothing
 * @stop_stale: turns the unit off if someone has turned it back on after @stop
 * @leave_cpu: this CPU is about to lose the values of its MSRs, or has lost them
 *
 * DSTRACE_BACKEND() takes the members that every backend needs. The ops from @prepare on are for
 * hardware that needs them. @start, @stop, @drain and the last three ops run on the traced CPU with
 * interrupts off, and all but @leave_cpu also in NMIs. The others may sleep.
 */
struct dstrace_backend {
	enum dstrace_unit unit;
	const char *name;
	const struct selftest_suite *selftest;
	bool no_hardware;
	bool in_place;
	bool traces_branches;

	unsigned int record_size;
	size_t batch_size;
	size_t least_batch;
	bool exclusive;
	const struct attribute_group *sysfs;

	const char *(*detect)(struct dstrace_backend *backend);
	int (*check)(const struct dstrace_config *config, struct dstrace_refusal *why);
	int (*claim)(struct dstrace_refusal *why);
	void (*free)(void);
	int (*start)(struct dstrace_tracer *tracer);
	void (*stop)(struct dstrace_tracer *tracer);
	bool (*drain)(struct dstrace_tracer *tracer);

	int (*prepare)(struct dstrace_tracer *tracer, struct dstrace_refusal *why);
	void (*unprepare)(struct dstrace_tracer *tracer);
	const char *(*check_attach)(const struct dstrace_ioc_attach *request);
	void (*get_info)(struct dstrace_ioc_info *info);
	void (*resume)(struct dstrace_tracer *tracer, bool after_sleep);
	void (*mute)(bool muted);
	void (*stop_stale)(void);
	void (*leave_cpu)(void *unused);
};

/* Begins the initializer of a backend, so that one with a piece missing does not compile. */
#define DSTRACE_BACKEND(_name, _selftest, _detect, _check, _claim, _free, _start, _stop, _drain) \
	.name		= (_name),	\
	.selftest	= (_selftest),	\
	.detect		= (_detect),	\
	.check		= (_check),	\
	.claim		= (_claim),	\
	.free		= (_free),	\
	.start		= (_start),	\
	.stop		= (_stop),	\
	.drain		= (_drain)

/* Each value of enum dstrace_unit below this has a backend. */
extern unsigned int dstrace_nr_backends;

void dstrace_backend_register(struct dstrace_backend *backend);
const struct dstrace_backend *dstrace_backend_of(u32 unit);

enum dstrace_unit_state dstrace_backend_state(enum dstrace_unit unit, struct dstrace_refusal *why);
void dstrace_backend_set_state(enum dstrace_unit unit, enum dstrace_unit_state state,
			       const char *reason);

/* These call the op of that name in every backend that has it. */
void dstrace_backends_mute(bool muted);
void dstrace_backends_stop_stale(void);
void dstrace_backends_leave_cpu(void);

#endif /* DSTRACE_BASE_BACKEND_H */
