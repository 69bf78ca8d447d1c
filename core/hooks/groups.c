// SPDX-License-Identifier: GPL-2.0
/*
 * Which groups of hooks a tracer needs. A group is attached for the first tracer that needs it
 * and detached after the last, so a module with no tracer hooks nothing.
 */
#include "core/hooks/code_writes.h"
#include "core/hooks/cpu.h"
#include "core/hooks/groups.h"
#include "core/hooks/jit_code.h"
#include "core/hooks/kernel_text.h"
#include "core/hooks/kprobe_check.h"
#include "core/hooks/mapping_log.h"
#include "core/hooks/mappings.h"
#include "core/hooks/pause.h"
#include "core/hooks/sideband.h"
#include "core/hooks/task.h"
#include "core/percpu/interrupt.h"
#include "core/percpu/tracepoints.h"

static const struct dstrace_hook_group *const groups[NR_HOOKS] = {
	[HOOK_NMI]		= &dstrace_nmi_hooks,
	[HOOK_SWITCH]		= &dstrace_switch_hooks,
	[HOOK_HOTPLUG]		= &dstrace_hotplug_hooks,
	[HOOK_CRASH]		= &dstrace_crash_hooks,
	[HOOK_SIDEBAND]		= &dstrace_sideband_hooks,
	[HOOK_KPROBE_CHECK]	= &dstrace_kprobe_check_hooks,
	[HOOK_MMAP]		= &dstrace_mmap_hooks,
	[HOOK_DATA_MAPS]	= &dstrace_data_map_hooks,
	[HOOK_PAUSE]		= &dstrace_pause_hooks,
	[HOOK_CODE_WRITES]	= &dstrace_code_write_hooks,
	[HOOK_NEW_PROCESS]	= &dstrace_new_process_hooks,
	[HOOK_KERNEL_TEXT]	= &dstrace_kernel_text_hooks,
	[HOOK_MM_RELEASE]	= &dstrace_mm_release_hooks,
};

static unsigned int users[NR_HOOKS];

/*
 * A script on the tracepoint dstrace_branch needs HOOK_MM_RELEASE, and gets it only if the script
 * is attached before the tracer is made. The tracepoint's registration callback cannot attach it,
 * because ftrace takes the locks involved in the opposite order.
 */
unsigned long dstrace_hooks_for(const struct dstrace_config *config)
{
	return (config->caller_scheduled ? BASIC_HOOKS : FOLLOWING_HOOKS) |
	       (config->mappings ? BIT(HOOK_MMAP) : 0) | (config->user_code ? CODE_HOOKS : 0) |
	       (config->kernel_code ? BIT(HOOK_KERNEL_TEXT) : 0) |
	       (config->data_maps ? BIT(HOOK_DATA_MAPS) : 0) |
	       (config->pauses ? BIT(HOOK_PAUSE) : 0) |
	       (trace_dstrace_branch_enabled() ? BIT(HOOK_MM_RELEASE) : 0);
}

static int attach_group(const struct dstrace_hook_group *group, struct dstrace_refusal *why)
{
	int err = group->setup ? group->setup(why) : 0;

	if (err)
		return err;
	err = dstrace_probes_attach(group->probes, group->count, why);
	if (err && group->teardown)
		group->teardown();
	return err;
}

static void detach_group(const struct dstrace_hook_group *group)
{
	dstrace_probes_detach(group->probes, group->count);
	if (group->teardown)
		group->teardown();
}

void dstrace_hooks_put(unsigned long set)
{
	unsigned int i = NR_HOOKS;

	while (i--)
		if ((set & BIT(i)) && !--users[i])
			detach_group(groups[i]);
}

int dstrace_hooks_get(unsigned long set, struct dstrace_refusal *why)
{
	unsigned int i;
	int err;

	for_each_set_bit(i, &set, NR_HOOKS) {
		err = users[i] ? 0 : attach_group(groups[i], why);
		if (err) {
			dstrace_hooks_put(set & (BIT(i) - 1));
			return err;
		}
		users[i]++;
	}
	return 0;
}

/* Returns -ENOENT if a hook that every tracer of /dev/dstrace needs was missing when last tried. */
int dstrace_hooks_allow_device(struct dstrace_refusal *why)
{
	unsigned long set = DEVICE_HOOKS;
	unsigned int i;

	for_each_set_bit(i, &set, NR_HOOKS)
		if (dstrace_probes_check(groups[i]->probes, groups[i]->count, why))
			return -ENOENT;
	return 0;
}
