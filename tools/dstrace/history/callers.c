// SPDX-License-Identifier: GPL-2.0
/* Where a trace leaves a doubt, the callers become unknown. Later returns may show them again. */
#include <string.h>

#include "callers.h"
#include "landing_pads.h"

#define DEEPEST_SEARCH 65536
#define NEAR_SEARCH    64

struct change callers_forget(const struct frame *top)
{
	/* Below every frame that was there, so that it counts as having left them. */
	while (top->outer)
		top = top->outer;
	return (struct change){ .frame = frame_new(NULL, FRAME_UNKNOWN, 0, top->depth - 1) };
}

static const char *function_at(const struct crossing *crossing, uint64_t address)
{
	const struct dstrace_location *location =
		dstrace_symbols_find(crossing->symbols, crossing->space, address);

	return location ? location->function : NULL;
}

/* How many frames end if the branch takes an exception to its landing pad. Or 0. */
static uint32_t find_catcher(const struct crossing *crossing)
{
	const struct module *module =
		modules_find(crossing->modules, crossing->space, crossing->to);
	uint32_t pops = 0;

	for (const struct frame *frame = crossing->top;
	     module && frame->outer && pops < DEEPEST_SEARCH; frame = frame->outer) {
		uint64_t address = frame->address - (frame->kind == FRAME_CALLED);

		pops++;
		if (address >= module->start && address < module->end &&
		    landing_pad_of(module, address) == crossing->to)
			return pops;
	}
	return 0;
}

/* The same for a longjmp, whose function must be on the stack just once. */
static uint32_t find_function(const struct crossing *crossing)
{
	const char *function = function_at(crossing, crossing->to);
	uint32_t pops = 0, found = 0;

	for (const struct frame *frame = crossing->top; frame->outer; frame = frame->outer) {
		if (++pops == DEEPEST_SEARCH)
			return 0;
		if (!function || !frame->address ||
		    function != function_at(crossing, frame->address - 1))
			continue;
		if (found)
			return 0;
		found = pops;
	}
	return found;
}

/* How many frames end if the branch is the return of one of the innermost. Or 0. */
static uint32_t find_return(const struct crossing *crossing)
{
	uint32_t pops = 0;

	for (const struct frame *frame = crossing->top; frame->outer && pops < NEAR_SEARCH;
	     frame = frame->outer) {
		pops++;
		if (frame->kind == FRAME_CALLED && frame->address == crossing->to)
			return pops;
	}
	return 0;
}

static struct change stray_return(const struct crossing *crossing)
{
	struct frame *top = crossing->top;
	uint32_t pops = find_return(crossing);

	/* A handler's frame lasts until its sigreturn. */
	if (top->kind == FRAME_SIGNAL)
		return (struct change){ 0 };
	if (pops || (top->kind == FRAME_UNKNOWN && top->outer))
		return (struct change){ .pops = pops };
	if (top->kind == FRAME_UNKNOWN)
		frame_reveal(top, crossing->to);
	/* Or else the return address was changed, by a retpoline or by a bug. */
	return (struct change){ .pops = 1 };
}

static struct change leave_unknown_code(const struct crossing *crossing)
{
	struct frame *top = crossing->top;
	uint32_t pops = find_return(crossing);

	if (!pops && top->kind == FRAME_UNKNOWN && top->outer)
		return (struct change){ 0 };
	return (struct change){ .pops = pops, .unknown = !pops };
}

struct change callers_cross(const struct crossing *crossing)
{
	enum effect effect = crossing->run->effect;
	uint32_t pops;

	if (effect == EFFECT_RETURN)
		return stray_return(crossing);
	if (effect == EFFECT_UNKNOWN)
		return leave_unknown_code(crossing);
	pops = find_catcher(crossing);
	if (!pops && effect == EFFECT_LEAP)
		pops = find_function(crossing);
	return pops ? (struct change){ .pops = pops } : callers_forget(crossing->top);
}
