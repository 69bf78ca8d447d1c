// SPDX-License-Identifier: GPL-2.0
/*
 * Works around perf's stale state for adaptive PEBS records after hotplug and sleep.
 *
 * perf remembers which groups it last asked a CPU for, and does nothing if the next event wants the
 * same. But a sleep clears the register, and in 6.12 hotplug resets the record size that perf reads
 * by. It would then parse garbage, perhaps past the buffer's end. So each CPU that comes up briefly
 * gets an event that wants other groups, and the one that stays up through a sleep gets its
 * register back.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <asm/perf_regs.h>

#include "core/base/compat.h"
#include "core/base/probes.h"
#include "pebs/adaptive.h"
#include "pebs/counter.h"
#include "pebs/layout.h"

static enum cpuhp_state hotplug_state;
static u64 groups_before_sleep;

static bool is_adaptive(void)
{
	return dstrace_abilities.pebs_format >= PEBS_FIRST_ADAPTIVE_FORMAT;
}

/* Under the hotplug lock. */
void pebs_adaptive_refresh(int cpu)
{
	/* With wakeup_events it flips no static key, which would take the hotplug lock. */
	struct perf_event_attr attr = {
		.size		= sizeof(attr),
		.config		= dstrace_pebs_event(DSTRACE_EVENT_INSTRUCTIONS),
		.sample_period	= DSTRACE_MAX_SAMPLE_PERIOD,
		.sample_type	= PERF_SAMPLE_REGS_INTR,
		.sample_regs_intr = GENMASK_ULL(PERF_REG_X86_XMM0 + 1, PERF_REG_X86_XMM0),
		.precise_ip	= 1,
		.pinned		= 1,
		.exclude_kernel	= 1,
		.wakeup_events	= 1,
	};
	struct pebs_counters counters;

	if (is_adaptive() && !pebs_open_counters(&counters, &attr, cpu, NULL))
		pebs_release_counters(&counters);
}

static int cpu_comes_up(unsigned int cpu)
{
	pebs_adaptive_refresh(cpu);
	return 0;
}

/* On the last CPU, with interrupts off. Not syscore_ops, whose form changes within a series. */
static void on_sleep_step(void *unused, const char *step, int value, bool begins)
{
	if (begins && !strcmp(step, "syscore_suspend"))
		rdmsrq(MSR_PEBS_DATA_CFG, groups_before_sleep);
	else if (begins && !strcmp(step, "syscore_resume"))
		wrmsrq(MSR_PEBS_DATA_CFG, groups_before_sleep);
}

static struct dstrace_probe sleep_probe = {
	"suspend_resume", "PEBS", .on_tracepoint = on_sleep_step
};

/* For every CPU that is online now, and each that comes up. */
int pebs_adaptive_get(struct dstrace_refusal *why)
{
	int state, err;

	if (!is_adaptive())
		return 0;
	err = dstrace_probes_attach(&sleep_probe, 1, why);
	if (err)
		return err;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "dstrace/pebs:online", cpu_comes_up, NULL);
	if (state < 0) {
		dstrace_probes_detach(&sleep_probe, 1);
		return dstrace_refuse(why, state, "cannot hook CPU hotplug (error %d)", state);
	}
	hotplug_state = state;
	return 0;
}

void pebs_adaptive_put(void)
{
	if (!is_adaptive())
		return;
	cpuhp_remove_state_nocalls(hotplug_state);
	dstrace_probes_detach(&sleep_probe, 1);
}
