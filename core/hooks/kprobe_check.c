// SPDX-License-Identifier: GPL-2.0
/*
 * Whether kprobes fire. They can all be disarmed through debugfs, and the kernel
 * tells nobody, so we probe a function of our own and call it.
 */
#include "core/hooks/kprobe_check.h"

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

/* Valid only while a tracer uses HOOK_KPROBE_CHECK. */
bool dstrace_kprobes_are_armed(void)
{
	unsigned long before = hit_count();

	dstrace_kprobe_target();
	return hit_count() != before;
}

const struct dstrace_hook_group dstrace_kprobe_check_hooks = {
	.probes	= &check_probe,
	.count	= 1,
};
