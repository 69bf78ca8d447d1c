// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * This is the hot loop. Which way a run ends is as unpredictable as the traced
 * program, so the common ways are told apart by arithmetic and not by branches.
 */
#include <endian.h>
#include <string.h>

#include "decode/pt_walk.h"

#define STACK_ROOM (8 * PT_RETURN_STACK)

#define unlikely(condition) __builtin_expect(!!(condition), 0)

/* The ring of a struct pt_state, laid out flat. The first entry is only ever read. */
struct stack {
	uint64_t *floor;
	uint64_t entries[1 + STACK_ROOM + RUN_PUSHES];
};

/* Each returns the place above the top entry. */

static uint64_t *load_stack(struct stack *stack, const struct pt_state *state)
{
	uint64_t *top = stack->floor = stack->entries + 1;

	stack->entries[0] = 0;
	for (unsigned int i = state->depth; i--;)
		*top++ = state->returns[(state->top - i) % PT_RETURN_STACK];
	return top;
}

/* Drops the oldest entries, as the hardware does to make room for @more. */
static uint64_t *make_room(struct stack *stack, uint64_t *top, size_t more)
{
	size_t kept = PT_RETURN_STACK - more;

	stack->floor = top - kept;
	if (stack->floor + PT_RETURN_STACK > stack->entries + STACK_ROOM)
		stack->floor = memmove(stack->entries + 1, stack->floor, kept * sizeof(*top));
	return stack->floor + kept;
}

static void store_stack(const struct stack *stack, const uint64_t *top, struct pt_state *state)
{
	state->depth = top - stack->floor;
	state->top = state->depth - 1;
	memcpy(state->returns, stack->floor, state->depth * sizeof(*top));
}

/* The next bits, up to @tip, below a stop bit. */
static inline uint64_t peek_bits(const uint8_t *bits, uint64_t position, const struct pt_tip *tip)
{
	uint64_t count = tip->position - position, word;

	if (count > RUN_BITS)
		count = RUN_BITS;
	memcpy(&word, bits + position / 8, sizeof(word));
	return (be64toh(word) << position % 8 >> 1 | 1ULL << 63) >> (63 - count);
}

static inline bool matches(const struct run *run, uint64_t ip, uint32_t key)
{
	return run->ip == ip && run->key == key;
}

__attribute__((target_clones("arch=x86-64-v3", "default"))) static bool
walk_runs(struct pt_walk *walk, struct pt_state *state, uint64_t origin)
{
	struct run_index index = *runs_index(walk->runs);
	uint64_t position = walk->position, ip = state->ip;
	const struct pt_tip *tip = walk->tip;
	uint32_t *log = walk->log;
	struct run *run = index.runs;
	struct stack stack;
	uint64_t *top = load_stack(&stack, state);
	bool fits = false;

	while (log < walk->log_end) {
		uint32_t key = (origin << KEY_ORIGIN_SHIFT | tip->is_event << KEY_EVENT_SHIFT) |
			       peek_bits(walk->bits, position, tip);
		uint32_t number = run->successor;
		uint64_t returns, takes_tip;

		/* When history repeats itself, the CPU runs ahead without waiting for the key. */
		if (!matches(&index.runs[number], ip, key)) {
			number = index.slots[run_home(&index, ip, key)];
			if (unlikely(!matches(&index.runs[number], ip, key))) {
				number = runs_learn(walk->runs, ip, key);
				if (!number)
					break;
				index = *runs_index(walk->runs);
			}
			run->successor = number;
		}
		run = &index.runs[number];
		*log++ = number;
		run->count += walk->weight;
		position += run->consumed;
		origin = run->origin;
		if (unlikely(top + run->peak > stack.floor + PT_RETURN_STACK))
			top = make_room(&stack, top, run->peak);
		memcpy(top, run->pushes, sizeof(run->pushes));
		top += run->pushed;

		if (unlikely(run->exit > RUN_TAKES_TIP)) {
			if (run->exit != RUN_RETURNS_TO_TIP) {
				fits = run->exit == RUN_AT_EVENT;
				ip = run->next;
				break;
			}
			top -= top > stack.floor;
			ip = tip++->ip;
			continue;
		}
		returns = run->exit & RUN_RETURNS;
		takes_tip = run->exit / RUN_TAKES_TIP;
		ip = run->next | (top[-1] & -returns) | (tip->ip & -takes_tip);
		top -= returns;
		if (unlikely(top < stack.floor ||
			     ((tip->position - position) & -takes_tip) > tip->slack))
			break;
		tip += takes_tip;
	}
	walk->log = log;
	walk->tip = tip;
	walk->position = position;
	state->ip = ip;
	if (fits)
		store_stack(&stack, top, state);
	return fits;
}

bool pt_walk_to_event(struct pt_walk *walk, struct pt_state *state, const struct code_view *view)
{
	uint32_t origin;

	if (walk->tip->is_event && walk->tip->position == walk->position)
		return true;
	origin = runs_enter(walk->runs, view, pt_state_bits(state));
	return origin && walk_runs(walk, state, origin);
}
