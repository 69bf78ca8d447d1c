// SPDX-License-Identifier: GPL-2.0
/*
 * Whether kprobes fire. They can all be disarmed through debugfs, and the kernel
 * tells nobody, so we probe a function of our own and call it.
 */
#include "core/base/probes.h"
#include "core/percpu/tracer.h"

static atomic_long_t hits;

static noinline void dstrace_canary(void)
{
	/* Or the compiler would drop the call. */
	barrier();
}

static int count_hit(struct kprobe *probe, struct pt_regs *regs)
{
	atomic_long_inc(&hits);
	return 0;
}

static struct dstrace_probe canary = {
	"dstrace_canary", DSTRACE_FOR_FOLLOWING, .on_entry = count_hit
};

/* Inside another kprobe's handler, ours counts as missed. */
static unsigned long signs_of_life(void)
{
	return atomic_long_read(&hits) + READ_ONCE(canary.kprobe.nmissed);
}

/* While there is a tracer. */
bool dstrace_kprobes_are_armed(void)
{
	unsigned long before = signs_of_life();

	dstrace_canary();
	return signs_of_life() != before;
}

int dstrace_canary_get(struct dstrace_refusal *why)
{
	return dstrace_probes_attach(&canary, 1, why);
}

void dstrace_canary_put(void)
{
	dstrace_probes_detach(&canary, 1);
}
