// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/attach_borrow.h"
#include "emu/attach_filter.h"
#include "emu/attach_undo.h"
#include "emu/poke_mark.h"
#include "emu/tracer.h"

/* One that blocks the signal is in the translator's own code, and sees that the trace is over. */
static void poke(const struct freeze *freeze, const struct tracee *thread)
{
	siginfo_t info = poke_info(POKE_ONLY);
	uint64_t mask;

	if (!tracee_get_mask(thread, &mask) && !(mask >> (POKE_SIGNAL - 1) & 1) &&
	    (thread->regs.gs_base || thread->regs.fs))
		syscall(SYS_rt_tgsigqueueinfo, freeze->pid, thread->tid, POKE_SIGNAL, &info);
}

/* The translator also takes a way out to return from its own handler, but then it has GS. */
static bool is_on_way_out(const struct survey *survey, const struct registers *regs)
{
	for (size_t i = 0; i < survey->images.count; i++) {
		if (regs->rip == survey->images.at[i].door.way_out_return)
			return !regs->gs_base;
	}
	return false;
}

/* Puts it back in the call that was cut, so that the kernel decides what a signal does to that. */
static int finish_way_out(const struct freeze *freeze, struct tracee *thread)
{
	uint64_t address = thread->regs.rsi - offsetof(struct way_out, mask);
	struct registers regs = thread->regs;
	struct way_out way;
	int result = memory_read(freeze->memory, address, &way, sizeof(way));

	if (result)
		return result;
	registers_from_way(&regs, &way);
	regs.call = way.cut ? way.rax : NO_CALL;
	if (way.cut) {
		/* A handler cannot tell these two apart, but we have seen which it was. */
		if (way.cut == CUT_ALWAYS && thread->first_cut == CUT_IF_RESTARTING)
			way.cut = CUT_IF_RESTARTING;
		regs.rip += CALL_LENGTH;
		regs.rax = way.cut;
	}
	way.taken = true;
	return tracee_set_registers(thread, &regs)
		       ?: memory_write(freeze->memory, address, &way, sizeof(way));
}

/* Returns whether it has been sent on. */
static int lead_on(const struct freeze *freeze, const struct survey *survey, struct tracee *thread)
{
	bool is_last = is_on_way_out(survey, &thread->regs);

	if (thread->standing == TRACEE_GONE)
		return false;
	if (!is_last && survey_is_inside(survey, &thread->regs))
		tracee_step(thread);
	else if (thread->standing != TRACEE_HELD)
		tracee_halt(thread);
	else
		return is_last ? finish_way_out(freeze, thread) : false;
	return true;
}

/* A way out has set the mask only once its call has ended. */
static bool is_entering_call(const struct tracee *thread)
{
	return thread->standing == TRACEE_AT_CALL && (int64_t)thread->regs.rax == -ENOSYS &&
	       thread->regs.call == SYS_rt_sigprocmask;
}

static int escort(struct freeze *freeze, const struct survey *survey)
{
	size_t running = 0;
	struct tracee *changed;
	int result;

	for_each_tracee(thread, freeze) {
		result = lead_on(freeze, survey, thread);
		if (result < 0)
			return result;
		running += result;
	}
	while (running) {
		result = freeze_wait(freeze, &changed);
		if (!result && is_entering_call(changed)) {
			tracee_step(changed);
			continue;
		}
		result = result ?: lead_on(freeze, survey, changed);
		if (result < 0)
			return result;
		running -= !result;
	}
	return 0;
}

static size_t count_inside(const struct freeze *freeze, const struct survey *survey)
{
	size_t count = 0;

	for_each_tracee(thread, freeze)
		count += survey_is_inside(survey, &thread->regs);
	return count;
}

static bool has_live_tracer(struct pool *pool, pid_t pid)
{
	for (uint32_t i = 0; i < shared_load(&pool->used); i++) {
		if (tracer_is_live(pool_tracer(pool, i)) && pool_tracer(pool, i)->pid == pid)
			return true;
	}
	return false;
}

/* They take turns at a lock to gather, which would be slow with a stop at each call. */
static int let_gather(struct freeze *freeze, struct pool *pool)
{
	int result;

	shared_store(&pool->gathered, 0);
	shared_store(&pool->escorted, freeze->pid);
	result = freeze_run_until(freeze, &pool->gathered, freeze->pid);
	shared_store(&pool->escorted, 0);
	return result;
}

int undo_translation(struct freeze *freeze, const struct survey *survey, struct pool *pool)
{
	int result = 0;

	/* Once any thread is out, the handlers are the program's, and a poke would kill it. */
	if (count_inside(freeze, survey) == freeze->threads.count) {
		for_each_tracee(thread, freeze)
			poke(freeze, thread);
		if (pool && has_live_tracer(pool, freeze->pid))
			result = let_gather(freeze, pool);
	}
	while (!result && count_inside(freeze, survey))
		result = escort(freeze, survey) ?: freeze_all(freeze);
	return result;
}

static int sweep(struct freeze *freeze, const struct survey *survey,
		 const struct found_image *image)
{
	enum report report;
	struct loan loan;
	uint64_t failure;
	int result = loan_begin(&loan, freeze, &freeze->threads.at[0]);

	result = result ?: loan_send(&loan, &image->door, image->door.sweep, image->door.first);
	result = result ?: loan_await_report(&loan, &report, &failure);
	if (result || failure)
		return result ?: loan_end(&loan) ?: -EBUSY;
	return loan_unmap(&loan, survey, image->facts.base, image->facts.size);
}

int undo_mappings(struct freeze *freeze, const struct survey *survey)
{
	const struct tracee *thread = &freeze->threads.at[0];
	const char *call;
	int result = 0;

	if (!survey->vdso.end || thread->regs.cs != CODE_64_BITS ||
	    filter_examine(thread, &call) >= FILTER_FORBIDS)
		return 0;
	for (size_t i = 0; i < survey->images.count && !result; i++)
		result = sweep(freeze, survey, &survey->images.at[i]);
	return result;
}
