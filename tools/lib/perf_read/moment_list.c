// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>
#include <zstd.h>

#include "base/error.h"
#include "perf_read/steps.h"

#define ALL_REGISTERS ((1U << DSTRACE_REG_COUNT) - 1)

static void take_state(struct dstrace_moment *moment, const struct note_state *state)
{
	moment->is_32_bit = state->flags & NOTE_MOMENT_32_BIT;
	moment->has_address = state->flags & NOTE_MOMENT_HAS_ADDRESS;
	moment->register_mask = state->register_mask & ALL_REGISTERS;
	moment->signal = state->signal;
	moment->code = state->code;
	if (state->memory <= DSTRACE_MEMORY_NOT_CANONICAL)
		moment->memory = state->memory;
	moment->waits_for = state->waits_for;
	moment->address = state->address;
	moment->faults = state->faults;
	moment->call = state->call;
	memcpy(moment->arguments, state->arguments, sizeof(moment->arguments));
	memcpy(moment->registers, state->registers, sizeof(moment->registers));
}

int moments_load(struct dstrace_trace *trace, struct record *record, const struct note *note,
		 struct dstrace_error *error)
{
	struct moment_list *list = &trace->moments;
	struct note_state state = { .call = -1 };
	struct recorded_moment *loaded;
	struct note_moment head;
	size_t stack_size;

	if (!record_take(record, &head, sizeof(head)) || !head.place || head.place > record->offset)
		return records_damaged(&trace->records, record->offset, error);
	if (head.kind < DSTRACE_MOMENT_FAULT || head.kind > DSTRACE_MOMENT_EXIT)
		return 0;
	if (head.kind != DSTRACE_MOMENT_EXIT &&
	    (!record_take(record, &state, sizeof(state)) ||
	     state.stack_notes > record->left / sizeof(struct note_stack)))
		return records_damaged(&trace->records, record->offset, error);
	stack_size = state.stack_notes * sizeof(struct note_stack);
	loaded = arena_alloc(&list->arena, sizeof(*loaded) + stack_size);
	if (!loaded || !array_add(&list->all, loaded))
		return dstrace_no_memory(error);
	*loaded = (struct recorded_moment){
		.moment = { .size = sizeof(loaded->moment),
			    .kind = head.kind,
			    .time = note->time,
			    .status = head.status },
		.position = head.place - 1,
		.pid = note->pid,
		.tid = note->tid,
		.cpu = note->cpu,
		.stack_notes = state.stack_notes,
	};
	take_state(&loaded->moment, &state);
	record_take(record, loaded->stack, stack_size);
	return 0;
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_position(const void *left, const void *right)
{
	const struct recorded_moment *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->position, b->position) ?: compare(a->moment.time, b->moment.time);
}

static int by_thread(const void *left, const void *right)
{
	const struct recorded_moment *a = *(void *const *)left, *b = *(void *const *)right;

	return compare(a->moment.thread->index, b->moment.thread->index)
		       ?: by_position(left, right);
}

/* Threads that end together may each tell of their process's end. @exits has the last, by pid. */
static bool repeats_exit(const struct table *exits, const struct recorded_moment *exit,
			 const struct recorded_task *task)
{
	const struct recorded_moment *last = table_get(exits, exit->pid);

	return last && last->position >= task->born;
}

bool moments_settle(struct dstrace_trace *trace)
{
	struct moment_list *list = &trace->moments;
	size_t count = list->all.count, kept = 0;
	struct table exits = {};
	bool settled = true;

	if (!count)
		return true;
	qsort(list->all.at, count, sizeof(void *), by_position);
	for (size_t i = 0; i < count && settled; i++) {
		struct recorded_moment *each = list->all.at[i];
		struct recorded_task *task =
			machine_task_at(&trace->machine, each->position, each->tid);
		bool is_exit = each->moment.kind == DSTRACE_MOMENT_EXIT;

		if (!task || (is_exit && repeats_exit(&exits, each, task)))
			continue;
		each->moment.thread = &task->thread;
		each->moment.space = machine_space_at(&trace->machine, each->position, each->pid);
		list->all.at[kept++] = each;
		settled = !is_exit || table_put(&exits, each->pid, each);
	}
	free(exits.slots);
	list->by_thread = settled ? calloc(kept + 1, sizeof(void *)) : NULL;
	list->all.count = list->by_thread ? kept : 0;
	if (!list->by_thread)
		return false;
	memcpy(list->by_thread, list->all.at, kept * sizeof(void *));
	qsort(list->by_thread, kept, sizeof(void *), by_thread);
	return true;
}

/* The first that is not before @position of @thread, in an array that is sorted that way. */
static struct recorded_moment *const *find(struct recorded_moment *const *first, size_t count,
					   const struct dstrace_thread *thread, uint64_t position)
{
	while (count) {
		const struct recorded_moment *middle = first[count / 2];
		int order = thread ? compare(middle->moment.thread->index, thread->index) : 0;

		if ((order ?: compare(middle->position, position)) < 0) {
			first += count / 2 + 1;
			count -= count / 2 + 1;
		} else {
			count /= 2;
		}
	}
	return first;
}

struct moment_run moments_from(const struct moment_list *list, const struct dstrace_thread *thread,
			       uint64_t position)
{
	struct recorded_moment *const *sorted = thread ? list->by_thread : list->all.at;

	return (struct moment_run){ find(sorted, list->all.count, thread, position),
				    find(sorted, list->all.count, thread, UINT64_MAX) };
}

void moments_clear(struct moment_list *list)
{
	free(list->all.at);
	free(list->by_thread);
	free(list->bytes);
	arena_free(&list->arena);
	*list = (struct moment_list){};
}

const struct dstrace_moment *dstrace_trace_moment(const struct dstrace_trace *trace, size_t index)
{
	return index < trace->moments.all.count ? &trace->moments.all.at[index]->moment : NULL;
}

static bool unpack(struct dstrace_trace *trace, const struct note_stack *stack)
{
	struct moment_list *list = &trace->moments;
	struct record record;
	struct note note;
	uint64_t size;

	if (list->unpacked == stack)
		return true;
	list->unpacked = NULL;
	list->bytes = list->bytes ?: malloc(STACK_NOTE_BYTES);
	if (!list->bytes)
		return false;
	if (stack->offset >= trace->records.end || stack->size > STACK_NOTE_BYTES ||
	    steps_read_record(&trace->records, stack->offset, &record, &note, NULL) ||
	    note.kind != NOTE_STACK || !record_take(&record, &size, sizeof(size)) ||
	    size > record.left ||
	    ZSTD_decompress(list->bytes, STACK_NOTE_BYTES, record.body, size) != stack->size) {
		steps_tell_damage(trace, stack->offset);
		return false;
	}
	list->unpacked = stack;
	return true;
}

static const struct note_stack *find_stack(const struct recorded_moment *moment, uint64_t address)
{
	for (size_t i = 0; i < moment->stack_notes; i++) {
		if (address - moment->stack[i].address < moment->stack[i].size)
			return &moment->stack[i];
	}
	return NULL;
}

size_t dstrace_moment_read(struct dstrace_trace *trace, const struct dstrace_moment *moment,
			   uint64_t address, void *bytes, size_t size)
{
	size_t done = 0;

	while (done < size) {
		const struct note_stack *stack = find_stack((const void *)moment, address + done);
		size_t within, part;

		if (!stack || !unpack(trace, stack))
			break;
		within = address + done - stack->address;
		part = MIN(size - done, stack->size - within);
		memcpy((char *)bytes + done, trace->moments.bytes + within, part);
		done += part;
	}
	return done;
}
