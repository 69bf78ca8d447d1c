// SPDX-License-Identifier: GPL-2.0
/*
 * IA32_DEBUGCTL, which BTS shares with perf, LBR and KVM.
 *
 * Others save the register and write it back later, and so can turn BTS on again:
 *
 *	KVM				our NMI handler
 *	reads DEBUGCTL, BTS on
 *	enters the guest, which exits for an NMI
 *					stops BTS, and does not restart it
 *	writes the saved value
 *
 * So BTS that is on with neither us nor perf as its user is stale, and is turned off.
 */
#include <linux/string.h>

#include "bts/debugctl.h"
#include "core/base/backend.h"
#include "core/base/compat.h"
#include "core/percpu/pmi.h"
#include "ds/area.h"

DEFINE_PER_CPU(struct bts_users, bts_users);

static bool users_are_known;

u64 bts_debugctl_bits(void)
{
	const struct dstrace_debugctl *bit = &dstrace_abilities.debugctl;

	return bit->trace | bit->store | bit->interrupt | bit->off_kernel | bit->off_user;
}

void bts_set_users_known(bool known)
{
	WRITE_ONCE(users_are_known, known);
}

static bool is_on(u64 control)
{
	return control & (dstrace_abilities.debugctl.trace | dstrace_abilities.debugctl.store);
}

/*
 * A stale BTS has recorded whatever ran, in the buffer where perf would take the records for those
 * of its next task.
 */
static void turn_off_and_discard(u64 control)
{
	wrmsrq(MSR_IA32_DEBUGCTLMSR, control & ~bts_debugctl_bits());
	/* It may have reached a threshold. */
	dstrace_expect_pmi();
	dstrace_ds_rewind_bts();
	memset(dstrace_ds_bts_buffer(smp_processor_id()), 0, BTS_BUFFER_SIZE);
}

void bts_stop_stale(void)
{
	const struct bts_users *users = this_cpu_ptr(&bts_users);
	u64 control;

	if (!READ_ONCE(users_are_known) || users->dstrace || users->perf)
		return;
	rdmsrq(MSR_IA32_DEBUGCTLMSR, control);
	if (is_on(control))
		turn_off_and_discard(control);
}

/**
 * bts_prepare_debugctl() - get this CPU ready for a start of BTS
 * @control: gets the bits of IA32_DEBUGCTL that are not those of BTS
 *
 * The Pentium M and Core 2 forbid LBR beside BTS. Later CPUs may take BTS records from the
 * LBR stack, so neither LBR nor a filter that it left behind may be in force there.
 *
 * Return: 0, or -EBUSY while perf uses BTS or LBR, or another tracer has yet to leave.
 */
int bts_prepare_debugctl(u64 *control)
{
	struct bts_users *users = this_cpu_ptr(&bts_users);

	rdmsrq(MSR_IA32_DEBUGCTLMSR, *control);
	if (users->dstrace || users->perf || users->lbr_events || (*control & DEBUGCTLMSR_LBR))
		return -EBUSY;
	if (is_on(*control))
		turn_off_and_discard(*control);
	*control &= ~bts_debugctl_bits();

	/* perf writes the filter whenever it turns LBR on. A hypervisor may hide the register. */
	if (!users->lbr_filter_is_clear && dstrace_abilities.generation->has_lbr_filter)
		wrmsrq_safe(MSR_LBR_SELECT, 0);
	users->lbr_filter_is_clear = true;
	return 0;
}
