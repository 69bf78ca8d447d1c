/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_PROBES_H
#define DSTRACE_PROBES_H

#include <linux/kprobes.h>

/*
 * A place in the kernel that we hook: a tracepoint, whose probe takes a void *
 * and then the tracepoint's arguments, or the entry of a function.
 *
 * @on_entry is a kprobe, which is skipped while another runs on that CPU. So a
 * function that interrupts call needs @on_every_entry, which is slower to detach.
 */
struct dstrace_probe {
	const char *name;
	void *on_tracepoint;
	kprobe_pre_handler_t on_entry;
	void (*on_every_entry)(void);

	struct tracepoint *tracepoint;
	struct kprobe kprobe;
	unsigned long address;
	struct ftrace_ops *ftrace;
};

int dstrace_probes_attach(struct dstrace_probe *probes, size_t count);
void dstrace_probes_detach(struct dstrace_probe *probes, size_t count);

#endif /* DSTRACE_PROBES_H */
