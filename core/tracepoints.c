// SPDX-License-Identifier: GPL-2.0
/*
 * The tracepoints, and a drain for their sake: a script may read the instruction
 * at a branch, so it must see a program's last ones before exec or exit unmaps them.
 *
 * A tracer takes these hooks if a script is attached when it is made. The
 * tracepoint's own callback cannot: ftrace takes their locks in the other order.
 */
#include "core/probes.h"
#include "core/tracer.h"

#define CREATE_TRACE_POINTS
#include "core/tracepoints.h"

static int before_unmap(struct kprobe *probe, struct pt_regs *regs)
{
	dstrace_drain_here(DSTRACE_UNIT_BTS);
	return 0;
}

static struct dstrace_probe probes[] = {
	{ "exec_mm_release", .on_entry = before_unmap },
	{ "exit_mm_release", .on_entry = before_unmap },
};

int dstrace_unmap_hooks_get(void)
{
	return dstrace_probes_attach(probes, ARRAY_SIZE(probes));
}

void dstrace_unmap_hooks_put(void)
{
	dstrace_probes_detach(probes, ARRAY_SIZE(probes));
}
