// SPDX-License-Identifier: GPL-2.0
#include "thread.h"

/* The first runs of a tail may differ from those of the whole. */
#define SHORTEST_TAIL 8

static const struct page *page_of(const struct thread *thread, uint64_t index)
{
	return trail_load(thread->trail, thread->runs, index / CHUNK_RUNS);
}

const struct run *thread_run(const struct thread *thread, uint64_t index)
{
	return &thread->runs->all.at[page_of(thread, index)->runs[index % CHUNK_RUNS]];
}

struct frame *thread_top(const struct thread *thread, uint64_t index)
{
	return page_of(thread, index)->tops[index % CHUNK_RUNS];
}

/* False if the trail has no instruction. No two gaps follow each other. */
static bool find_end(struct thread *thread)
{
	uint64_t count = thread->trail->count;

	if (count && thread_run(thread, count - 1)->effect == EFFECT_GAP)
		count--;
	if (!count)
		return false;
	thread->end_index = count - 1;
	thread->end_pc = thread_run(thread, count - 1)->last;
	return true;
}

bool thread_open(struct thread *thread, struct dstrace_symbols *symbols, uint64_t tail)
{
	struct reader reader = { thread->runs, symbols, thread->recorded, .trail = &thread->whole };

	thread->reader = reader;
	reader.trail = thread->trail = &thread->tail;
	reader.last = tail;
	while (reader_go_on(&reader))
		continue;
	thread->is_whole = reader.branches < tail || reader.began_before;
	if (!thread->is_whole && thread->tail.count < SHORTEST_TAIL) {
		while (reader_go_on(&thread->reader))
			continue;
		reader = thread->reader;
		thread->trail = &thread->whole;
		thread->is_whole = true;
	}
	thread->ends_exactly = reader.ends_exactly;
	if (!find_end(thread))
		return false;
	thread->index = thread->end_index;
	thread->pc = thread->end_pc;
	if (reader.moment && reader.moment->registers[DSTRACE_REG_IP] == thread->end_pc)
		thread->moment = reader.moment;
	return true;
}

void thread_close(struct thread *thread)
{
	reader_close(&thread->reader);
	trail_free(&thread->tail);
	trail_free(&thread->whole);
}

void thread_add_real_callers(struct thread *thread)
{
	struct frame *frame = thread_top(thread, thread->end_index);

	for_each_in(address, &thread->real_callers) {
		if (frame->kind == FRAME_UNKNOWN && !frame->outer)
			frame_reveal(frame, *address);
		if (frame->kind == FRAME_SIGNAL && !frame->address)
			frame->address = *address;
		if (frame->kind == FRAME_UNKNOWN || frame->address != *address)
			return;
		frame = frame->outer;
	}
}

/* The tail is an end of the whole, so places are carried over by their distance from the end. */
static void take_whole(struct thread *thread)
{
	uint64_t distance = thread->tail.count - thread->index;
	int depth = thread_top(thread, thread->index)->depth;

	thread->is_whole = true;
	/* Only damage to the recording makes it shorter. */
	if (thread->whole.count < thread->tail.count)
		return;
	thread->trail = &thread->whole;
	thread->index = thread->whole.count - distance;
	thread->depth_shift += depth - thread_top(thread, thread->index)->depth;
	find_end(thread);
	thread_add_real_callers(thread);
}

bool thread_read_on(struct thread *thread)
{
	if (!thread->is_whole && !reader_go_on(&thread->reader))
		take_whole(thread);
	return !thread->is_whole;
}

void thread_read_whole(struct thread *thread)
{
	while (thread_read_on(thread))
		continue;
}
