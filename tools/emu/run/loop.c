// SPDX-License-Identifier: GPL-2.0
/* Between two rounds of the loop, @thread->regs are the program's and the journal is up to date. */
#include "run/loop.h"
#include "base/guest.h"
#include "base/notes.h"
#include "base/switch.h"
#include "base/thread.h"
#include "cache/cache.h"
#include "cache/changes.h"
#include "cache/code_files.h"
#include "cache/flush.h"
#include "cache/rseq.h"
#include "calls/table.h"
#include "run/triggers.h"
#include "signals/deliver.h"
#include "signals/leave.h"
#include "signals/masks.h"
#include "signals/moments.h"
#include "signals/parting.h"

static uint64_t code_selector(void)
{
	return space.wide ? CODE_64_SELECTOR : CODE_32_SELECTOR;
}

static bool is_single_step(const struct thread *thread)
{
	return thread->holding == SIGTRAP && thread->held.info.si_code == TRAP_TRACE;
}

static void drop_held_signal(struct thread *thread)
{
	shared_store(&thread->holding, 0);
	mask_set(thread->held.context.mask);
}

/*
 * Lets the CPU itself try the next instruction, so that its fault is the real one. The trap flag
 * brings the thread back if the instruction runs after all.
 */
static void probe(struct thread *thread, enum pool_miss why)
{
	uint64_t rip = thread->regs.rip;

	thread->probing = true;
	enter_by_iret(thread, rip, code_selector(), thread->regs.rflags | FLAG_TRAP);
	thread->probing = false;
	thread->regs.rflags &= ~FLAG_TRAP;
	if (!is_single_step(thread))
		return;
	drop_held_signal(thread);
	/* The journal must not go past an instruction that a decoder cannot know either. */
	if (!thread->in_kernel)
		journal_add(thread, make_note(NOTE_INTERRUPT, rip));
	thread->in_kernel = true;
	leave(thread, why);
}

/*
 * The CPU refuses a branch to an address that is not canonical, so it must fault at the branch. The
 * trace still tells where that wanted to go, which is what a smashed pointer looks like.
 */
static void refuse_branch(struct thread *thread, uint64_t event, uint64_t block_start)
{
	uint64_t high = make_note(NOTE_HIGH_BITS, thread->regs.rip >> TAG_SHIFT);
	struct block block = { .start = block_start };
	const struct insn *branch;

	journal_add(thread, high);
	journal_add(thread, event);
	journal_add(thread, high);
	journal_add(thread, make_note(NOTE_INTERRUPT, thread->regs.rip));
	thread->in_kernel = true;
	if (cache_read_block(thread, &block)) {
		branch = &block.insns[block.count - 1];
		thread->regs.rip = block.start + branch->offset;
		if (branch->kind == INSN_INDIRECT_CALL)
			thread->regs.rsp += sizeof(uint64_t);
		else if (branch->kind == INSN_RETURN)
			thread->regs.rsp -= sizeof(uint64_t) + branch->operand;
	}
	probe(thread, MISS_INSTRUCTION);
}

/* Completes the journal, and comes out. False if the last branch has had to be taken back. */
static bool come_out(struct thread *thread, const struct point *point)
{
	uint64_t event = point_recover(thread, point), block_start;
	bool is_recorded = event >> TAG_SHIFT == pass_tag(0) &&
			   (point->state & (PC_IN_SCRATCH | PC_IN_JOURNAL) ||
			    event_address(*journal_event(thread, 1)) == thread->regs.rip);

	rseq_interrupt(thread);
	if (event_address(event) == thread->regs.rip) {
		if (!is_recorded)
			journal_add(thread, event);
		__atomic_store_n(&thread->inside, false, __ATOMIC_RELEASE);
		return true;
	}
	if (is_recorded) {
		event = *journal_event(thread, 1);
		thread->slots->index -= sizeof(event);
	}
	block_start = event_address(*journal_event(thread, 1));
	shared_store(&thread->inside, false);
	refuse_branch(thread, event, block_start);
	return false;
}

static void trap(struct thread *thread, const struct exit *exit)
{
	uint64_t mask;

	/* With a signal held, the instruction has not been reached yet. */
	if (!mask_block_first(thread, ~BIT_OF(SIGTRAP), &mask)) {
		mask_set(mask);
		return;
	}
	journal_enter_kernel(thread, NOTE_TRAP);
	thread->regs.rip += exit->length;
	if (exit->kind == EXIT_INT3)
		raise_int3();
	else
		raise_int1();
	/* A debugger that is not traced may have kept the signal for itself. */
	if (shared_load(&thread->holding))
		thread->held.context.mask = mask;
	mask_set(shared_load(&thread->holding) ? ALL_BUT_FAULTS : mask);
}

static int enter(struct thread *thread, const uint8_t *code)
{
	struct regs *regs = &thread->regs;
	uint64_t *stolen = space.wide ? &regs->r11 : &regs->rdi;
	int result;

	*thread_slot(thread, SLOT_STOLEN) = *stolen;
	*thread_slot(thread, SLOT_NEXT) = (uintptr_t)code;
	*thread_slot(thread, SLOT_RSEQ) = rseq_pointer(thread);
	*stolen = (int64_t)thread->slots->index;
	regs->rflags &= ~FLAG_RESUME;
	result = space.wide
			 ? enter_cache(thread)
			 : enter_by_iret(thread, (uintptr_t)code, CODE_32_SELECTOR, regs->rflags);
	if (result == NEVER_ENTERED)
		*stolen = *thread_slot(thread, SLOT_STOLEN);
	return result;
}

/* Returns the exit that may want a link. */
static struct origin run_cache(struct thread *thread, const uint8_t *code)
{
	struct origin origin = { NULL, cache_generation() & ~1U };
	int result = enter(thread, code);
	struct exit exit;

	if (result == NEVER_ENTERED) {
		shared_store(&thread->inside, false);
		return origin;
	}
	if (result == LEFT_BY_SIGNAL) {
		/* Unless the program has faulted, it is left from a page fault of ours. */
		if (!thread->held.forced)
			thread->regs.rflags &= ~FLAG_RESUME;
		exit.point = point_at(thread->regs.rip);
		come_out(thread, &exit.point);
		/* The program has set the flag, and the trap has come after an instruction of ours.
		 */
		if (is_single_step(thread) && (thread->regs.rflags & FLAG_TRAP))
			drop_held_signal(thread);
		if ((exit.point.state & FLAGS_IN_AX) && thread->holding == SIGBUS &&
		    thread->held.forced && thread->held.info.si_code == BUS_ADRALN) {
			drop_held_signal(thread);
			cache_align_checks(thread);
		}
		return origin;
	}
	origin.exit = exit_numbered(thread->slots->exit);
	exit = *origin.exit;
	if (come_out(thread, &exit.point) && exit.kind < EXIT_ABORT)
		return origin;
	if (exit.kind == EXIT_ABORT)
		rseq_abort(thread);
	else if (exit.kind >= EXIT_INT3)
		trap(thread, &exit);
	else if (exit.kind >= EXIT_SYSCALL && !shared_load(&thread->holding))
		calls_make(thread, exit.kind == EXIT_INT_80, exit.length);
	return (struct origin){};
}

static NORETURN void stop(struct thread *thread)
{
	struct dstrace_log_reason gap = { .reason = DSTRACE_GAP_STOPPED };

	journal_enter_kernel(thread, NOTE_INTERRUPT);
	moment_log(thread, DSTRACE_AT_STOP);
	tracer_log(space.pool, thread->tracer, DSTRACE_LOG_GAP, &gap.header, sizeof(gap));
	shared_store(&space.pool->stopped, true);
	pool_call_recorder(space.pool);
	leave_quietly(thread);
}

/*
 * As for the CPU's breakpoints, the resume flag says that the next instruction has been counted. So
 * it is not counted again after a signal that came before it, or that it has raised.
 */
static struct origin run_counted(struct thread *thread, const struct way_on *way)
{
	bool is_new = way->triggers && !(thread->regs.rflags & FLAG_RESUME);
	enum hit hit = is_new ? triggers_count(thread, way->triggers) : HIT_COUNTED;
	int32_t index = thread->slots->index;
	uint64_t rip = thread->regs.rip;
	struct origin origin = {};

	if (hit == HIT_COUNTED)
		origin = run_cache(thread, way->code);
	else
		shared_store(&thread->inside, false);
	if (hit == HIT_STOPS)
		stop(thread);
	if (hit == HIT_AFTER_STOP)
		leave_quietly(thread);
	if (hit != HIT_COUNTED)
		triggers_start(thread, hit);

	if (hit == HIT_STARTS || (hit == HIT_COUNTED && way->triggers && thread->regs.rip == rip &&
				  thread->slots->index == index))
		thread->regs.rflags |= FLAG_RESUME;
	return origin;
}

/*
 * In 32-bit code, setcontext() loads FS with what getcontext() has read there: our selector, or
 * from a signal frame 0. That MOV is left out.
 */
static bool skips_idle_load(struct thread *thread)
{
	const uint8_t move_to_segment = 0x8e, fs_from_register = 0xe0;
	struct regs *regs = &thread->regs;
	const uint16_t values[] = { regs->rax, regs->rcx, regs->rdx, regs->rbx };
	uint8_t bytes[2], source;
	uint16_t ours;

	if (space.wide || !guest_read(bytes, regs->rip, sizeof(bytes)))
		return false;
	__asm__("mov %%fs, %0" : "=r"(ours));
	source = bytes[1] - fs_from_register;
	if (bytes[0] != move_to_segment || source > RBX ||
	    (values[source] && values[source] != ours))
		return false;
	regs->rip += sizeof(bytes);
	journal_add(thread, make_event(pass_tag(0), regs->rip));
	return true;
}

static void distrust_writable_files(struct thread *thread)
{
	bool has_room;

	lock(&space.lock);
	has_room = change_writable_files(thread);
	unlock(&space.lock);
	if (!has_room)
		leave(thread, MISS_NO_MEMORY);
}

void run_loop(struct thread *thread)
{
	for (struct origin origin = {};;) {
		struct way_on way;

		while (shared_load(&thread->holding)) {
			signals_deliver(thread);
			origin.exit = NULL;
		}
		if (shared_load(&thread->process->leaving) || shared_load(&space.pool->stopped) ||
		    !pool_is_read(space.pool))
			leave_quietly(thread);
		if (space.lock.is_orphaned)
			leave(thread, MISS_STUCK_THREAD);
		if (thread->regs.rflags & FLAG_TRAP)
			leave(thread, MISS_SINGLE_STEP);
		if (code_files_have_news())
			distrust_writable_files(thread);
		/* Before the search, so that a new version of the code comes after the return to
		 * it. */
		journal_resume(thread);
		if (shared_load(&thread->process->parting_signal))
			parting_join(thread);
		if (shared_load(&thread->tracer->look_due))
			moment_answer_look(thread);
		way = cache_find(thread, origin);
		origin.exit = NULL;
		if (way.verdict == VERDICT_RUN && space.pool->triggers.place_count)
			origin = run_counted(thread, &way);
		else if (way.verdict == VERDICT_RUN)
			origin = run_cache(thread, way.code);
		else if (way.verdict == VERDICT_FAULT)
			probe(thread, way.why);
		else if (way.verdict == VERDICT_STOP)
			stop(thread);
		else if (way.why != MISS_SEGMENT || !skips_idle_load(thread))
			leave(thread, way.why);
	}
}
