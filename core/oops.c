// SPDX-License-Identifier: GPL-2.0
/*
 * A flight recorder of every CPU's kernel branches, printed at an oops or panic.
 *
 * Printing takes far more branches than a ring holds, so the ring is frozen or
 * copied before the kernel prints anything. The handler's branches are then
 * cut off at the record of the exception itself. Interrupts that have returned
 * are left out: a single one, even our own, would fill the report.
 */
#include <linux/dstrace.h>
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <asm/desc.h>

#include "core/address.h"
#include "core/compat.h"
#include "core/oops.h"
#include "core/probes.h"
#include "core/ring.h"

#define MAX_BRANCHES	1024

/* From a fault to oops_enter() takes a few hundred branches, more in a debug kernel. */
#define RING_RECORDS	(MAX_BRANCHES + 8192)

/* With IBT a function's kprobe sits after its ENDBR. */
#define ENTRY_SLACK	4

#define REX_W		0x48
#define OPCODE_IRET	0xcf

static unsigned int oops_branches;
module_param(oops_branches, uint, 0444);
MODULE_PARM_DESC(oops_branches, "print this many branches at an oops or panic (0: off; up to 1024)");

struct branch {
	unsigned long from, to;
	unsigned int left_out;	/* so many came next, in interrupts */
};

/* The branches before an exception or a call at @ip. */
struct history {
	bool valid;
	pid_t pid;
	unsigned long ip;
	u64 position;	/* of that event in the ring */
	unsigned int count;
	struct branch branches[MAX_BRANCHES];	/* newest first */
};

struct recorder {
	struct dstrace_sink sink;
	struct dstrace_ring ring;
	struct dstrace_ring_state state;
	struct dstrace_bts_record records[RING_RECORDS];

	struct history saved;
	bool panicked;
	pid_t oopsed;
	unsigned long quiet_until;
};

static DEFINE_PER_CPU(struct recorder *, recorders);
static bool watching;

static void recorder_write(struct dstrace_sink *sink, const void *records, size_t size)
{
	dstrace_ring_write(&container_of(sink, struct recorder, sink)->ring, records, size);
}

/* A gap shows as a record of zeros. */
static void recorder_log(struct dstrace_sink *sink, struct dstrace_log_header *record)
{
	static const struct dstrace_bts_record gap;

	if (record->type == DSTRACE_LOG_GAP)
		recorder_write(sink, &gap, sizeof(gap));
}

static const struct dstrace_sink_ops recorder_ops = {
	.write	= recorder_write,
	.log	= recorder_log,
};

static const struct dstrace_bts_record *record_by_age(const struct recorder *recorder, size_t age)
{
	size_t next = recorder->ring.offset / sizeof(recorder->records[0]);

	return &recorder->records[(next + RING_RECORDS - 1 - age) % RING_RECORDS];
}

static bool is_iret(unsigned long address)
{
	u8 code[2];

	return !copy_from_kernel_nofault(code, (void *)address, sizeof(code)) &&
	       code[IS_ENABLED(CONFIG_X86_64) && code[0] == REX_W] == OPCODE_IRET;
}

static bool is_in_idt(unsigned long address)
{
	struct desc_ptr idt;
	size_t i;

	store_idt(&idt);
	for (i = 0; i < (idt.size + 1) / sizeof(gate_desc); i++) {
		gate_desc gate;

		if (!copy_from_kernel_nofault(&gate, (gate_desc *)idt.address + i, sizeof(gate)) &&
		    gate_offset(&gate) == address)
			return true;
	}
	return false;
}

/* How many records an interrupt took, if the one of @age ends it and the ring has them all. */
static size_t interrupt_length(const struct recorder *recorder, size_t age, size_t kept)
{
	const struct dstrace_bts_record *last = record_by_age(recorder, age);
	unsigned int depth = 1;
	size_t length;

	if (!is_iret(last->from))
		return 0;
	for (length = 2; age + length <= kept; length++) {
		const struct dstrace_bts_record *record = record_by_age(recorder, age + length - 1);

		if (!record->from && !record->to)
			break;
		/* Others may have come and gone at the same place. */
		if (record->to == last->to && is_iret(record->from))
			depth++;
		else if (record->from == last->to && is_in_idt(record->to) && !--depth)
			return length;
	}
	return 0;
}

static void save_from_age(struct recorder *recorder, size_t age, size_t kept)
{
	/* A read of code that has gone changes CR2, which the oops has yet to print. */
	unsigned long cr2 = native_read_cr2();
	unsigned int count = 0, left_out = 0;

	while (age < kept && count < oops_branches) {
		const struct dstrace_bts_record *record = record_by_age(recorder, age);
		size_t length = interrupt_length(recorder, age, kept);

		age += length ?: 1;
		left_out += length;
		if (length)
			continue;
		recorder->saved.branches[count++] =
			(struct branch) { record->from, record->to, left_out };
		left_out = 0;
	}
	recorder->saved.count = count;
	if (native_read_cr2() != cr2)
		native_write_cr2(cr2);
}

static bool is_history_of(const struct history *history, unsigned long ip)
{
	return history->valid && history->ip == ip && history->pid == task_pid_nr(current);
}

/* Saves the branches before an exception at @ip, or up to a call of the function there. */
static void save_branches(struct recorder *recorder, unsigned long ip, bool call)
{
	size_t kept = recorder->ring.kept / sizeof(recorder->records[0]);
	struct history *saved = &recorder->saved;
	u64 address = dstrace_address(ip), position;
	size_t age;

	for (age = 0; age < kept; age++) {
		const struct dstrace_bts_record *record = record_by_age(recorder, age);

		if (record->to &&
		    (call ? address - record->to <= ENTRY_SLACK : record->from == address))
			break;
	}
	position = recorder->ring.head - age * sizeof(recorder->records[0]);
	/* An earlier copy of the same reaches further back. */
	if (age == kept || (is_history_of(saved, ip) && saved->position == position))
		return;

	saved->valid = true;
	saved->pid = task_pid_nr(current);
	saved->ip = ip;
	saved->position = position;
	save_from_age(recorder, age + !call, kept);
}

static void print_branches(const struct history *history, unsigned long ip)
{
	unsigned int i = history->count;

	if (!is_history_of(history, ip)) {
		pr_alert("the branches before %pS were not recorded\n", (void *)ip);
		return;
	}
	pr_alert("last %u branches on CPU %d, oldest first:\n", i, smp_processor_id());
	while (i--) {
		const struct branch *branch = &history->branches[i];

		if (branch->from || branch->to)
			pr_alert("  %pS -> %pS\n", (void *)branch->from, (void *)branch->to);
		else
			pr_alert("  (some were lost here)\n");
		if (branch->left_out)
			pr_alert("  (%u in interrupts are left out)\n", branch->left_out);
	}
	pr_alert("and on to %pS\n", (void *)ip);
}

/* For an exception at @ip that may yet turn out to be harmless. */
static void save_in_case(unsigned long ip)
{
	struct recorder *recorder = this_cpu_read(recorders);

	/* Stopped, it is in the midst of an oops or of another save. */
	if (!recorder || !dstrace_is_started(recorder->sink.tracer))
		return;
	dstrace_stop(recorder->sink.tracer);
	recorder->saved.valid = false;
	save_branches(recorder, ip, false);
	dstrace_start(recorder->sink.tracer);
}

/* BUG() prints before it oopses, and a WARN() comes this way too and goes on. */
static int on_report_bug(struct kprobe *probe, struct pt_regs *regs)
{
	save_in_case(regs_get_kernel_argument(regs, 0));
	return 0;
}

/*
 * For these faults, NULL pointers among them, the handler turns interrupts on again, and one of
 * those can overwrite the whole ring. A fault inside an NMI or our own lock is never among them.
 */
static void on_page_fault(void *unused, unsigned long address, struct pt_regs *regs,
			  unsigned long error_code)
{
	if (address < TASK_SIZE_MAX && regs->flags & X86_EFLAGS_IF)
		save_in_case(instruction_pointer(regs));
}

static int on_oops_enter(struct kprobe *probe, struct pt_regs *regs)
{
	struct recorder *recorder = this_cpu_read(recorders);

	if (recorder)
		dstrace_stop(recorder->sink.tracer);
	return 0;
}

static int on_die(struct notifier_block *block, unsigned long event, void *argument)
{
	struct recorder *recorder = this_cpu_read(recorders);
	struct die_args *die = argument;

	if (event != DIE_OOPS || !recorder)
		return NOTIFY_DONE;
	save_branches(recorder, instruction_pointer(die->regs), false);
	print_branches(&recorder->saved, instruction_pointer(die->regs));
	/* If the oops turns into a panic, the way there is of no interest. */
	recorder->oopsed = task_pid_nr(current);
	recorder->quiet_until = jiffies + HZ;
	dstrace_start(recorder->sink.tracer);
	return NOTIFY_DONE;
}

/* Not from a panic notifier: kdump leaves before those run. */
static int on_panic(struct kprobe *probe, struct pt_regs *regs)
{
	struct recorder *recorder = this_cpu_read(recorders);

	/* Most panics pass both probes. */
	if (!recorder || recorder->panicked)
		return 0;
	recorder->panicked = true;
	dstrace_stop(recorder->sink.tracer);
	if (recorder->oopsed != task_pid_nr(current) ||
	    time_after_eq(jiffies, recorder->quiet_until)) {
		save_branches(recorder, (unsigned long)probe->addr, true);
		print_branches(&recorder->saved, (unsigned long)probe->addr);
	}
	return 0;
}

static struct dstrace_probe probes[] = {
	{ "report_bug", "oops_branches", .on_entry = on_report_bug },
	{ "page_fault_kernel", "oops_branches", .on_tracepoint = on_page_fault },
	{ "oops_enter", "oops_branches", .on_entry = on_oops_enter },
	{ "panic", "oops_branches", .on_entry = on_panic },
	{ COMMON_PANIC, "oops_branches", .former_name = FORMER_COMMON_PANIC, .on_entry = on_panic },
};

static struct notifier_block die_notifier = { .notifier_call = on_die };

static int start_recorder(int cpu, struct dstrace_refusal *why)
{
	struct dstrace_config config = {
		.unit		= DSTRACE_UNIT_BTS,
		.cpu		= cpu,
		.even_offline	= true,
		.kernel		= true,
	};
	struct recorder *recorder = kvzalloc_node(sizeof(*recorder), GFP_KERNEL, cpu_to_node(cpu));
	struct dstrace_tracer *tracer;

	if (!recorder)
		return dstrace_refuse(why, -ENOMEM, "out of memory");
	recorder->sink.ops = &recorder_ops;
	recorder->quiet_until = jiffies;
	recorder->ring = (struct dstrace_ring) {
		.base		= recorder->records,
		.size		= sizeof(recorder->records),
		.record_size	= sizeof(recorder->records[0]),
		.overwrite	= true,
		.shared		= &recorder->state,
	};

	tracer = dstrace_request(&config, &recorder->sink, why);
	if (IS_ERR(tracer)) {
		kvfree(recorder);
		return PTR_ERR(tracer);
	}
	per_cpu(recorders, cpu) = recorder;
	dstrace_start(tracer);
	return 0;
}

static int start_watching(struct dstrace_refusal *why)
{
	int cpu, err;

	if (oops_branches > MAX_BRANCHES)
		return dstrace_refuse(why, -EINVAL, "it can be at most %d", MAX_BRANCHES);
	for_each_present_cpu(cpu) {
		err = start_recorder(cpu, why);
		if (err)
			return err;
	}
	err = dstrace_probes_attach(probes, ARRAY_SIZE(probes), why);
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
	int cpu;

	if (watching) {
		unregister_die_notifier(&die_notifier);
		dstrace_probes_detach(probes, ARRAY_SIZE(probes));
	}
	for_each_possible_cpu(cpu) {
		struct recorder *recorder = per_cpu(recorders, cpu);

		if (!recorder)
			continue;
		per_cpu(recorders, cpu) = NULL;
		dstrace_release(recorder->sink.tracer);
		kvfree(recorder);
	}
}
