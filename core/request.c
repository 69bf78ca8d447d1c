// SPDX-License-Identifier: GPL-2.0
/*
 * Where a front end asks for a tracer. A backend that was busy when ds_selftest last ran is
 * tested first. core/handle/lifecycle.c does the rest.
 */
#include <linux/errno.h>

#include "core/handle/lifecycle.h"
#include "selftest/ds_selftest.h"

/* Runs the selftest of a backend that has not had it, unless the backend is still in use. */
void dstrace_test_if_due(enum dstrace_unit unit)
{
	const struct dstrace_backend *backend = dstrace_backend_of(unit);
	struct dstrace_refusal why;

	if (!backend->selftest || dstrace_backend_state(unit, &why) != DSTRACE_STATE_UNTESTED)
		return;
	if (dstrace_can_test(backend))
		ds_selftest_backend(backend);
}

/**
 * dstrace_available() - tell whether a unit can take another tracer
 * @unit: the hardware
 * @for_task: the target would be a task, not a CPU
 * @why: the reason for a refusal, or NULL
 *
 * Return: 0; -EADDRINUSE while it traces the other kind of target; -EOPNOTSUPP
 * if it is absent or failed its selftest.
 */
int dstrace_available(enum dstrace_unit unit, bool for_task, struct dstrace_refusal *why)
{
	const struct dstrace_backend *backend = dstrace_backend_of(unit);

	/* Built in, another initcall may come before ours. */
	if (!backend)
		return dstrace_refuse(why, -EOPNOTSUPP, "dstrace has not started yet");
	dstrace_test_if_due(unit);
	return dstrace_check_available(backend, for_task, why);
}

/**
 * dstrace_request() - make a tracer, stopped
 * @config: what to trace; the caller has checked its own permission
 * @sink: where the output goes, until dstrace_release() returns
 * @why: the reason for a refusal, or NULL
 *
 * Return: the tracer, or an error as from dstrace_available(), or: -EADDRINUSE
 * if the target has a tracer of this unit, and -EEXIST if that has the same
 * owner; -EBUSY if perf holds the hardware; -ESRCH or -ENODEV if the target is
 * gone; -ENOSPC if it has too many tracers; -ENOENT if the kernel lacks a hook;
 * -EINVAL; -ENOMEM.
 */
struct dstrace_tracer *dstrace_request(const struct dstrace_config *config,
				       struct dstrace_sink *sink, struct dstrace_refusal *why)
{
	dstrace_test_if_due(config->unit);
	return dstrace_create_tracer(config, sink, why);
}
