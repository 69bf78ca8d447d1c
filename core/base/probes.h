/* SPDX-License-Identifier: GPL-2.0 */
/* Probes: the kprobes, ftrace callbacks and tracepoint callbacks that hook the kernel. */
#ifndef DSTRACE_BASE_PROBES_H
#define DSTRACE_BASE_PROBES_H

#include <linux/dstrace.h>
#include <linux/kprobes.h>

/* What a hook is needed for, if only the perf PMU works without it. */
#define DSTRACE_FOR_FOLLOWING	"tracing through /dev/dstrace and the ds_* calls"

/*
 * A place in the kernel that we hook: a tracepoint, whose probe takes a void *
 * and then the tracepoint's arguments, or the entry of a function.
 *
 * @on_entry is a kprobe, which is skipped while another runs on that CPU. So a
 * function that interrupts call needs @on_every_entry, which is slower to detach.
 * Those of one array share an ftrace_ops, and are detached as fast as one.
 */
struct dstrace_probe {
	const char *name;
	const char *needed_for;
	const char *former_name;	/* in older kernels, or NULL */
	bool optional;			/* tracers go on without it */
	void *on_tracepoint;
	kprobe_pre_handler_t on_entry;
	void (*on_every_entry)(void);

	struct tracepoint *tracepoint;
	struct kprobe kprobe;
	unsigned long address;
	struct ftrace_ops *ftrace;	/* only in the first that shares it */
	struct dstrace_probe *sharer;	/* the next, or NULL */
	bool attached;
	int error;			/* why it is among the missing, or 0 */
	struct list_head missing;
};

/**
 * struct dstrace_hook_group - hooks that are attached and detached together
 * @probes: the probes, or NULL
 * @count: how many
 * @setup: if set, called before they are attached
 * @teardown: undoes @setup, after they are detached
 */
struct dstrace_hook_group {
	struct dstrace_probe *probes;
	size_t count;
	int (*setup)(struct dstrace_refusal *why);
	void (*teardown)(void);
};

int dstrace_probes_attach(struct dstrace_probe *probes, size_t count, struct dstrace_refusal *why);
void dstrace_probes_detach(struct dstrace_probe *probes, size_t count);
int dstrace_probes_check(const struct dstrace_probe *probes, size_t count,
			 struct dstrace_refusal *why);
int dstrace_missing_hook(struct dstrace_ioc_missing_hook *hook);

#endif /* DSTRACE_BASE_PROBES_H */
