// SPDX-License-Identifier: GPL-2.0
/*
 * Whether kprobes fire. They can all be disarmed through debugfs, and the kernel
 * tells nobody, so we probe a function of our own and call it.
 */
#include "core/base/probes.h"
#include "core/percpu/tracer.h"

static atomic_long_t hits;

static noinline void dstrace_kprobe_target(void)
{
	/* Or the compiler would drop the call. */
	barrier();
}

static int count_hit(struct kprobe *probe, struct pt_regs *regs)
{
	atomic_long_inc(&hits);
	return 0;
}

static struct dstrace_probe check_probe = {
	"dstrace_kprobe_target", DSTRACE_FOR_FOLLOWING, .on_entry = count_hit
};

/* Inside another kprobe's handler, ours counts as missed. */
static unsigned long hit_count(void)
{
	return atomic_long_read(&hits) + READ_ONCE(check_probe.kprobe.nmissed);
}

/* While there is a tracer. */
bool dstrace_kprobes_are_armed(void)
{
	unsigned long before = hit_count();

	dstrace_kprobe_target();
	return hit_count() != before;
}

int dstrace_canary_get(struct dstrace_refusal *why)
{
	return dstrace_probes_attach(&check_probe, 1, why);
}

void dstrace_canary_put(void)
{
	dstrace_probes_detach(&check_probe, 1);
}
