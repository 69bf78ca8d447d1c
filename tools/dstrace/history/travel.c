// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "travel.h"

/* Where a tail is no longer trusted. */
#define TAIL_MARGIN 3

enum mark {
	MARK_UNSEEN,
	MARK_DULL,
	MARK_OF_NOTE,
};

/* Which runs a journey must look at. It starts as all zeros. */
struct marks {
	uint8_t *at;
	size_t room;
};

static bool has_breakpoint(const struct journey *journey, const struct run *run)
{
	for_each_in(breakpoint, &journey->breakpoints) {
		if (breakpoint->address == run->start || breakpoint->address == run->last ||
		    (breakpoint->address > run->start && breakpoint->address < run->last))
			return true;
	}
	return false;
}

static bool leaps(const struct run *run)
{
	return run->effect == EFFECT_LEAP || run->effect == EFFECT_LEAP_RETURN;
}

static bool is_of_note(const struct journey *journey, struct marks *marks, uint32_t number)
{
	const struct runs *runs = journey->thread->runs;
	const struct run *run = &runs->all.at[number];

	if (number >= marks->room)
		marks->at = must_grow(marks->at, &marks->room, number, 1);
	if (marks->at[number] == MARK_UNSEEN)
		marks->at[number] =
			run->effect == EFFECT_GAP || has_breakpoint(journey, run) ||
					(journey->stays_in_call && leaps(run)) ||
					!modules_agree(runs->modules, run->module, run->start)
				? MARK_OF_NOTE
				: MARK_DULL;
	return marks->at[number] == MARK_OF_NOTE;
}

static bool is_dull_chunk(const struct journey *journey, struct marks *marks, size_t chunk)
{
	size_t count;
	const uint32_t *different = trail_different(journey->thread->trail, chunk, &count);

	for (size_t i = 0; i < count; i++) {
		if (is_of_note(journey, marks, different[i]))
			return false;
	}
	return true;
}

/* Goes to where the journey leaves the run at @index. */
static void go_to_exit(struct journey *journey, uint64_t index)
{
	struct thread *thread = journey->thread;
	const struct run *run = thread_run(thread, index);

	thread->index = index;
	thread->pc = journey->direction == FORWARD ? run->last : run->start;
}

/* From the exit of a run, passes over all that follow and are dull. */
static void skip_dull(struct journey *journey, struct marks *marks)
{
	struct thread *thread = journey->thread;
	uint64_t lowest = thread->is_whole ? 0 : TAIL_MARGIN, at = thread->index;
	int step = journey->direction;

	while (step == FORWARD ? at < thread->end_index : at > lowest) {
		uint64_t next = at + step, far = at + (int64_t)step * CHUNK_RUNS;
		size_t chunk = next / CHUNK_RUNS;

		if (chunk != at / CHUNK_RUNS && far >= lowest && far <= thread->end_index &&
		    far / CHUNK_RUNS == chunk && is_dull_chunk(journey, marks, chunk))
			at = far;
		else if (!is_of_note(journey, marks,
				     trail_load(thread->trail, thread->runs, chunk)
					     ->runs[next % CHUNK_RUNS]))
			at = next;
		else
			break;
	}
	go_to_exit(journey, at);
}

static bool is_at_exit(const struct journey *journey)
{
	const struct run *run = thread_run(journey->thread, journey->thread->index);

	return journey->thread->pc == (journey->direction == FORWARD ? run->last : run->start);
}

/* False if the user has interrupted it. */
static bool read_whole(struct journey *journey)
{
	while (thread_read_on(journey->thread)) {
		if (journey->is_interrupted(journey->context))
			return false;
	}
	return true;
}

/* Steps from the exit of one run into the next. */
static enum arrival cross(struct journey *journey)
{
	struct thread *thread = journey->thread;
	struct modules *modules = thread->runs->modules;
	int step = journey->direction;
	const struct run *run;
	bool gap, unsure;
	uint64_t next;

	if (step == BACKWARD && thread->index <= TAIL_MARGIN && !read_whole(journey))
		return ARRIVED_INTERRUPTED;
	next = thread->index + step;
	gap = next < thread->trail->count && thread_run(thread, next)->effect == EFFECT_GAP;
	if (gap) {
		journey->loss = thread_run(thread, next)->start;
		next += step;
	}
	if (next >= thread->trail->count)
		return ARRIVED_EDGE;
	if (gap && thread->at_gap != step) {
		thread->at_gap = step;
		return ARRIVED_AT_GAP;
	}
	unsure = step == FORWARD && thread_run(thread, thread->index)->interrupted;
	run = thread_run(thread, next);
	if (!modules_agree(modules, run->module, run->start)) {
		modules_list(modules, run->module, run->start);
		return ARRIVED_NEW_MODULES;
	}
	thread->index = next;
	thread->pc = step == FORWARD ? run->start : run->last;
	thread->at_gap = 0;
	if (gap)
		return ARRIVED_PAST_GAP;
	return unsure || (step == BACKWARD && run->interrupted) ? ARRIVED_STEP_SIGNAL
								: ARRIVED_STEP;
}

static enum arrival step_once(struct journey *journey)
{
	struct thread *thread = journey->thread;
	const struct run *run;

	if (is_at_exit(journey))
		return cross(journey);
	run = thread_run(thread, thread->index);
	thread->pc = journey->direction == FORWARD ? run_next(thread->runs, run, thread->pc)
						   : run_previous(thread->runs, run, thread->pc);
	thread->at_gap = 0;
	return run->effect == EFFECT_UNKNOWN ? ARRIVED_STEP_UNSURE : ARRIVED_STEP;
}

/*
 * To go back out of a call, GDB breaks at the start of the function. In a recursion it would take
 * the first inner call for the right one.
 */
static bool is_at_breakpoint(const struct journey *journey)
{
	for_each_in(breakpoint, &journey->breakpoints) {
		if (breakpoint->address == journey->thread->pc &&
		    (!breakpoint->ends_step || journey->direction == FORWARD ||
		     (thread_depth(journey->thread) <= journey->deepest &&
		      is_same_fiber(thread_depth(journey->thread), journey->deepest))))
			return true;
	}
	return false;
}

static enum arrival go_on(struct journey *journey, struct marks *marks)
{
	struct thread *thread = journey->thread;
	int first_depth = thread_depth(thread);

	for (unsigned int steps = 1;; steps++) {
		bool leaves = is_at_exit(journey), leaping;
		enum arrival arrival;
		uint64_t before = thread->index;

		if (leaves && !(journey->stays_in_call && leaps(thread_run(thread, before))))
			skip_dull(journey, marks);
		if (thread->index != before)
			thread->at_gap = 0;
		leaping = leaves && leaps(thread_run(thread, thread->index));
		arrival = step_once(journey);
		if (arrival > ARRIVED_STEP_SIGNAL && arrival != ARRIVED_PAST_GAP)
			return arrival;
		journey->loss = 0;
		if (is_at_breakpoint(journey))
			return ARRIVED_BREAKPOINT;
		if (leaping && journey->stays_in_call && thread_depth(thread) < first_depth &&
		    is_same_fiber(thread_depth(thread), first_depth))
			return ARRIVED_UNWOUND;
		if (steps % 4096 == 0 && journey->is_interrupted(journey->context))
			return ARRIVED_INTERRUPTED;
	}
}

/*
 * If the thread has just stepped back into a longjmp or an exception that landed at @depth: sets a
 * breakpoint at the call that was left so.
 */
static bool aim_at_call(struct journey *journey, int depth)
{
	const struct thread *thread = journey->thread;
	const struct frame *frame = thread_top(thread, thread->index);
	const struct run *here = thread_run(thread, thread->index);
	bool found = false;

	if (!leaps(here) || thread->pc != here->last || !is_same_fiber(thread_depth(thread), depth))
		return false;
	while (frame && frame->depth + thread->depth_shift > depth + 1)
		frame = frame->outer;
	if (!frame || frame->kind != FRAME_CALLED || frame->depth + thread->depth_shift <= depth)
		return false;
	for_each_in(run, &thread->runs->all) {
		if (found || run->effect != EFFECT_CALL ||
		    run->last + run->length != frame->address)
			continue;
		list_add(&journey->breakpoints, (struct breakpoint){ run->last, true });
		found = true;
	}
	journey->deepest = depth;
	return found;
}

enum arrival travel(struct journey *journey)
{
	int depth = thread_depth(journey->thread);
	struct marks marks = { 0 };
	enum arrival arrival;

	if (journey->single_step) {
		arrival = step_once(journey);
		if (arrival != ARRIVED_STEP || !journey->over_leaps || !aim_at_call(journey, depth))
			return arrival;
	}
	arrival = go_on(journey, &marks);
	free(marks.at);
	return journey->single_step && arrival == ARRIVED_BREAKPOINT ? ARRIVED_STEP : arrival;
}
