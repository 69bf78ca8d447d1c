// SPDX-License-Identifier: GPL-2.0
/*
 * The Debug Store area, borrowed from perf.
 *
 * perf owns IA32_DS_AREA, and keeps it right across hotplug and resume. While
 * any hardware event exists it also has buffers in each CPU's entry area, the
 * only memory that PTI maps in user mode. So we hold one such event, disabled:
 * the anchor.
 */
#include <linux/perf_event.h>

#include "core/guard.h"
#include "ds/area.h"

static struct perf_event *anchor;
static unsigned int users;

int dstrace_ds_get(struct dstrace_refusal *why)
{
	/* The reservation outlives the anchor's CPU, should that go offline. */
	if (!users)
		anchor = dstrace_create_disabled_event(PERF_TYPE_HARDWARE,
						       PERF_COUNT_HW_INSTRUCTIONS);
	if (IS_ERR(anchor))
		return dstrace_refuse(why, -EOPNOTSUPP,
				      "perf has no working PMU here (error %ld), and so no Debug Store area; see 'dmesg | grep Performance'",
				      PTR_ERR(anchor));
	users++;
	return 0;
}

/* Every unit has stopped: the buffers may be unmapped now. */
void dstrace_ds_put(void)
{
	if (!--users)
		perf_event_release_kernel(anchor);
}
