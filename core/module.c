// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. This is the only file that lists the backends and the front ends. */
#include <linux/module.h>
#include <linux/slab.h>

#include "bts/bts.h"
#include "bts/oops/report.h"
#include "bts/pmu/pmu.h"
#include "core/base/task_work.h"
#include "core/device/device.h"
#include "core/handle/lifecycle.h"
#include "core/log_only.h"
#include "pebs/pebs.h"
#include "pt/pt.h"
#include "selftest/ds_selftest.h"

/* The list of backends. It has no default, so a value of the enum that is missing is an error. */
static __always_inline struct dstrace_backend *backend_for(enum dstrace_unit unit)
{
	switch (unit) {
	case DSTRACE_UNIT_NONE:
		return &dstrace_log_only_backend;
	case DSTRACE_UNIT_BTS:
		return &dstrace_bts_backend;
	case DSTRACE_UNIT_PT:
		return &dstrace_pt_backend;
	case DSTRACE_UNIT_PEBS:
		return &dstrace_pebs_backend;
	}
	return NULL;
}

static void __init register_backends(void)
{
	unsigned int unit;

	BUILD_BUG_ON(backend_for(DSTRACE_MAX_BACKENDS));
	for (unit = 0; backend_for(unit); unit++)
		dstrace_backend_register(backend_for(unit));
}

static int __init dstrace_init(void)
{
	struct dstrace_report report;
	int err;

	dstrace_abilities_init();
	register_backends();
	dstrace_tracers_init();
	err = ds_selftest(&report);
	if (err)
		goto end_tracers;
	kvfree(report.ktap);

	dstrace_oops_init();
	err = dstrace_device_init();
	if (err)
		goto stop_oops;
	dstrace_pmu_init();
	return 0;

stop_oops:
	dstrace_oops_exit();
end_tracers:
	dstrace_tracers_exit();
	return err;
}

/* Descriptors, task work, perf events and users of the ds_* calls all pin the module. */
static void __exit dstrace_exit(void)
{
	dstrace_pmu_exit();
	dstrace_device_exit();
	dstrace_oops_exit();
	dstrace_task_work_exit();
	dstrace_tracers_exit();
}

/* Built in, it needs perf's PMUs, kprobes and every CPU. */
late_initcall(dstrace_init);
module_exit(dstrace_exit);

MODULE_DESCRIPTION("Branch tracing with Intel's Debug Store and Processor Trace");
MODULE_LICENSE("GPL");
