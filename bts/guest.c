// SPDX-License-Identifier: GPL-2.0
/*
 * A VM entry loads the guest's IA32_DEBUGCTL, and a VM exit clears the register. So a trace of the
 * kernel lacks the guest's branches, and the host's until KVM writes the old value back.
 *
 * No hook is at either end of that stretch. But one comes shortly before it, and drains BTS. The
 * stretch is then the first place in the buffer where a record does not follow from the last.
 */
#include <linux/percpu.h>

#include "bts/guest.h"
#include "core/base/probes.h"
#include "core/percpu/interrupt.h"
#include "core/percpu/visit.h"

/* More code than KVM runs on its way into a guest without taking a branch. */
#define LONGEST_STRAIGHT_CODE	1024

enum entry_state {
	NO_ENTRY,
	ENTERING,
	ENTERING_OR_BACK,	/* an NMI has drained since the hook, and found no break */
};

static DEFINE_PER_CPU(enum entry_state, entry_state);
static bool attached;

static bool stores_kernel_branches(const struct dstrace_tracer *tracer, void *unused)
{
	return tracer->config.unit == DSTRACE_UNIT_BTS && tracer->config.kernel &&
	       !tracer->config.direct && tracer->running;
}

/* Interrupts are off from here until after the write. */
static int before_vm_entry(struct kprobe *probe, struct pt_regs *regs)
{
	if (dstrace_cpu_is_traced() && dstrace_any_resident(stores_kernel_branches, NULL)) {
		dstrace_drain_here(DSTRACE_UNIT_BTS);
		this_cpu_write(entry_state, ENTERING);
	}
	return 0;
}

/* For each drain. Returns the first record after a guest, or NULL if none ran. */
const struct dstrace_bts_record *bts_guest_find(const struct dstrace_bts_record *first,
						const struct dstrace_bts_record *end)
{
	enum entry_state state = this_cpu_read(entry_state);
	const struct dstrace_bts_record *record;

	if (state == NO_ENTRY)
		return NULL;
	this_cpu_write(entry_state, NO_ENTRY);
	for (record = first + 1; record < end; record++)
		if (record->from - record[-1].to > LONGEST_STRAIGHT_CODE)
			return record;
	/* An NMI may have come before the entry, or have been the reason for the exit. */
	if (in_nmi()) {
		this_cpu_write(entry_state, ENTERING_OR_BACK);
		return NULL;
	}
	/* With no break and no NMI, BTS has stayed off since the exit. */
	return state == ENTERING ? end : first;
}

/* KVM calls one or the other before each entry. */
static struct dstrace_probe probes[] = {
	{ "perf_guest_get_msrs", "gaps for guests in BTS", .on_entry = before_vm_entry },
#ifdef CONFIG_PERF_GUEST_MEDIATED_PMU
	{ "perf_load_guest_context", "gaps for guests in BTS", .on_entry = before_vm_entry },
#endif
};

int bts_guest_attach(struct dstrace_refusal *why)
{
	int err = attached ? 0 : dstrace_probes_attach(probes, ARRAY_SIZE(probes), why);

	attached = !err;
	return err == -ENOENT ? -EOPNOTSUPP : err;
}

void bts_guest_detach(void)
{
	if (attached)
		dstrace_probes_detach(probes, ARRAY_SIZE(probes));
	attached = false;
}
