/* SPDX-License-Identifier: GPL-2.0 */
/* The groups of hooks, and the sets of them that tracers need. */
#ifndef DSTRACE_HOOKS_GROUPS_H
#define DSTRACE_HOOKS_GROUPS_H

#include <linux/bits.h>
#include <linux/dstrace.h>

/* The groups of hooks, in the order of attaching. A set of them has a bit for each. */
enum {
	HOOK_NMI,
	HOOK_SWITCH,
	HOOK_HOTPLUG,
	HOOK_CRASH,
	HOOK_SIDEBAND,
	HOOK_KPROBE_CHECK,
	HOOK_MMAP,
	HOOK_DATA_MAPS,
	HOOK_PAUSE,
	HOOK_CODE_WRITES,
	HOOK_NEW_PROCESS,
	HOOK_KERNEL_TEXT,
	HOOK_MM_RELEASE,
	NR_HOOKS
};

#define HAS_KDUMP	(IS_ENABLED(CONFIG_KEXEC_CORE) && IS_ENABLED(CONFIG_CRASH_DUMP))
#define BASIC_HOOKS	(BIT(HOOK_NMI) | BIT(HOOK_HOTPLUG) | (HAS_KDUMP ? BIT(HOOK_CRASH) : 0))
#define FOLLOWING_HOOKS	(BASIC_HOOKS | BIT(HOOK_SWITCH) | BIT(HOOK_SIDEBAND) | \
			 BIT(HOOK_KPROBE_CHECK))
#define CODE_HOOKS	(BIT(HOOK_CODE_WRITES) | BIT(HOOK_NEW_PROCESS) | BIT(HOOK_MM_RELEASE))
#define DEVICE_HOOKS	(FOLLOWING_HOOKS | BIT(HOOK_MMAP))

unsigned long dstrace_hooks_for(const struct dstrace_config *config);

/* Under tracer_mutex. */
int dstrace_hooks_get(unsigned long set, struct dstrace_refusal *why);
void dstrace_hooks_put(unsigned long set);

#endif /* DSTRACE_HOOKS_GROUPS_H */
