// SPDX-License-Identifier: GPL-2.0
/* The option oops_branches: an oops or panic prints the kernel branches that led to it. */
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/sched.h>

#include "bts/oops/record.h"
#include "bts/oops/report.h"
#include "core/base/compat.h"
#include "core/base/probes.h"

static unsigned int oops_branches;
module_param(oops_branches, uint, 0444);
MODULE_PARM_DESC(oops_branches, "print this many branches at an oops or panic (0: off; up to 1024)");

struct reports {
	bool panicked;
	pid_t oopsed;
	u64 quiet_until;	/* in jiffies */
};

static DEFINE_PER_CPU(struct reports, reports);
static bool watching;

static void print_step(const struct oops_step *step)
{
	if (step->kind == OOPS_GAP)
		pr_alert("  (some were lost here)\n");
	else if (step->kind == OOPS_SWITCH)
		pr_alert("  (a switch: the branches above are those of pid %lu)\n", step->from);
	else
		pr_alert("  %pS -> %pS\n", (void *)step->from, (void *)step->to);
	if (step->left_out)
		pr_alert("  (%u in interrupts are left out)\n", step->left_out);
	if (step->slept)
		pr_alert("  (a fault or interrupt in which other tasks ran is left out)\n");
}

static void print_branches(const struct oops_excerpt *excerpt, unsigned long ip)
{
	unsigned int i, branches = 0;

	if (!excerpt) {
		pr_alert("the branches before %pS were not recorded\n", (void *)ip);
		return;
	}
	for (i = 0; i < excerpt->count; i++)
		branches += excerpt->steps[i].kind == OOPS_BRANCH;
	pr_alert("last %u branches on CPU %d, oldest first:\n", branches, smp_processor_id());
	while (i--)
		print_step(&excerpt->steps[i]);
	pr_alert("and on to %pS\n", (void *)ip);
}

static int on_die(struct notifier_block *block, unsigned long event, void *argument)
{
	struct die_args *die = argument;
	unsigned long ip;

	if (event != DIE_OOPS)
		return NOTIFY_DONE;
	ip = instruction_pointer(die->regs);
	print_branches(oops_branches_before_exception(ip), ip);
	/* If the oops turns into a panic, the way there is of no interest. */
	this_cpu_write(reports.oopsed, task_pid_nr(current));
	this_cpu_ptr(&reports)->quiet_until = get_jiffies_64() + HZ;
	oops_recorder_resume();
	return NOTIFY_DONE;
}

/* Not from a panic notifier: kdump leaves before those run. */
static int on_panic(struct kprobe *probe, struct pt_regs *regs)
{
	struct reports *cpu = this_cpu_ptr(&reports);
	unsigned long function = (unsigned long)probe->addr;
	const struct oops_excerpt *excerpt;

	/* Most panics pass both probes. */
	if (cpu->panicked)
		return 0;
	cpu->panicked = true;
	excerpt = oops_branches_up_to_call(function);
	if (cpu->oopsed != task_pid_nr(current) ||
	    time_after_eq64(get_jiffies_64(), cpu->quiet_until))
		print_branches(excerpt, function);
	return 0;
}

static struct dstrace_probe probes[] = {
	{ "panic", "oops_branches", .on_entry = on_panic },
	{ COMMON_PANIC, "oops_branches", .former_name = FORMER_COMMON_PANIC, .on_entry = on_panic },
};

static struct notifier_block die_notifier = { .notifier_call = on_die };

static int start_watching(struct dstrace_refusal *why)
{
	int err;

	if (oops_branches > OOPS_MAX_BRANCHES)
		return dstrace_refuse(why, -EINVAL, "it can be at most %d", OOPS_MAX_BRANCHES);
	err = oops_recorders_start(oops_branches, why) ?:
	      dstrace_probes_attach(probes, ARRAY_SIZE(probes), why);
	if (err)
		return err;
	register_die_notifier(&die_notifier);
	watching = true;
	return 0;
}

void __init dstrace_oops_init(void)
{
	struct dstrace_refusal why;

	if (!oops_branches)
		return;
	if (start_watching(&why)) {
		pr_err("oops_branches is off: %s\n", why.text);
		dstrace_oops_exit();
		return;
	}
	pr_info("recording kernel branches; an oops or panic prints the last %u\n", oops_branches);
}

void dstrace_oops_exit(void)
{
	if (watching) {
		unregister_die_notifier(&die_notifier);
		dstrace_probes_detach(probes, ARRAY_SIZE(probes));
	}
	oops_recorders_end();
}
