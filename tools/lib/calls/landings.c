// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "calls/landings.h"

size_t find_landing(const struct stack *stack, const struct end *to, size_t lowest)
{
	uint64_t nearest = UINT64_MAX;
	size_t depth = 0;

	for (size_t i = stack->frames.count; i--;) {
		const struct frame *frame = &stack->frames.at[i];
		/* Without names, a function is taken to reach up to the next one. */
		uint64_t distance = is_named(to) ? 0 : to->address - frame->shown.address;

		if (frame->setjmp_return == to->address)
			return i + 1;
		if (i >= lowest && frame->function == to->site.function && distance < nearest) {
			nearest = distance;
			depth = i + 1;
		}
	}
	return depth;
}

size_t find_handler(const struct stack *stack, const struct end *from, const struct end *to,
		    uint32_t size)
{
	uint64_t site = from->address;

	for (size_t i = stack->frames.count; i--;) {
		const struct dstrace_frame *frame = &stack->frames.at[i].shown;

		if (to->address - site <= size)
			return i + 1;
		site = frame->site;
	}
	return find_landing(stack, to, 0);
}

bool has_rival(const struct stack *stack, size_t index, const struct end *to)
{
	const struct frame *frames = stack->frames.at;
	bool after_setjmp = frames[index].setjmp_return == to->address;

	if (index + 1 == stack->frames.count)
		return false;
	for (size_t i = 0; i < index; i++) {
		if (after_setjmp ? frames[i].setjmp_return == to->address
				 : frames[i].function == frames[index].function &&
					   frames[i + 1].shown.site != frames[index + 1].shown.site)
			return true;
	}
	return false;
}
