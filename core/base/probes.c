// SPDX-License-Identifier: GPL-2.0
/*
 * Hooking the kernel by name: it exports neither its tracepoints nor these functions. Names change,
 * so each hook whose last attach failed is kept in a list, for the user to see.
 */
#include <linux/ftrace.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

#include "core/base/compat.h"
#include "core/base/probes.h"

/* Any other kprobe is a breakpoint, whose handler runs as an NMI and could take no lock. */
#ifndef CONFIG_KPROBES_ON_FTRACE
#error "dstrace needs a kernel with CONFIG_KPROBES and CONFIG_DYNAMIC_FTRACE"
#endif

static LIST_HEAD(missing_hooks);
static DEFINE_MUTEX(missing_mutex);

static void match_tracepoint(struct tracepoint *tracepoint, void *argument)
{
	struct dstrace_probe *probe = argument;

	if (!strcmp(tracepoint->name, probe->name))
		probe->tracepoint = tracepoint;
}

/* Finds the address through a disabled kprobe, since ftrace's search by name is far slower. */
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
	const struct dstrace_probe *probe;

	for (probe = ops->private; probe; probe = READ_ONCE(probe->sharer))
		if (probe->address == ip)
			probe->on_every_entry();
}

static void free_ftrace(struct ftrace_ops *ops)
{
	ftrace_free_filter(ops);
	kfree(ops);
}

static int share_ftrace(struct dstrace_probe *probe, struct dstrace_probe *first)
{
	probe->sharer = first->sharer;
	/* The ops are in use: on_ftrace() must see the rest of the chain behind the new link. */
	smp_store_release(&first->sharer, probe);
	return ftrace_set_filter_ip(first->ftrace, probe->address, 0, 0);
}

/* @first is an attached probe of the same kind, or NULL. */
static int attach_ftrace(struct dstrace_probe *probe, struct dstrace_probe *first)
{
	int err = probe->address ? 0 : find_function(probe);
	struct ftrace_ops *ops;

	if (err)
		return err;
	if (first)
		return share_ftrace(probe, first);
	/*
	 * Allocated, because ftrace does not wait for calls in progress when it removes a static
	 * ftrace_ops of built-in code.
	 */
	ops = kzalloc(sizeof(*ops), GFP_KERNEL);
	if (!ops)
		return -ENOMEM;
	ops->func = on_ftrace;
	ops->private = probe;
	probe->sharer = NULL;
	err = ftrace_set_filter_ip(ops, probe->address, 0, 0) ?: register_ftrace_function(ops);
	if (err)
		free_ftrace(ops);
	else
		probe->ftrace = ops;
	return err;
}

static int attach_kprobe(struct dstrace_probe *probe, const char *name)
{
	probe->kprobe = (struct kprobe) { .symbol_name = name, .pre_handler = probe->on_entry };
	return register_kprobe(&probe->kprobe);
}

static int attach(struct dstrace_probe *probe, struct dstrace_probe *first_ftrace)
{
	int err;

	if (probe->on_every_entry)
		return attach_ftrace(probe, first_ftrace);
	if (probe->on_entry) {
		err = attach_kprobe(probe, probe->name);
		if (err == -ENOENT && probe->former_name)
			err = attach_kprobe(probe, probe->former_name);
		return err;
	}

	if (!probe->tracepoint)
		for_each_kernel_tracepoint(match_tracepoint, probe);
	if (!probe->tracepoint)
		return -ENOENT;
	return tracepoint_probe_register(probe->tracepoint, probe->on_tracepoint, NULL);
}

static void note_outcome(struct dstrace_probe *probe, int err)
{
	mutex_lock(&missing_mutex);
	if (err && !probe->error) {
		pr_err("cannot hook %s (error %d), needed for %s\n", probe->name, err,
		       probe->needed_for);
		list_add_tail(&probe->missing, &missing_hooks);
	} else if (!err && probe->error) {
		list_del(&probe->missing);
	}
	probe->error = err;
	mutex_unlock(&missing_mutex);
}

static int refuse_for_missing(const struct dstrace_probe *probe, int err,
			      struct dstrace_refusal *why)
{
	return dstrace_refuse(why, -ENOENT,
			      "cannot hook %s in this kernel (error %d); a newer dstrace may know it",
			      probe->name, err);
}

/* Attaches all or none, optional probes aside. Returns -ENOMEM, or -ENOENT if one is missing. */
int dstrace_probes_attach(struct dstrace_probe *probes, size_t count, struct dstrace_refusal *why)
{
	struct dstrace_probe *probe, *first_ftrace = NULL;
	int result = 0, err;

	/* Go on after a missing probe, so that the user is told of them all. */
	for (probe = probes; probe < probes + count; probe++) {
		err = attach(probe, first_ftrace);
		probe->attached = !err;
		if (probe->ftrace)
			first_ftrace = probe;
		if (err == -ENOMEM) {
			result = dstrace_refuse(why, err, "the kernel is out of memory");
			continue;
		}
		note_outcome(probe, err);
		if (err && !probe->optional)
			result = refuse_for_missing(probe, err, why);
	}
	if (result)
		dstrace_probes_detach(probes, count);
	return result;
}

/* Returns -ENOENT if a probe that is not optional was missing when it was last tried. */
int dstrace_probes_check(const struct dstrace_probe *probes, size_t count,
			 struct dstrace_refusal *why)
{
	const struct dstrace_probe *probe;
	int result = 0;

	mutex_lock(&missing_mutex);
	for (probe = probes; probe < probes + count; probe++)
		if (probe->error && !probe->optional)
			result = refuse_for_missing(probe, probe->error, why);
	mutex_unlock(&missing_mutex);
	return result;
}

/* Describes the missing hook at @hook->index, or returns -ENOENT. */
int dstrace_missing_hook(struct dstrace_ioc_missing_hook *hook)
{
	struct dstrace_probe *probe;
	int err = -ENOENT;
	u32 index = 0;

	mutex_lock(&missing_mutex);
	list_for_each_entry(probe, &missing_hooks, missing) {
		if (index++ != hook->index)
			continue;
		strscpy_pad(hook->name, probe->name, sizeof(hook->name));
		strscpy_pad(hook->needed_for, probe->needed_for, sizeof(hook->needed_for));
		err = 0;
	}
	mutex_unlock(&missing_mutex);
	return err;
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
	queue_work(system_dfl_wq, &removal.work);
	flush_work(&removal.work);
	destroy_work_on_stack(&removal.work);
}

/* No probe is running when this returns. */
void dstrace_probes_detach(struct dstrace_probe *probes, size_t count)
{
	bool had_tracepoint = false;

	while (count--) {
		struct dstrace_probe *probe = &probes[count];

		if (!probe->attached)
			continue;
		if (probe->ftrace) {
			unregister_ftrace_function(probe->ftrace);
			free_ftrace(probe->ftrace);
			probe->ftrace = NULL;
		} else if (probe->on_entry) {
			remove_kprobe(&probe->kprobe);
		} else if (probe->on_tracepoint) {
			tracepoint_probe_unregister(probe->tracepoint, probe->on_tracepoint, NULL);
			had_tracepoint = true;
		}
	}
	if (had_tracepoint)
		tracepoint_synchronize_unregister();
}
