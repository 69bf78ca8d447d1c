// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/param.h>

#include "recent.h"

#define FEWEST_ROUNDS 3
/* Offsets further apart than this would not point anyone to the loop. */
#define LONGEST_NAMELESS 4096
/* How far back the number of a system call is looked for, in branches. */
#define SETUP_BRANCHES 4
#define LONGEST_RUN    256

void recent_take(void *context, const struct dstrace_item *item)
{
	struct recent *recent = context;

	if (item->type == DSTRACE_ITEM_GAP && dstrace_loss_info(item->loss)->lost_data)
		recent->count = 0;
	if (item->type != DSTRACE_ITEM_BRANCHES)
		return;
	recent->space = item->space;
	for (size_t i = 0; i < item->count; i++)
		recent->branches[recent->count++ % RECENT_BRANCHES] = item->branches[i];
}

/* The latest has an @age of 1. */
static const struct dstrace_branch *branch_at(const struct recent *recent, uint64_t age)
{
	return &recent->branches[(recent->count - age) % RECENT_BRANCHES];
}

static int compare_addresses(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* Inlined code counts as the line of its outermost call. */
static void add_line(struct show *show, struct loop *loop, const struct dstrace_location *location)
{
	const struct dstrace_inlined *call = printer_inlined(&show->printer, location);
	const char *file = location->file;
	unsigned int line = location->line;

	for (; call; call = call->outer) {
		file = call->call_file;
		line = call->call_line;
	}
	if (!loop->file)
		*loop = (struct loop){ location, file, line, line };
	if (!file || !line || strcmp(file, loop->file) != 0)
		return;
	loop->first = MIN(loop->first ?: line, line);
	loop->last = MAX(loop->last, line);
}

static void add_offset(struct loop *loop, const struct dstrace_location *location)
{
	if (!loop->location)
		*loop = (struct loop){ .location = location, .first = location->offset };
	loop->last = location->offset;
}

/* Without names, all the code of an object counts as one function. */
static bool same_function(const struct dstrace_location *a, const struct dstrace_location *b)
{
	return a->function == b->function && a->object == b->object;
}

bool loop_holds(const struct loop *loop, const struct dstrace_location *location)
{
	return same_function(loop->location, location) &&
	       (location->function ||
		(location->offset >= loop->first && location->offset <= loop->last));
}

/* Lists the ends of the last @span branches that lie in @function, but for where the kernel came.
 */
static size_t list_ends(struct show *show, const struct recent *recent, uint64_t span,
			const struct dstrace_location *function, uint64_t *ends)
{
	size_t count = 0;

	for (uint64_t age = 1; age <= span; age++) {
		const struct dstrace_branch *branch = branch_at(recent, age);
		const uint64_t both[] = { branch->from, branch->to };

		for (size_t i = 0; i < 2 && !branch->flags; i++) {
			const struct dstrace_location *location =
				dstrace_symbols_find(show->tracker.symbols, recent->space, both[i]);

			if (location && same_function(location, function))
				ends[count++] = both[i] << 1 | i;
		}
	}
	return count;
}

static struct loop find_loop(struct show *show, const struct recent *recent, uint64_t span,
			     const struct dstrace_location *function)
{
	static uint64_t ends[2 * RECENT_BRANCHES];
	size_t count = list_ends(show, recent, span, function, ends), end;
	uint64_t latest = ends[0];
	struct loop loop = { 0 };
	bool goes_on = false;

	qsort(ends, count, sizeof(*ends), compare_addresses);
	for (size_t i = 0; i < count; i = end) {
		const struct dstrace_location *location;

		for (end = i; end < count && ends[end] == ends[i];)
			end++;
		if (end - i < FEWEST_ROUNDS)
			continue;
		goes_on |= ends[i] == latest;
		location = dstrace_symbols_find(show->tracker.symbols, recent->space, ends[i] >> 1);
		if (function->function)
			add_line(show, &loop, location);
		else
			add_offset(&loop, location);
	}
	if (!function->function && loop.last - loop.first > LONGEST_NAMELESS)
		goes_on = false;
	/* If its latest branch is new, the function has left the loop. */
	return goes_on ? loop : (struct loop){ 0 };
}

struct loop recent_loop(struct show *show, const struct recent *recent,
			const struct dstrace_stack *stack)
{
	uint64_t kept = MIN(recent->count, RECENT_BRANCHES);
	struct loop loop = { 0 };

	for (size_t i = 0; i < stack->depth && !loop.location; i++) {
		const struct dstrace_frame *frame = dstrace_stack_frame(stack, i);
		const struct dstrace_frame *callee = dstrace_stack_frame(stack, i + 1);
		uint64_t span = frame->entry ? stack->branches - frame->branches : kept;

		/* It has been in one call throughout. */
		if (callee && stack->branches - callee->branches >= kept)
			continue;
		if (frame->location->function || frame->location->has_offset)
			loop = find_loop(show, recent, MIN(span, kept), frame->location);
	}
	return loop;
}

static bool matches(const struct dstrace_instruction *instruction, const char *pattern)
{
	return !fnmatch(pattern, instruction->text, FNM_EXTMATCH);
}

/* What EAX holds after @instruction, if it held @value before. -1 is unknown. */
static int64_t follow_eax(const struct dstrace_instruction *instruction, int64_t value)
{
	if (matches(instruction, "mov [er]ax, 0x*"))
		return strtoll(strchr(instruction->text, ',') + 1, NULL, 16);
	if (matches(instruction, "xor eax, eax"))
		return 0;
	if (instruction->kind == DSTRACE_INSTRUCTION_INTERRUPT ||
	    matches(instruction, "!(cmp|test|push) @(?([er])ax|a[lh])?(,*)") ||
	    matches(instruction, "*@(xchg|xadd|mul|div|cpuid|rdtsc|lods|cdqe|cwde)*"))
		return -1;
	return value;
}

/*
 * Follows EAX from @address up to @last, or with 0 up to a system call. Returns that call, or NULL
 * if the code branches away first.
 */
static const struct dstrace_instruction *follow_run(struct show *show, const struct recent *recent,
						    uint64_t address, uint64_t last, int64_t *eax)
{
	for (size_t i = 0; i < LONGEST_RUN; i++) {
		const struct dstrace_instruction *instruction =
			dstrace_calls_instruction(show->tracker.calls, recent->space, address);

		if (address == last)
			return NULL;
		if (!instruction || !instruction->length)
			break;
		if (!last && matches(instruction, "@(syscall|sysenter|int 0x80)"))
			return instruction;
		if (instruction->kind > DSTRACE_INSTRUCTION_CONDITIONAL &&
		    instruction->kind != DSTRACE_INSTRUCTION_INTERRUPT)
			break;
		*eax = follow_eax(instruction, *eax);
		address += instruction->length;
	}
	*eax = -1;
	return NULL;
}

bool recent_system_call(struct show *show, const struct recent *recent, int64_t *number,
			bool *is_32_bit)
{
	uint64_t kept = MIN(recent->count, RECENT_BRANCHES), last = 1, age;
	const struct dstrace_instruction *call;

	*number = -1;
	if (kept && branch_at(recent, 1)->flags & DSTRACE_BRANCH_TO_HIDDEN)
		last++;
	if (last > kept)
		return false;
	for (age = MIN(kept, last + SETUP_BRANCHES); age > last; age--) {
		const struct dstrace_branch *next = branch_at(recent, age - 1);

		if (next->flags)
			*number = -1;
		else
			follow_run(show, recent, branch_at(recent, age)->to, next->from, number);
	}
	call = follow_run(show, recent, branch_at(recent, last)->to, 0, number);
	if (!call)
		return false;
	/* In 32-bit mode AMD's CPUs use syscall too, from the vDSO. */
	*is_32_bit = !matches(call, "syscall") ||
		     (branch_at(recent, last)->to <= UINT32_MAX &&
		      !strcmp(dstrace_symbols_find(show->tracker.symbols, recent->space,
						   branch_at(recent, last)->to)
					      ->object
				      ?: "",
			      "[vdso]"));
	return true;
}
