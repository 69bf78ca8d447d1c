// SPDX-License-Identifier: GPL-2.0
/*
 * The Debug Store area, borrowed from perf.
 *
 * perf owns IA32_DS_AREA, and keeps it right across hotplug and resume. While
 * any hardware event exists it also has buffers in each CPU's entry area, the
 * only memory that PTI maps in user mode. So we hold one such event, disabled:
 * the anchor.
 */
#include <linux/cpu.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include "core/backend.h"
#include "ds/area.h"

static struct perf_event *anchor;
static unsigned int users;

static long create_anchor(void *unused)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_HARDWARE,
		.size		= sizeof(attr),
		.config		= PERF_COUNT_HW_INSTRUCTIONS,
		.disabled	= 1,
	};

	anchor = perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);
	return PTR_ERR_OR_ZERO(anchor);
}

int dstrace_ds_get(struct dstrace_refusal *why)
{
	long err;

	if (!users) {
		/*
		 * In a worker, since perf would refuse a CPU event to an ordinary caller.
		 * The reservation outlives that CPU, should it go offline.
		 */
		cpus_read_lock();
		err = work_on_cpu(cpumask_first(cpu_online_mask), create_anchor, NULL);
		cpus_read_unlock();
		if (err)
			return dstrace_refuse(why, -EOPNOTSUPP,
					      "perf has no working PMU here (error %ld), and so no Debug Store area; see 'dmesg | grep Performance'",
					      err);
	}
	users++;
	return 0;
}

/* Every unit has stopped: the buffers may be unmapped now. */
void dstrace_ds_put(void)
{
	if (!--users)
		perf_event_release_kernel(anchor);
}
