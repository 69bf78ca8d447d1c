/* SPDX-License-Identifier: GPL-2.0 */
#ifndef DSTRACE_PROBES_H
#define DSTRACE_PROBES_H

#include <linux/kprobes.h>

/*
 * A place in the kernel that we hook: a tracepoint, whose probe takes a void *
 * and then the tracepoint's arguments, or the entry of a function.
 */
struct dstrace_probe {
	const char *name;
	void *on_tracepoint;
	kprobe_pre_handler_t on_entry;

	struct tracepoint *tracepoint;
	struct kprobe kprobe;
};

int dstrace_probes_attach(struct dstrace_probe *probes, size_t count);
void dstrace_probes_detach(struct dstrace_probe *probes, size_t count);

#endif /* DSTRACE_PROBES_H */
