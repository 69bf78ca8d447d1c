// SPDX-License-Identifier: GPL-2.0
/* The backends that this machine offers, and why not the others. */
#include <linux/kernel.h>
#include <linux/mutex.h>
#include <linux/nospec.h>

#include "core/base/backend.h"

static struct {
	const struct dstrace_backend *backend;
	enum dstrace_unit_state state;
	struct dstrace_refusal reason;
} units[DSTRACE_NR_UNITS];

static DEFINE_MUTEX(state_mutex);

void __init dstrace_backends_init(const struct dstrace_backend * const *list, size_t count)
{
	size_t i;

	for (i = 0; i < count; i++) {
		const char *absent = list[i]->why_absent ? list[i]->why_absent() : NULL;

		units[list[i]->unit].backend = list[i];
		if (absent)
			pr_info("no %s: %s\n", list[i]->name, absent);
		dstrace_backend_set_state(list[i]->unit,
					  absent ? DSTRACE_STATE_ABSENT : DSTRACE_STATE_UNTESTED,
					  absent ?: "");
	}
}

/* NULL for a unit that this version does not know. */
const struct dstrace_backend *dstrace_backend_of(u32 unit)
{
	if (unit >= DSTRACE_NR_UNITS)
		return NULL;
	return units[array_index_nospec(unit, DSTRACE_NR_UNITS)].backend;
}

/* The one that this CPU cannot use beside @backend, or NULL. */
const struct dstrace_backend *dstrace_backend_rival(const struct dstrace_backend *backend)
{
	if (!dstrace_abilities.generation || !dstrace_abilities.generation->pt_excludes_bts)
		return NULL;
	if (backend->unit == DSTRACE_UNIT_BTS)
		return dstrace_backend_of(DSTRACE_UNIT_PT);
	return backend->unit == DSTRACE_UNIT_PT ? dstrace_backend_of(DSTRACE_UNIT_BTS) : NULL;
}

void dstrace_backends_leave_cpu(void)
{
	size_t i;

	dstrace_backends_stop_stale();
	for (i = 0; i < ARRAY_SIZE(units); i++)
		if (units[i].backend->leave_cpu)
			units[i].backend->leave_cpu(NULL);
}

void dstrace_backends_mute(bool muted)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(units); i++)
		if (units[i].backend->mute)
			units[i].backend->mute(muted);
}

void dstrace_backends_stop_stale(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(units); i++)
		if (units[i].backend->stop_stale)
			units[i].backend->stop_stale();
}

enum dstrace_unit_state dstrace_backend_state(enum dstrace_unit unit, struct dstrace_refusal *why)
{
	enum dstrace_unit_state state;

	mutex_lock(&state_mutex);
	state = units[unit].state;
	*why = units[unit].reason;
	mutex_unlock(&state_mutex);
	return state;
}

void dstrace_backend_set_state(enum dstrace_unit unit, enum dstrace_unit_state state,
			       const char *reason)
{
	mutex_lock(&state_mutex);
	units[unit].state = state;
	strscpy_pad(units[unit].reason.text, reason, sizeof(units[unit].reason.text));
	mutex_unlock(&state_mutex);
}
