// SPDX-License-Identifier: GPL-2.0
/* The registered backends, with the state of each: absent, untested, ready or failed. */
#include <linux/kernel.h>
#include <linux/mutex.h>
#include <linux/nospec.h>

#include "core/base/backend.h"

static struct {
	const struct dstrace_backend *backend;
	enum dstrace_unit_state state;
	struct dstrace_refusal reason;
} backends[DSTRACE_MAX_BACKENDS];

static DEFINE_MUTEX(state_mutex);

unsigned int dstrace_nr_backends __ro_after_init;

/* Backends are registered in the order of enum dstrace_unit. */
void __init dstrace_backend_register(struct dstrace_backend *backend)
{
	const char *absent = backend->detect(backend);

	backend->unit = dstrace_nr_backends;
	backends[backend->unit].backend = backend;
	if (absent)
		pr_info("no %s: %s\n", backend->name, absent);
	dstrace_backend_set_state(backend->unit,
				  absent ? DSTRACE_STATE_ABSENT : DSTRACE_STATE_UNTESTED,
				  absent ?: "");
	dstrace_nr_backends++;
}

/* NULL for a unit that this version does not know. */
const struct dstrace_backend *dstrace_backend_of(u32 unit)
{
	if (unit >= DSTRACE_MAX_BACKENDS)
		return NULL;
	return backends[array_index_nospec(unit, DSTRACE_MAX_BACKENDS)].backend;
}

void dstrace_backends_leave_cpu(void)
{
	size_t i;

	dstrace_backends_stop_stale();
	for (i = 0; i < dstrace_nr_backends; i++)
		if (backends[i].backend->leave_cpu)
			backends[i].backend->leave_cpu(NULL);
}

void dstrace_backends_mute(bool muted)
{
	size_t i;

	for (i = 0; i < dstrace_nr_backends; i++)
		if (backends[i].backend->mute)
			backends[i].backend->mute(muted);
}

void dstrace_backends_stop_stale(void)
{
	size_t i;

	for (i = 0; i < dstrace_nr_backends; i++)
		if (backends[i].backend->stop_stale)
			backends[i].backend->stop_stale();
}

enum dstrace_unit_state dstrace_backend_state(enum dstrace_unit unit, struct dstrace_refusal *why)
{
	enum dstrace_unit_state state;

	mutex_lock(&state_mutex);
	state = backends[unit].state;
	*why = backends[unit].reason;
	mutex_unlock(&state_mutex);
	return state;
}

void dstrace_backend_set_state(enum dstrace_unit unit, enum dstrace_unit_state state,
			       const char *reason)
{
	mutex_lock(&state_mutex);
	backends[unit].state = state;
	strscpy_pad(backends[unit].reason.text, reason, sizeof(backends[unit].reason.text));
	mutex_unlock(&state_mutex);
}
