// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A JVM takes faults all the time, and only the last few can tell why it died. So a fault is held
 * back until later ones displace it or its thread ends. Its note then says where it belongs.
 */
#include <string.h>

#include "base/error.h"
#include "capture/fault.h"
#include "capture/mutex.h"
#include "live/log_moments.h"
#include "perf_write/save_moment.h"
#include "perf_write/writer.h"

/* A displaced fault is written with no stack; in a stream, only if it is among the first so many.
 */
#define FAULTS_WRITTEN 256

/* The stack in use, and the one that a signal interrupted. */
#define MOST_PARTS 2

struct stack_copy {
	struct dstrace_stack_part parts[MOST_PARTS]; /* their bytes follow each other in @bytes */
	size_t part_count;
	char *bytes;
	size_t size;
	size_t room;
};

struct held_moment {
	struct dstrace_moment moment; /* its kind is 0 if there is none */
	struct dstrace_origin at;
	uint64_t place;
	struct stack_copy stack;
};

struct feed_moments {
	struct stack_copy next; /* for the moment that is to come */
	struct held_moment faults[FAULTS_WITH_STACKS];
	size_t fault_count; /* ever */
};

static struct feed_moments *moments_of(struct feed *feed)
{
	feed->moments = feed->moments ?: calloc(1, sizeof(*feed->moments));
	return feed->moments;
}

static void forget_stack(struct stack_copy *stack)
{
	free(stack->bytes);
	stack->bytes = NULL;
	stack->part_count = stack->size = stack->room = 0;
}

int merge_stack(struct merge *merge, struct feed *feed, const struct dstrace_log_stack *piece)
{
	size_t size = piece->header.size - sizeof(*piece);
	struct dstrace_stack_part *last;
	struct stack_copy *stack;

	if (piece->header.size <= sizeof(*piece))
		return 0;
	if (!moments_of(feed))
		return dstrace_no_memory(merge->error);
	stack = &feed->moments->next;
	if (!piece->index)
		forget_stack(stack);
	last = stack->part_count ? &stack->parts[stack->part_count - 1] : NULL;
	if (!last || last->address + last->size != piece->address) {
		if (stack->part_count == MOST_PARTS)
			return 0;
		last = &stack->parts[stack->part_count++];
		*last = (struct dstrace_stack_part){ .address = piece->address };
	}
	if (stack->size + size > stack->room) {
		char *bytes = realloc(stack->bytes, 2 * stack->size + size);

		if (!bytes)
			return dstrace_no_memory(merge->error);
		stack->bytes = bytes;
		stack->room = 2 * stack->size + size;
	}
	memcpy(stack->bytes + stack->size, piece->bytes, size);
	stack->size += size;
	last->size += size;
	return 0;
}

/* 0 if the owner is in a PID namespace of its own, and is no thread that we know. */
static pid_t outer_id(const struct merge *merge, pid_t pid, const struct dstrace_log_moment *logged)
{
	bool is_nested = logged->flags & DSTRACE_MOMENT_F_NESTED;
	pid_t owner = mutex_owner(logged);

	for (size_t i = 0; i < merge->inner_ids.count; i++) {
		const struct inner_id *id = &merge->inner_ids.at[i];

		if (id->pid == pid && id->inner == owner)
			return id->tid;
		is_nested |= id->pid == pid;
	}
	return is_nested ? 0 : owner;
}

static void take_logged(const struct merge *merge, struct held_moment *held,
			const struct dstrace_log_moment *logged)
{
	struct dstrace_moment *moment = &held->moment;
	struct stack_copy *stack = &held->stack;

	*moment = (struct dstrace_moment){
		.kind = logged->occasion,
		.is_32_bit = logged->flags & DSTRACE_MOMENT_F_32_BIT,
		.register_mask = logged->register_mask,
		.signal = logged->signal,
		.code = logged->code,
		.status = logged->status,
		.call = logged->call - 1,
		.faults = logged->occasion == DSTRACE_AT_FAULT ? logged->faults : 0,
	};
	moment->waits_for = outer_id(merge, held->at.pid, logged);
	memcpy(moment->arguments, logged->arguments, sizeof(moment->arguments));
	memcpy(moment->registers, logged->registers, sizeof(moment->registers));
	for (size_t i = 0, offset = 0; i < stack->part_count; offset += stack->parts[i++].size)
		stack->parts[i].bytes = stack->bytes + offset;
	fault_explain(moment, logged, stack->part_count ? stack->parts : NULL);
}

static void write_held(struct merge *merge, const struct held_moment *held, bool with_stack)
{
	if (held->moment.kind && !merge->writer->finished)
		save_moment(&merge->writer->sink, &held->at, held->place, &held->moment,
			    held->stack.parts, with_stack ? held->stack.part_count : 0);
}

static void hold_fault(struct merge *merge, struct feed_moments *moments,
		       const struct held_moment *fault)
{
	struct held_moment *oldest = &moments->faults[moments->fault_count++ % FAULTS_WITH_STACKS];

	if (merge->is_flight || oldest->moment.faults <= FAULTS_WRITTEN)
		write_held(merge, oldest, false);
	forget_stack(&oldest->stack);
	*oldest = *fault;
}

int merge_moment(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		 const struct dstrace_log_moment *logged)
{
	struct held_moment held = { .at = *at, .place = sink_offset(&merge->writer->sink) };

	if (logged->header.size < sizeof(*logged))
		return 0;
	if (logged->occasion == DSTRACE_AT_FAULT && !moments_of(feed))
		return dstrace_no_memory(merge->error);
	if (feed->moments && (logged->flags & DSTRACE_MOMENT_F_STACK)) {
		held.stack = feed->moments->next;
		feed->moments->next = (struct stack_copy){};
	}
	feed->last_occasion = logged->occasion;
	if (logged->occasion == DSTRACE_AT_LOOK)
		feed->looked = logged->header.time;
	take_logged(merge, &held, logged);
	if (logged->occasion == DSTRACE_AT_FAULT) {
		hold_fault(merge, feed->moments, &held);
		return 0;
	}
	write_held(merge, &held, true);
	forget_stack(&held.stack);
	return 0;
}

bool merge_would_drop(const struct merge *merge, const struct feed *feed,
		      const struct dstrace_log_header *record)
{
	return !merge->is_flight && feed->faults_ahead > FAULTS_WITH_STACKS && feed->moments &&
	       feed->moments->fault_count >= FAULTS_WRITTEN &&
	       (is_fault_record(record) || is_stack_of_fault(record));
}

static void write_bare(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		       const struct dstrace_moment *moment)
{
	struct held_moment held = { .moment = *moment,
				    .at = *at,
				    .place = sink_offset(&merge->writer->sink) };

	if (feed->last_occasion != moment->kind)
		write_held(merge, &held, false);
	feed->last_occasion = 0;
}

void merge_fatal(struct merge *merge, struct feed *feed, const struct dstrace_origin *at,
		 const struct dstrace_log_fatal *fatal)
{
	write_bare(merge, feed, at,
		   &(struct dstrace_moment){ .kind = DSTRACE_MOMENT_FATAL,
					     .register_mask = 1 << DSTRACE_REG_IP,
					     .registers[DSTRACE_REG_IP] = fatal->ip,
					     .signal = fatal->signal,
					     .call = -1 });
}

void merge_stop(struct merge *merge, struct feed *feed, const struct dstrace_origin *at)
{
	write_bare(merge, feed, at,
		   &(struct dstrace_moment){ .kind = DSTRACE_MOMENT_STOP, .call = -1 });
}

void merge_held_faults(struct merge *merge, struct feed *feed)
{
	for (size_t i = 0; feed->moments && i < FAULTS_WITH_STACKS; i++)
		write_held(merge, &feed->moments->faults[i], true);
	feed_free_moments(feed);
}

void feed_free_moments(struct feed *feed)
{
	if (!feed->moments)
		return;
	for (size_t i = 0; i < FAULTS_WITH_STACKS; i++)
		forget_stack(&feed->moments->faults[i].stack);
	forget_stack(&feed->moments->next);
	free(feed->moments);
	feed->moments = NULL;
}
