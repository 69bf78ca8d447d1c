// SPDX-License-Identifier: GPL-2.0
/*
 * BTS as a PMU of perf's, which stands in for intel_bts where the kernel has none.
 *
 * Each event has a caller-scheduled tracer from its creation to its end. perf checks permission,
 * follows the task, and pins the module. It starts and stops the event on the target's CPU with
 * interrupts off, and the tracer resides there in between.
 */
#include <linux/module.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "bts/pmu/aux_output.h"
#include "bts/pmu/pmu.h"
#include "core/base/backend.h"
#include "core/base/compat.h"
#include "core/base/perf_events.h"

#define KERNEL_PMU_NAME		"intel_bts"
#define DSTRACE_PMU_NAME		"dstrace_bts"

#define DRAIN_MS_MASK		GENMASK_ULL(15, 0)
#define DEFAULT_DRAIN_MS	10

static bool intel_bts = true;
module_param(intel_bts, bool, 0444);
MODULE_PARM_DESC(intel_bts, "name the perf PMU intel_bts if the kernel has none (default: yes)");

static bool registered;

PMU_FORMAT_ATTR(drain_ms, "config:0-15");

static struct attribute *format_attrs[] = {
	&format_attr_drain_ms.attr,
	NULL
};

static ssize_t driver_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "dstrace\n");
}

static ssize_t record_size_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%zu\n", sizeof(struct dstrace_bts_record));
}

static ssize_t ring_filter_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", !!dstrace_abilities.debugctl.off_kernel);
}

static ssize_t default_drain_ms_show(struct device *dev, struct device_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", DEFAULT_DRAIN_MS);
}

static DEVICE_ATTR_RO(driver);
static DEVICE_ATTR_RO(record_size);
static DEVICE_ATTR_RO(ring_filter);
static DEVICE_ATTR_RO(default_drain_ms);

static struct attribute *caps_attrs[] = {
	&dev_attr_driver.attr,
	&dev_attr_record_size.attr,
	&dev_attr_ring_filter.attr,
	&dev_attr_default_drain_ms.attr,
	NULL
};

static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group caps_group = { .name = "caps", .attrs = caps_attrs };
static const struct attribute_group *attr_groups[] = { &format_group, &caps_group, NULL };

static int check_attr(struct perf_event *event, struct dstrace_refusal *why)
{
	const struct perf_event_attr *attr = &event->attr;

	if (attr->config & ~DRAIN_MS_MASK)
		return dstrace_refuse(why, -EINVAL, "config 0x%llx has bits other than drain_ms",
				      attr->config);
	if (attr->inherit)
		return dstrace_refuse(why, -EINVAL,
				      "it cannot be inherited; use perf record --per-thread, or dstrace record");
	if (has_branch_stack(event))
		return dstrace_refuse(why, -EOPNOTSUPP,
				      "it has no branch stack; leave out -b and -j");
	if (!attr->exclude_kernel && security_locked_down(LOCKDOWN_PERF))
		return dstrace_refuse(why, -EPERM,
				      "the kernel is locked down; trace user mode only, with //u");
	return 0;
}

/* A context that pointed at our PMU could outlive the module, so let a dummy event make it. */
static int make_context(struct task_struct *task, struct dstrace_refusal *why)
{
	struct perf_event *dummy;

	if (!PERF_CONTEXT_HAS_PMU || !task)
		return 0;
	dummy = dstrace_create_dummy_event(task);
	if (IS_ERR(dummy))
		return dstrace_refuse(why, PTR_ERR(dummy), "perf cannot watch the task (error %ld)",
				      PTR_ERR(dummy));
	return perf_event_release_kernel(dummy);
}

static void pmu_destroy(struct perf_event *event)
{
	struct dstrace_pmu_output *output = event->pmu_private;

	/*
	 * If a privileged exec took away the context from make_context(), the new one points at our
	 * PMU for as long as it lives. The module must then stay.
	 */
	if (perf_context_has_pmu_of(event))
		__module_get(THIS_MODULE);
	dstrace_release(output->sink.tracer);
	kfree(output);
}

static int make_tracer(struct perf_event *event, struct dstrace_refusal *why)
{
	const struct dstrace_config config = {
		.unit		= DSTRACE_UNIT_BTS,
		.task		= event->hw.target,
		.cpu		= event->cpu,
		.caller_scheduled		= true,
		.user		= !event->attr.exclude_user,
		.kernel		= !event->attr.exclude_kernel,
		.period_ns	= (event->attr.config ?: DEFAULT_DRAIN_MS) * NSEC_PER_MSEC,
	};
	struct dstrace_pmu_output *output = kmalloc(sizeof(*output), GFP_KERNEL_ACCOUNT);
	struct dstrace_tracer *tracer;

	if (!output)
		return dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
	dstrace_pmu_output_init(output, event);
	tracer = dstrace_request(&config, &output->sink, why);
	if (IS_ERR(tracer)) {
		kfree(output);
		return PTR_ERR(tracer);
	}
	dstrace_start(tracer);
	event->pmu_private = output;
	return 0;
}

static int pmu_event_init(struct perf_event *event)
{
	struct dstrace_refusal why;
	int err;

	if (event->attr.type != event->pmu->type)
		return -ENOENT;

	err = check_attr(event, &why) ?: make_tracer(event, &why);
	if (err)
		goto refuse;
	err = make_context(event->hw.target, &why);
	if (err)
		goto destroy;
	event->hw.state = PERF_HES_STOPPED;
	event->destroy = pmu_destroy;
	return 0;

destroy:
	pmu_destroy(event);
refuse:
	/* perf can pass on only the number, and tells its user to search the log for "perf". */
	pr_info_ratelimited("perf event %s refused: %s\n", event->pmu->name, why.text);
	return err == -EADDRINUSE ? -EBUSY : err;
}

static void pmu_start(struct perf_event *event, int flags)
{
	struct dstrace_pmu_output *output = event->pmu_private;

	if (!(event->hw.state & PERF_HES_STOPPED) || !dstrace_pmu_output_is_mapped(output))
		return;
	event->hw.state = 0;
	dstrace_enter(output->sink.tracer);
}

static void pmu_del(struct perf_event *event, int flags)
{
	struct dstrace_pmu_output *output = event->pmu_private;

	dstrace_leave(output->sink.tracer);
	dstrace_pmu_output_publish(output);
	event->hw.state = PERF_HES_STOPPED;
}

/*
 * Since 6.16 perf throttles a whole group, perhaps in an NMI that came while the CPU was locked. It
 * is another event that interrupts too often, and stopping would leave a hole in the trace.
 */
static void pmu_stop(struct perf_event *event, int flags)
{
	if (event->hw.interrupts == PERF_THROTTLED)
		event->hw.interrupts = 0;
	else
		pmu_del(event, flags);
}

static int pmu_add(struct perf_event *event, int flags)
{
	if (flags & PERF_EF_START)
		pmu_start(event, flags);
	/* perf_event_itrace_started(), which is not exported: perf has announced the task. */
	if (!event->hw.state)
		event->attach_state |= PERF_ATTACH_ITRACE;
	return 0;
}

/* It counts nothing. */
static void pmu_read(struct perf_event *event)
{
}

static void start_if_here(void *argument)
{
	struct perf_event *event = argument;

	if (READ_ONCE(event->oncpu) == smp_processor_id())
		pmu_start(event, 0);
}

/* An event that was enabled before it had an area would wait for its task's next switch. */
static void pmu_event_mapped(struct perf_event *event, struct mm_struct *mm)
{
	int cpu = READ_ONCE(event->oncpu);

	if (cpu >= 0)
		smp_call_function_single(cpu, start_if_here, event, 1);
}

static struct pmu bts_pmu = {
	.module		= THIS_MODULE,
	.capabilities	= PERF_PMU_CAP_ITRACE | PERF_PMU_CAP_EXCLUSIVE,
	.task_ctx_nr	= perf_sw_context,
	.attr_groups	= attr_groups,
	.event_init	= pmu_event_init,
	.event_mapped	= pmu_event_mapped,
	.add		= pmu_add,
	.del		= pmu_del,
	.start		= pmu_start,
	.stop		= pmu_stop,
	.read		= pmu_read,
	.setup_aux	= dstrace_pmu_setup_aux,
	.free_aux	= dstrace_pmu_free_aux,
};

/* The other front ends are of use without this one, so a failure is only reported. */
void __init dstrace_pmu_init(void)
{
	struct dstrace_refusal why;
	const char *name = DSTRACE_PMU_NAME;
	int err;

	if (dstrace_backend_state(DSTRACE_UNIT_BTS, &why) == DSTRACE_STATE_ABSENT)
		return;
	if (intel_bts && dstrace_find_pmu_type(KERNEL_PMU_NAME) == -ENOENT)
		name = KERNEL_PMU_NAME;

	dstrace_ignore_pmu(&bts_pmu);
	err = perf_pmu_register(&bts_pmu, name, -1);
	registered = !err;
	if (err)
		pr_err("cannot register the perf event %s: error %d\n", name, err);
	else
		pr_info("BTS is the perf event %s\n", name);
}

void dstrace_pmu_exit(void)
{
	if (!registered)
		return;
	perf_pmu_unregister(&bts_pmu);
	/* The last area has dropped its reference, but that call may not have returned. */
	synchronize_rcu_tasks();
}
