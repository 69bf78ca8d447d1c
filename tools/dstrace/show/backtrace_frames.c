// SPDX-License-Identifier: GPL-2.0
/*
 * The trace gives the inner frames, with their tail calls, and a smashed stack cannot mislead it.
 * A real stack adds what branches do not tell: the very instruction at which a frame was
 * interrupted, and the callers that the ring has lost. Those are taken only if the two agree on the
 * outermost frame that both have.
 */
#include <stdlib.h>

#include "backtrace_frames.h"
#include "common/array.h"

#define LONGEST_INSTRUCTION 15
#define MOST_MISSING	    8
#define LONGEST_RUN	    (64 << 10)

struct gathering {
	struct show *show;
	struct backtrace *backtrace;
	const struct dstrace_space *space;
	size_t room;
	bool failed;
};

static const struct dstrace_location *locate(struct gathering *gathering, uint64_t address)
{
	static const struct dstrace_location nowhere = { .size = sizeof(nowhere) };
	const struct dstrace_location *location =
		dstrace_symbols_find(gathering->show->tracker.symbols, gathering->space, address);

	gathering->failed |= !location;
	return location ?: &nowhere;
}

static void add(struct gathering *gathering, struct backtrace_frame frame)
{
	struct backtrace *backtrace = gathering->backtrace;
	struct backtrace_frame *frames =
		array_grow(backtrace->frames, &gathering->room, backtrace->depth, sizeof(*frames));

	gathering->failed |= !frames;
	if (!frames)
		return;
	backtrace->frames = frames;
	frames[backtrace->depth++] = frame;
}

static void place_at(struct gathering *gathering, struct backtrace_frame *frame, uint64_t address)
{
	frame->address = address;
	frame->location = frame->real_place = locate(gathering, address);
	frame->inexact = false;
}

/* A return address may lie in the next line or function, so the call's last byte stands for it. */
static uint64_t address_of(const struct dstrace_real_frame *frame)
{
	return frame->address - !frame->is_exact;
}

static void add_real(struct gathering *gathering, const struct dstrace_real_stack *real,
		     size_t first, size_t end)
{
	for (size_t i = first; i < end; i++) {
		struct backtrace_frame frame = { .from_memory = true };

		if (i + 1 < real->depth)
			frame.entry = real->frames[i + 1].is_exact ? DSTRACE_ENTRY_SIGNAL
								   : DSTRACE_ENTRY_CALL;
		place_at(gathering, &frame, address_of(&real->frames[i]));
		add(gathering, frame);
	}
}

static void add_callers(struct gathering *gathering, const struct dstrace_real_stack *real,
			size_t first)
{
	add_real(gathering, real, first, real->depth);
	gathering->backtrace->end = real->end;
}

/*
 * Adds the first @depth frames of @stack. A caller is at its call, and an interrupted frame where
 * it last landed. Where neither is known, the frame's own address stands in.
 */
static void add_traced(struct gathering *gathering, const struct dstrace_stack *stack, size_t depth)
{
	for (size_t i = depth; i--;) {
		const struct dstrace_frame *frame = dstrace_stack_frame(stack, i);
		const struct dstrace_frame *callee = dstrace_stack_frame(stack, i + 1);
		struct backtrace_frame shown = { .address = frame->address,
						 .location = frame->location,
						 .entry = frame->entry,
						 .guessed = frame->guessed,
						 .depth_guessed = frame->depth_guessed,
						 .fiber_guessed = frame->fiber_guessed };

		if (!callee && !stack->too_deep) {
			place_at(gathering, &shown, stack->address);
		} else if (callee && callee->site_location) {
			shown.address = callee->site;
			shown.location = callee->site_location;
			shown.inexact = callee->entry == DSTRACE_ENTRY_SIGNAL;
		}
		if (!callee || callee->entry != DSTRACE_ENTRY_JUMP)
			shown.real_place = shown.location;
		add(gathering, shown);
	}
	if (stack->whole)
		gathering->backtrace->end = DSTRACE_UNWIND_WHOLE;
}

static const struct dstrace_instruction *instruction_at(struct gathering *gathering,
							uint64_t address)
{
	static const struct dstrace_instruction unknown = { .size = sizeof(unknown) };

	return dstrace_calls_instruction(gathering->show->tracker.calls, gathering->space, address)
		       ?: &unknown;
}

/* Whether a thread can get from @address to @ip with no branch. */
static bool runs_on_to(struct gathering *gathering, uint64_t address, uint64_t ip)
{
	if (ip - address > LONGEST_RUN)
		return false;
	while (address < ip) {
		const struct dstrace_instruction *instruction = instruction_at(gathering, address);

		if (!instruction->length)
			return true;
		if (instruction->kind == DSTRACE_INSTRUCTION_JUMP ||
		    instruction->kind == DSTRACE_INSTRUCTION_CALL ||
		    instruction->kind == DSTRACE_INSTRUCTION_RETURN)
			return false;
		address += instruction->length;
	}
	return address == ip;
}

static bool agree(const struct backtrace_frame *frame, const struct dstrace_real_frame *real)
{
	if (real->is_exact)
		return frame->inexact;
	return !frame->inexact && real->address - frame->address <= LONGEST_INSTRUCTION;
}

static void reverse(struct backtrace_frame *frames, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct backtrace_frame swapped = frames[i];

		frames[i] = frames[count - 1 - i];
		frames[count - 1 - i] = swapped;
	}
}

/*
 * In code without names, a trace can take an exception to have left more frames than it did. If
 * frame @index comes a little after frame @at of @real, puts in those between. Returns how many.
 */
static size_t fill_in(struct gathering *gathering, size_t index,
		      const struct dstrace_real_stack *real, size_t at)
{
	struct backtrace *backtrace = gathering->backtrace;
	size_t traced = backtrace->depth - index, count = 0;

	while (count <= MOST_MISSING && at + count < real->depth &&
	       !agree(&backtrace->frames[index], &real->frames[at + count]))
		count++;
	if (!count || count > MOST_MISSING || at + count == real->depth)
		return 0;
	add_real(gathering, real, at, at + count);
	if (gathering->failed)
		return 0;
	reverse(backtrace->frames + index, traced);
	reverse(backtrace->frames + index + traced, count);
	reverse(backtrace->frames + index, traced + count);
	return count;
}

/* A return to nowhere leaves no return address, whatever lies on top of the stack. */
static bool returned_wildly(struct gathering *gathering, size_t index)
{
	const struct backtrace *backtrace = gathering->backtrace;
	const struct backtrace_frame *frame = &backtrace->frames[index];

	return !frame->location->object && index + 1 < backtrace->depth &&
	       instruction_at(gathering, frame[1].address)->kind == DSTRACE_INSTRUCTION_RETURN;
}

/*
 * Frame @index is frame @at of @real. Goes outwards through both, and adds what @real has beyond
 * the trace.
 */
static void merge(struct gathering *gathering, size_t index, const struct dstrace_real_stack *real,
		  size_t at)
{
	struct backtrace *backtrace = gathering->backtrace;
	bool wild = returned_wildly(gathering, index), agreed = true, last_agreed = !wild;
	bool broken = wild || real->end == DSTRACE_UNWIND_BROKEN;
	size_t depth = wild ? 1 : real->depth;

	place_at(gathering, &backtrace->frames[index], address_of(&real->frames[at]));
	while (++index < backtrace->depth) {
		struct backtrace_frame *frame = &backtrace->frames[index];
		size_t missing;

		if (!frame->real_place)
			continue;
		/* Of several fibers that fit the trace, the real stack is the right one. */
		if (frame->fiber_guessed && last_agreed && at + 1 < depth && !broken) {
			backtrace->depth = index;
			add_callers(gathering, real, at + 1);
			return;
		}
		if (++at >= depth) {
			frame->disputed = broken && agreed;
			if (broken && backtrace->end != DSTRACE_UNWIND_WHOLE)
				backtrace->end = DSTRACE_UNWIND_BROKEN;
			return;
		}
		/* What was guessed to be a call is now known to have been one, or else a jump. */
		if (frame[-1].guessed && agreed && !frame->inexact) {
			frame[-1].guessed = false;
			if (!agree(frame, &real->frames[at])) {
				frame[-1].entry = DSTRACE_ENTRY_JUMP;
				frame->real_place = NULL;
				at--;
				continue;
			}
		}
		missing = agreed ? fill_in(gathering, index, real, at) : 0;
		index += missing;
		at += missing;
		frame = &backtrace->frames[index];
		last_agreed = agree(frame, &real->frames[at]);
		frame->disputed = agreed && !last_agreed;
		agreed &= last_agreed;
		if (last_agreed && frame->inexact)
			place_at(gathering, frame, real->frames[at].address);
		else if (last_agreed)
			frame->real_place = locate(gathering, address_of(&real->frames[at]));
	}
	if (backtrace->end == DSTRACE_UNWIND_WHOLE)
		return;
	if (!last_agreed) {
		backtrace->end = DSTRACE_UNWIND_BROKEN;
		return;
	}
	if (at + 1 < real->depth && real->frames[at + 1].is_exact)
		backtrace->frames[index - 1].entry = DSTRACE_ENTRY_SIGNAL;
	add_callers(gathering, real, at + 1);
}

static struct dstrace_real_stack *unwind(struct gathering *gathering,
					 const struct dstrace_moment *moment)
{
	struct show *show = gathering->show;
	struct dstrace_real_stack *real = NULL;

	if (moment &&
	    dstrace_real_stack_open(show->trace, show->tracker.symbols, moment, &real, NULL))
		gathering->failed = true;
	if (real && real->depth)
		return real;
	dstrace_real_stack_close(real);
	return NULL;
}

/* The latest fault that could have interrupted @frame, or NULL. */
static const struct dstrace_moment *find_fault(struct gathering *gathering,
					       const struct dstrace_thread *thread,
					       const struct backtrace_frame *frame,
					       const struct dstrace_moment *before)
{
	const struct dstrace_moment *moment, *found = NULL;

	for (size_t i = 0;
	     (moment = dstrace_trace_moment(gathering->show->trace, i)) && moment != before; i++) {
		uint64_t ip = moment->registers[DSTRACE_REG_IP];

		if (moment->thread == thread && moment->kind == DSTRACE_MOMENT_FAULT &&
		    (frame->inexact ? runs_on_to(gathering, frame->address, ip)
				    : frame->address == ip))
			found = moment;
	}
	return found;
}

/* A handler that exits leaves no real stack, but its fault has one. */
static void add_faults(struct gathering *gathering, const struct backtrace_sources *sources)
{
	struct backtrace *backtrace = gathering->backtrace;
	const struct dstrace_moment *before = backtrace->moment;

	for (size_t i = 1; i < backtrace->depth; i++) {
		struct backtrace_frame *frame = &backtrace->frames[i];
		struct dstrace_real_stack *real;

		if (frame[-1].entry != DSTRACE_ENTRY_SIGNAL)
			continue;
		frame->fault = find_fault(gathering, sources->thread, frame, before);
		if (!frame->fault)
			continue;
		before = backtrace->fault = frame->fault;
		real = frame->inexact ? unwind(gathering, frame->fault) : NULL;
		if (real)
			merge(gathering, i, real, 0);
		dstrace_real_stack_close(real);
	}
}

/* A real stack is of user mode alone. */
static size_t user_depth(const struct dstrace_stack *stack)
{
	size_t depth = 0;

	while (depth < stack->depth && dstrace_stack_frame(stack, depth)->address >> 56 != 0xff)
		depth++;
	return depth;
}

/* These have a real frame, but none in a trace. */
static bool is_stub(const struct dstrace_location *location)
{
	return location->symbol &&
	       (strstr(location->symbol, "@plt") || strstr(location->symbol, "_indirect_thunk"));
}

static bool same_function(const struct dstrace_location *a, const struct dstrace_location *b)
{
	return a->function == b->function && a->object == b->object;
}

/* False if the trace does not end where @real is. */
static bool gather_both(struct gathering *gathering, const struct dstrace_stack *stack,
			const struct dstrace_real_stack *real)
{
	struct backtrace *backtrace = gathering->backtrace;
	const struct dstrace_location *location = locate(gathering, real->frames->address);
	size_t depth = user_depth(stack), inner;
	uint64_t untraced = stack->too_deep + (real->depth > 1 && is_stub(location));

	inner = untraced < real->depth ? untraced : real->depth;
	if (!depth)
		return false;
	add_real(gathering, real, 0, inner);
	add_traced(gathering, stack, depth);
	backtrace->inner = inner;
	backtrace->too_deep = untraced - inner;
	if (gathering->failed || inner == real->depth)
		return true;
	/* A jump to a bad address may fault before the trace has it, or after. */
	if (!untraced && real->depth > 1 && location->object &&
	    backtrace->frames->location->object &&
	    !same_function(backtrace->frames->location, location))
		return false;
	merge(gathering, inner, real, inner);
	return true;
}

static void gather_traced(struct gathering *gathering, const struct backtrace_sources *sources)
{
	struct backtrace *backtrace = gathering->backtrace;

	add_traced(gathering, sources->stack, sources->stack->depth);
	backtrace->too_deep = sources->stack->too_deep;
	if (sources->ip && backtrace->depth && !backtrace->too_deep)
		place_at(gathering, backtrace->frames, sources->ip);
}

void backtrace_gather(struct show *show, const struct backtrace_sources *sources,
		      struct backtrace *backtrace)
{
	const struct dstrace_moment *moment = sources->moment;
	struct gathering gathering = { .show = show,
				       .backtrace = backtrace,
				       .space = moment ? moment->space : sources->space };
	struct dstrace_real_stack *real = unwind(&gathering, moment);

	*backtrace = (struct backtrace){ .moment = moment };
	if (!real && sources->stack) {
		gather_traced(&gathering, sources);
	} else if (real && !(sources->stack && gather_both(&gathering, sources->stack, real))) {
		*backtrace = (struct backtrace){ .frames = backtrace->frames, .moment = moment };
		add_callers(&gathering, real, 0);
	}
	add_faults(&gathering, sources);
	dstrace_real_stack_close(real);
	if (gathering.failed) {
		show->printer.out.failure = ENOMEM;
		backtrace->depth = 0;
	}
}
