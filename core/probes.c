// SPDX-License-Identifier: GPL-2.0
/* Hooking the kernel by name: it exports neither its tracepoints nor these functions. */
#include <linux/ftrace.h>
#include <linux/slab.h>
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

/* ftrace's own search by name takes far longer than that of a kprobe. */
static int find_function(struct dstrace_probe *probe)
{
	int err;

	probe->kprobe = (struct kprobe) {
		.symbol_name	= probe->name,
		.flags		= KPROBE_FLAG_DISABLED,
	};
	err = register_kprobe(&probe->kprobe);
	if (err)
		return err;
	probe->address = (unsigned long)probe->kprobe.addr;
	unregister_kprobe(&probe->kprobe);
	return 0;
}

static void notrace on_ftrace(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			      struct ftrace_regs *regs)
{
	const struct dstrace_probe *probe = ops->private;

	probe->on_every_entry();
}

static void free_ftrace(struct ftrace_ops *ops)
{
	ftrace_free_filter(ops);
	kfree(ops);
}

static int attach_ftrace(struct dstrace_probe *probe)
{
	int err = probe->address ? 0 : find_function(probe);
	struct ftrace_ops *ops;

	if (err)
		return err;
	/* Built in and static, its removal would not wait for calls in progress. */
	ops = kzalloc(sizeof(*ops), GFP_KERNEL);
	if (!ops)
		return -ENOMEM;
	ops->func = on_ftrace;
	ops->private = probe;
	err = ftrace_set_filter_ip(ops, probe->address, 0, 0) ?: register_ftrace_function(ops);
	if (err)
		free_ftrace(ops);
	else
		probe->ftrace = ops;
	return err;
}

static int attach(struct dstrace_probe *probe)
{
	if (probe->on_every_entry)
		return attach_ftrace(probe);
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

		if (probe->on_every_entry) {
			unregister_ftrace_function(probe->ftrace);
			free_ftrace(probe->ftrace);
		} else if (probe->on_entry) {
			remove_kprobe(&probe->kprobe);
		} else {
			tracepoint_probe_unregister(probe->tracepoint, probe->on_tracepoint, NULL);
			had_tracepoint = true;
		}
	}
	if (had_tracepoint)
		tracepoint_synchronize_unregister();
}
