// SPDX-License-Identifier: GPL-2.0
/* The backends that this machine offers, and why not the others. */
#include <linux/kernel.h>
#include <linux/mutex.h>
#include <linux/nospec.h>

#include "core/base/backend.h"
#include "core/base/compat.h"

struct dstrace_abilities dstrace_abilities __read_mostly;

static struct {
	const struct dstrace_backend *backend;
	enum dstrace_unit_state state;
	struct dstrace_refusal reason;
} units[DSTRACE_NR_UNITS];

static DEFINE_MUTEX(state_mutex);

int dstrace_refuse(struct dstrace_refusal *why, int err, const char *fmt, ...)
{
	va_list args;

	if (why) {
		va_start(args, fmt);
		vsnprintf(why->text, sizeof(why->text), fmt, args);
		va_end(args);
	}
	return err;
}

static void read_cpu_id(struct dstrace_cpu_id *id)
{
	u32 ebx;

	id->intel = boot_cpu_data.x86_vendor == X86_VENDOR_INTEL;
	id->kernel_is_32_bit = IS_ENABLED(CONFIG_X86_32);
	id->apic_is_off = !boot_cpu_has(X86_FEATURE_APIC);
	cpuid(1, &id->leaf_1_eax, &ebx, &id->leaf_1_ecx, &id->leaf_1_edx);
	id->leaf_7_ebx = boot_cpu_data.cpuid_level >= 7 ? cpuid_ebx(7) : 0;
	id->leaf_a_eax = boot_cpu_data.cpuid_level >= 0xa ? cpuid_eax(0xa) : 0;
	if (!id->intel || rdmsrq_safe(MSR_IA32_MISC_ENABLE, &id->misc_enable))
		id->misc_enable = 0;
	if (!boot_cpu_has(X86_FEATURE_PDCM) ||
	    rdmsrq_safe(MSR_IA32_PERF_CAPABILITIES, &id->perf_capabilities))
		id->perf_capabilities = 0;
}

void __init dstrace_backends_init(const struct dstrace_backend * const *list, size_t count)
{
	struct dstrace_cpu_id id;
	size_t i;

	read_cpu_id(&id);
	dstrace_identify(&id, &dstrace_abilities);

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
