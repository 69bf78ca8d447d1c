// SPDX-License-Identifier: GPL-2.0
/* Hooking the kernel by name: it exports neither its tracepoints nor these functions. */
#include <linux/string.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "core/probes.h"

/* Any other kprobe is a breakpoint, whose handler runs as an NMI and could take no lock. */
#ifndef CONFIG_KPROBES_ON_FTRACE
#error "dstrace needs a kernel with CONFIG_KPROBES and CONFIG_DYNAMIC_FTRACE"
#endif

static void match_tracepoint(struct tracepoint *tracepoint, void *argument)
{
	struct dstrace_probe *probe = argument;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

static int attach(struct dstrace_probe *probe)
{
	if (probe->on_entry) {
		probe->kprobe = (struct kprobe) {
			.symbol_name	= probe->name,
			.pre_handler	= probe->on_entry,
		};
		return register_kprobe(&probe->kprobe);
	}

	if (!probe->tracepoint)
		for_each_kernel_tracepoint(match_tracepoint, probe);
	if (!probe->tracepoint)
		return -ENOENT;
	return tracepoint_probe_register(probe->tracepoint, probe->on_tracepoint, NULL);
}

int dstrace_probes_attach(struct dstrace_probe *probes, size_t count)
{
	size_t i;
	int err;

	for (i = 0; i < count; i++) {
		err = attach(&probes[i]);
		if (err) {
			pr_err("cannot hook %s: error %d\n", probes[i].name, err);
			dstrace_probes_detach(probes, i);
			return err;
		}
	}
	return 0;
}

struct removal {
	struct work_struct work;
	struct kprobe *kprobe;
};

static void remove_in_worker(struct work_struct *work)
{
	unregister_kprobe(container_of(work, struct removal, work)->kprobe);
}

/*
 * ftrace allocates to remove a probe, and leaves it in place if that fails. The
 * caller may be the OOM killer's victim; a worker's small allocations do not fail.
 */
static void remove_kprobe(struct kprobe *kprobe)
{
	struct removal removal = { .kprobe = kprobe };

	INIT_WORK_ONSTACK(&removal.work, remove_in_worker);
	queue_work(system_unbound_wq, &removal.work);
	flush_work(&removal.work);
	destroy_work_on_stack(&removal.work);
}

/* No probe is running when this returns. */
void dstrace_probes_detach(struct dstrace_probe *probes, size_t count)
{
	bool had_tracepoint = false;

	while (count--) {
		struct dstrace_probe *probe = &probes[count];

		if (probe->on_entry) {
			remove_kprobe(&probe->kprobe);
		} else {
			tracepoint_probe_unregister(probe->tracepoint, probe->on_tracepoint, NULL);
			had_tracepoint = true;
		}
	}
	if (had_tracepoint)
		tracepoint_synchronize_unregister();
}
