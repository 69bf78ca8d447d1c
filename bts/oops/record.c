// SPDX-License-Identifier: GPL-2.0
/*
 * A flight recorder of every CPU's kernel branches, for the report of an oops or panic.
 *
 * It finds the interrupts, exceptions and returns among the BTS records, for history.c. A task can
 * also sleep or be preempted in a handler, and come back on any CPU. What it did before that
 * handler is then kept aside, under its pid and the address that was interrupted.
 */
#include <linux/bsearch.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/uaccess.h>
#include <asm/desc.h>
#include <asm/trapnr.h>

#include "bts/oops/record.h"
#include "core/base/compat.h"

#define MAX_SLEEPERS	128

/* The kernel's entry code, with every handler and return, is smaller than this. */
#define ENTRY_CODE_SIZE	(32 << 10)

#define FRED_KERNEL_ENTRY	256

struct recorder {
	struct dstrace_sink sink;
	struct oops_history history;
	struct oops_excerpt excerpt;
};

struct sleeper {
	pid_t pid;		/* 0 if this one is free */
	unsigned long interrupted;
	u64 order;
	struct oops_excerpt before;
};

static DEFINE_PER_CPU(struct recorder *, recorders);

static unsigned long handlers[IDT_ENTRIES];	/* sorted */
static size_t handler_count;
static unsigned long entry_code;		/* an address within it */

/*
 * A drain in an NMI takes the lock too, and never finds it held by its own CPU: the holders
 * have that CPU's tracers locked, or its recorder stopped.
 */
static struct sleeper sleepers[MAX_SLEEPERS];
static arch_spinlock_t sleepers_lock = __ARCH_SPIN_LOCK_UNLOCKED;
static u64 sleeps;

static int compare_addresses(const void *left, const void *right)
{
	unsigned long a = *(const unsigned long *)left, b = *(const unsigned long *)right;

	return (a > b) - (a < b);
}

static void find_handlers(void)
{
	u64 fred = dstrace_fred_entry();
	struct desc_ptr idt;

	if (fred) {
		entry_code = fred;
		handlers[0] = fred;
		handlers[1] = fred + FRED_KERNEL_ENTRY;
		handler_count = 2;
		return;
	}
	store_idt(&idt);
	for (handler_count = 0; handler_count < IDT_ENTRIES; handler_count++)
		handlers[handler_count] = gate_offset((gate_desc *)idt.address + handler_count);
	entry_code = handlers[X86_TRAP_PF];
	sort(handlers, handler_count, sizeof(*handlers), compare_addresses, NULL);
}

static bool may_be_entry_code(unsigned long address)
{
	return address - entry_code + ENTRY_CODE_SIZE < 2 * ENTRY_CODE_SIZE;
}

static bool is_handler(unsigned long address)
{
	return may_be_entry_code(address) &&
	       bsearch(&address, handlers, handler_count, sizeof(*handlers), compare_addresses);
}

/* IRET, or FRED's ERETS. The IRET of sync_core() ends no handler, and is not in the entry code. */
static bool is_return(unsigned long address)
{
	static const u8 iretq[] = { 0x48, 0xcf }, erets[] = { 0xf2, 0x0f, 0x01, 0xca };
	u8 code[sizeof(erets)];

	if (!may_be_entry_code(address) ||
	    copy_from_kernel_nofault(code, (void *)address, sizeof(code)))
		return false;
	if (IS_ENABLED(CONFIG_X86_32))
		return code[0] == iretq[1];
	return !memcmp(code, iretq, sizeof(iretq)) || !memcmp(code, erets, sizeof(erets));
}

/* With the lock. */
static struct sleeper *find_sleeper(unsigned long interrupted)
{
	struct sleeper *sleeper;

	for (sleeper = sleepers; current->pid && sleeper < sleepers + MAX_SLEEPERS; sleeper++)
		if (sleeper->pid == current->pid && sleeper->interrupted == interrupted)
			return sleeper;
	return NULL;
}

/* With the lock. A free one has the order 0. */
static struct sleeper *oldest_sleeper(void)
{
	struct sleeper *sleeper, *oldest = sleepers;

	for (sleeper = sleepers; sleeper < sleepers + MAX_SLEEPERS; sleeper++)
		if (sleeper->order < oldest->order)
			oldest = sleeper;
	return oldest;
}

static void free_sleeper(struct sleeper *sleeper)
{
	sleeper->pid = 0;
	sleeper->order = 0;
}

static void keep_aside(const struct oops_history *history, unsigned int level)
{
	unsigned long interrupted = history->levels[level].interrupted;
	struct sleeper *sleeper;

	arch_spin_lock(&sleepers_lock);
	sleeper = find_sleeper(interrupted) ?: oldest_sleeper();
	sleeper->pid = current->pid;
	sleeper->interrupted = interrupted;
	sleeper->order = ++sleeps;
	oops_history_before(history, level, &sleeper->before);
	arch_spin_unlock(&sleepers_lock);
}

static bool resume_sleeper(struct oops_history *history, unsigned long interrupted)
{
	struct sleeper *sleeper;

	arch_spin_lock(&sleepers_lock);
	sleeper = find_sleeper(interrupted);
	if (sleeper) {
		oops_history_resume(history, &sleeper->before);
		free_sleeper(sleeper);
	}
	arch_spin_unlock(&sleepers_lock);
	return sleeper;
}

/* After a gap, a newer exception at the same address may have gone unseen. */
static void forget_sleeps_of_current(void)
{
	struct sleeper *sleeper;

	arch_spin_lock(&sleepers_lock);
	for (sleeper = sleepers; sleeper < sleepers + MAX_SLEEPERS; sleeper++)
		if (sleeper->pid == current->pid)
			free_sleeper(sleeper);
	arch_spin_unlock(&sleepers_lock);
}

static void add_record(struct oops_history *history, const struct dstrace_bts_record *record)
{
	unsigned long from = record->from, to = record->to;
	bool in_kernel = (s64)record->from < 0;

	if (!in_kernel) {
		/* The kernel can get to such an address too, by a wild jump. */
		in_kernel = oops_history_newest(history)->to == from;
		oops_history_flatten(history);
	}
	if (is_handler(to))
		oops_history_enter(history, from, to, in_kernel);
	else if (!is_return(from) || !(oops_history_return(history, to) ||
				       resume_sleeper(history, to)))
		oops_history_add(history, (struct oops_step) { from, to });
}

static void recorder_write(struct dstrace_sink *sink, const void *records, size_t size)
{
	struct recorder *recorder = container_of(sink, struct recorder, sink);
	const struct dstrace_bts_record *record;

	for (record = records; (const void *)record < records + size; record++)
		add_record(&recorder->history, record);
}

/* Each switch drains, so the records that come to the sink are always those of current. */
static void recorder_log(struct dstrace_sink *sink, struct dstrace_log_header *record)
{
	struct oops_history *history = &container_of(sink, struct recorder, sink)->history;
	unsigned int level;

	if (record->type == DSTRACE_LOG_GAP) {
		forget_sleeps_of_current();
		oops_history_add(history, (struct oops_step) { .kind = OOPS_GAP });
	} else if (record->type == DSTRACE_LOG_SWITCH_OUT) {
		for (level = 1; level <= history->top; level++)
			if (history->levels[level].in_kernel && !(current->flags & PF_EXITING))
				keep_aside(history, level);
		oops_history_flatten(history);
		oops_history_add(history, (struct oops_step) { current->pid, .kind = OOPS_SWITCH });
	}
}

static const struct dstrace_sink_ops recorder_ops = {
	.write	= recorder_write,
	.log	= recorder_log,
};

static struct recorder *stop_recorder(void)
{
	struct recorder *recorder = this_cpu_read(recorders);

	if (recorder)
		dstrace_stop(recorder->sink.tracer);
	return recorder;
}

const struct oops_excerpt *oops_branches_before_exception(unsigned long ip)
{
	struct recorder *recorder = stop_recorder();
	struct sleeper *sleeper;

	if (!recorder)
		return NULL;
	if (oops_history_before_exception(&recorder->history, ip, &recorder->excerpt))
		return &recorder->excerpt;

	arch_spin_lock(&sleepers_lock);
	sleeper = find_sleeper(ip);
	if (sleeper) {
		swap(sleeper->before, recorder->excerpt);
		free_sleeper(sleeper);
	}
	arch_spin_unlock(&sleepers_lock);
	return sleeper ? &recorder->excerpt : NULL;
}

const struct oops_excerpt *oops_branches_up_to_call(unsigned long function)
{
	struct recorder *recorder = stop_recorder();

	if (!recorder || !oops_history_up_to_call(&recorder->history, function, &recorder->excerpt))
		return NULL;
	return &recorder->excerpt;
}

void oops_recorder_resume(void)
{
	struct recorder *recorder = this_cpu_read(recorders);

	if (recorder)
		dstrace_start(recorder->sink.tracer);
}

static bool make_excerpt(struct oops_excerpt *excerpt, unsigned int branches)
{
	excerpt->steps = kvmalloc_array(branches, sizeof(*excerpt->steps), GFP_KERNEL);
	excerpt->room = branches;
	return excerpt->steps;
}

static void free_recorder(struct recorder *recorder)
{
	if (recorder)
		kvfree(recorder->excerpt.steps);
	kvfree(recorder);
}

static int start_recorder(int cpu, unsigned int branches, struct dstrace_refusal *why)
{
	struct dstrace_config config = {
		.unit		= DSTRACE_UNIT_BTS,
		.cpu		= cpu,
		.even_offline	= true,
		.kernel		= true,
		.switches	= true,
	};
	struct recorder *recorder = kvzalloc_node(sizeof(*recorder), GFP_KERNEL, cpu_to_node(cpu));
	struct dstrace_tracer *tracer;

	if (!recorder || !make_excerpt(&recorder->excerpt, branches)) {
		free_recorder(recorder);
		return dstrace_refuse(why, -ENOMEM, "out of memory");
	}
	recorder->sink.ops = &recorder_ops;
	tracer = dstrace_request(&config, &recorder->sink, why);
	if (IS_ERR(tracer)) {
		free_recorder(recorder);
		return PTR_ERR(tracer);
	}
	per_cpu(recorders, cpu) = recorder;
	dstrace_start(tracer);
	return 0;
}

/* After a failure too, oops_recorders_end() undoes it. */
int oops_recorders_start(unsigned int branches, struct dstrace_refusal *why)
{
	int cpu, err;
	size_t i;

	find_handlers();
	for (i = 0; i < MAX_SLEEPERS; i++)
		if (!make_excerpt(&sleepers[i].before, branches))
			return dstrace_refuse(why, -ENOMEM, "out of memory");
	for_each_present_cpu(cpu) {
		err = start_recorder(cpu, branches, why);
		if (err)
			return err;
	}
	return 0;
}

void oops_recorders_end(void)
{
	size_t i;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct recorder *recorder = per_cpu(recorders, cpu);

		per_cpu(recorders, cpu) = NULL;
		if (recorder)
			dstrace_release(recorder->sink.tracer);
		free_recorder(recorder);
	}
	for (i = 0; i < MAX_SLEEPERS; i++) {
		kvfree(sleepers[i].before.steps);
		sleepers[i] = (struct sleeper) {};
	}
}
