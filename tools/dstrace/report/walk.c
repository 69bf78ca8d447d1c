// SPDX-License-Identifier: GPL-2.0
/* A run is the code from one branch's target to the next branch. Conditions in it fell through. */
#include "walk.h"

/* More bytes than this between two branches mean that branches are missing. */
#define LONGEST_RUN (64 << 10)
#define BLOCK_LINES 32
/* How far a way is followed, to see which line it leads to. */
#define LOOK_AHEAD 16

struct visit {
	const struct place *place;
	uint64_t address;
};

struct walker {
	struct walk *walk;
	size_t index; /* of the entry that ends the run */
	size_t fed;   /* the entries before it have reached @stack */
	const struct dstrace_stack *stack;
	uint64_t fiber; /* of the last step */
	const struct dstrace_space *space;
	uint64_t start;	   /* of the run, or 0 */
	uint64_t reached;  /* where in it the kernel took over, or 0 */
	bool has_returned; /* the run begins after a call */
	bool afresh;	   /* the next line is a new step, even if it is the same */

	/* The lines since the last instruction that could branch. */
	struct visit block[BLOCK_LINES];
	size_t block_count;
};

static const struct place *place_at(struct walker *walker, uint64_t address)
{
	return places_find(walker->walk->places, walker->space, address);
}

/* Most branches are a library's, so the stack is brought up to date only when it is needed. */
static bool update_stack(struct walker *walker)
{
	if (walker->fed < walker->index) {
		walker->stack = tail_feed(walker->walk->tail, walker->fed, walker->index);
		walker->fed = walker->index;
		if (walker->stack)
			steps_return(walker->walk->steps, walker->stack);
		if (walker->stack && walker->stack->fiber != walker->fiber) {
			walker->fiber = walker->stack->fiber;
			steps_switch(walker->walk->steps, walker->fiber);
		}
	}
	return walker->stack && walker->stack->depth && !walker->walk->steps->no_memory;
}

static void end_block(struct walker *walker)
{
	struct steps *steps = walker->walk->steps;

	for (size_t i = 0; i < walker->block_count && update_stack(walker); i++) {
		const struct place *place = walker->block[i].place;

		steps_visit(steps, walker->stack, place, walker->block[i].address, walker->afresh);
		place->object->was_shown_bare |= !place->file;
		walker->afresh = false;
		walker->walk->last_call = SIZE_MAX;
	}
	walker->block_count = 0;
}

/* A compiler interleaves lines. Each counts once in a block, where it ends. */
static void add_to_block(struct walker *walker, const struct place *place, uint64_t address)
{
	size_t kept = 0;

	for (size_t i = 0; i < walker->block_count; i++) {
		if (!places_share_line(walker->block[i].place, place))
			walker->block[kept++] = walker->block[i];
	}
	walker->block_count = kept;
	if (kept == BLOCK_LINES)
		end_block(walker);
	walker->block[walker->block_count++] = (struct visit){ place, address };
}

/*
 * A line with no code may lie before or after a label at its address. So only code that @ran_on
 * from the instruction before is known to have passed it.
 */
static void add_passed(struct walker *walker, const struct place *place, uint64_t address,
		       bool ran_on)
{
	for (place = place->passed; place && ran_on; place = place->passed)
		add_to_block(walker, place, address);
}

/* The line that a way from @from leads to, past jumps and code without one; or else @from. */
static const struct place *next_line(struct walker *walker, const struct place *from,
				     uint64_t address)
{
	for (int i = 0; i < LOOK_AHEAD; i++) {
		const struct place *place = place_at(walker, address);

		if (place->file && !places_share_line(place, from))
			return place;
		if (place->kind == DSTRACE_INSTRUCTION_JUMP && place->is_direct)
			address += place->distance;
		else if (place->kind == DSTRACE_INSTRUCTION_PLAIN && !place->file)
			address += place->length;
		else
			break;
	}
	return from;
}

static void note_condition(struct walker *walker, const struct place *place, uint64_t address,
			   bool jumped)
{
	const struct place *target, *next;

	if (!place->file || place->inlined || !place->is_direct)
		return;
	target = next_line(walker, place, address + place->distance);
	next = next_line(walker, place, address + place->length);
	steps_note(walker->walk->steps, &(struct event){ .kind = EVENT_CONDITION,
							 .to = jumped ? target : next,
							 .other = jumped ? next : target,
							 .jumped = jumped });
}

/* The steps that follow tell of a call to own code, if it has lines. */
static bool is_worth_a_note(const struct place *from, const struct place *to)
{
	if (!to->location->object)
		return true;
	if (from->kind == DSTRACE_INSTRUCTION_CALL)
		return !to->file;
	return !place_is_shown(to) && !to->location->function_offset && !to->location->part;
}

static void note_branch(struct walker *walker, const struct place *place, uint64_t address,
			uint64_t target)
{
	const struct place *to = place_at(walker, target);
	struct steps *steps = walker->walk->steps;
	bool is_call = place->kind == DSTRACE_INSTRUCTION_CALL;
	bool leaves = is_call || to->location->function != place->location->function ||
		      to->object != place->object;

	if (place->kind == DSTRACE_INSTRUCTION_CONDITIONAL)
		note_condition(walker, place, address, true);
	if (place->kind == DSTRACE_INSTRUCTION_RETURN && to->location->object)
		return;
	if (is_call) {
		steps->calls[steps->depth].site = address;
		walker->walk->last_call = walker->index;
	}
	if (leaves && is_worth_a_note(place, to)) {
		steps_note(steps,
			   &(struct event){ .kind = EVENT_CALL, .to = to, .address = target });
		walker->walk->last_call = walker->index;
	}
	/* Code without lines has a step for each call. */
	walker->afresh = leaves ? !place->file : target <= address;
}

/* Compilers give some calls of a function no line. Those get a step all the same. */
static bool is_stray(struct walker *walker, const struct place *place)
{
	if (!place->is_bare)
		return false;
	end_block(walker);
	return update_stack(walker) && steps_are_in(walker->walk->steps, walker->stack);
}

/* In code without lines, only calls, jumps out of it and the end are worth a step. */
static bool is_landmark(struct walker *walker, const struct place *place, const uint64_t *target)
{
	const struct place *to = target ? place_at(walker, *target) : NULL;

	if (!to || !to->location->object || place->kind == DSTRACE_INSTRUCTION_CALL)
		return true;
	/* A stub with no name jumps to the dynamic linker, on its way to a function. */
	return place->kind == DSTRACE_INSTRUCTION_JUMP && place_is_shown(place) &&
	       !place_is_shown(to) &&
	       strncmp(basename(to->location->object), "ld-", strlen("ld-")) != 0;
}

/*
 * Follows the run up to @last, which branched to *@target, or with NULL is where it stopped.
 * Returns whether @last is part of a step.
 */
static bool follow_run(struct walker *walker, uint64_t last, const uint64_t *target)
{
	uint64_t address = last - walker->start <= LONGEST_RUN ? walker->start : last;
	const struct place *place = place_at(walker, last);
	bool shown, ran_on = walker->has_returned && address == walker->start;

	if (!place->object->in_scope)
		return false;
	while (address < last) {
		const struct place *passed = place_at(walker, address);

		if (!place_runs_on(passed))
			break;
		add_passed(walker, passed, address, ran_on);
		ran_on = true;
		if (passed->file)
			add_to_block(walker, passed, address);
		if (passed->kind == DSTRACE_INSTRUCTION_CONDITIONAL) {
			end_block(walker);
			note_condition(walker, passed, address, false);
		}
		address += passed->length;
	}
	add_passed(walker, place, last, ran_on && address == last);
	shown = place->file || (is_landmark(walker, place, target) &&
				(place_is_shown(place) || is_stray(walker, place)));
	if (shown)
		add_to_block(walker, place, last);
	end_block(walker);
	if (shown && target && update_stack(walker))
		note_branch(walker, place, last, *target);
	return shown;
}

/* Whether the run can have come to @address with no branch. */
static bool runs_to(struct walker *walker, uint64_t address)
{
	uint64_t at = walker->start;

	if (address - at > LONGEST_RUN)
		return false;
	while (at < address && place_runs_on(place_at(walker, at)))
		at += place_at(walker, at)->length;
	return at == address;
}

static void end_run(struct walker *walker, uint64_t ip, int signal)
{
	const struct place *place = place_at(walker, ip);

	/* The step that jumped there says so. */
	if (!place->location->object)
		return;
	walker->afresh |= !place->file;
	if (follow_run(walker, ip, NULL) && signal)
		steps_note(walker->walk->steps,
			   &(struct event){ .kind = EVENT_SIGNAL, .to = place, .signal = signal });
}

/* The kernel returns to where the thread was, or else to a signal's handler. */
static void resume(struct walker *walker, uint64_t address, const struct dstrace_moment *fault)
{
	if (walker->start && place_at(walker, walker->start)->object->in_scope) {
		if (!fault && runs_to(walker, address))
			return;
		if (fault)
			end_run(walker, fault->registers[DSTRACE_REG_IP], fault->signal);
		else
			end_run(walker, walker->reached ?: walker->start, 0);
	}
	walker->start = address;
	walker->has_returned = false;
}

static bool is_return(struct walker *walker, uint64_t address)
{
	struct dstrace_calls *calls = walker->walk->tail->show->tracker.calls;
	const struct place *place = place_at(walker, address);
	const struct dstrace_instruction *instruction;

	if (place->object->in_scope)
		return place->kind == DSTRACE_INSTRUCTION_RETURN;
	instruction = dstrace_calls_instruction(calls, walker->space, address);
	return instruction && instruction->kind == DSTRACE_INSTRUCTION_RETURN;
}

static void take_entry(struct walker *walker, const struct tail_entry *entry)
{
	const struct dstrace_branch *branch = &entry->branch;

	if (entry->loss) {
		steps_gap(walker->walk->steps, entry->loss);
		walker->start = 0;
		return;
	}
	walker->space = entry->space;
	if (branch->flags & DSTRACE_BRANCH_TO_HIDDEN) {
		walker->reached = branch->from;
		return;
	}
	if (branch->flags & DSTRACE_BRANCH_FROM_HIDDEN) {
		resume(walker, branch->to, entry->fault);
	} else {
		if (!(branch->flags & DSTRACE_BRANCH_FROM_OUTSIDE))
			follow_run(walker, branch->from, &branch->to);
		walker->start = branch->to;
		walker->has_returned =
			place_at(walker, branch->to)->passed && is_return(walker, branch->from);
	}
	walker->reached = 0;
}

void walk_from(struct walk *walk, size_t first)
{
	struct walker walker = { .walk = walk, .index = first, .fed = first };

	walk->last_call = SIZE_MAX;
	steps_begin(walk->steps);
	tail_rewind(walk->tail, first);
	for (; walker.index < walk->end && !walk->steps->no_memory; walker.index++)
		take_entry(&walker, &walk->tail->at[walker.index]);
	if (walker.start && !walk->steps->no_memory)
		end_run(&walker, walk->ip ?: walker.reached ?: walker.start, walk->ip ? walk->signal : 0);
	walk->is_inside = update_stack(&walker) && walk->steps->depth;
	steps_end(walk->steps);
	if (!walk->is_inside)
		walk->last_call = SIZE_MAX;
}
