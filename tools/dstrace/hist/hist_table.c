// SPDX-License-Identifier: GPL-2.0
/* Counts the branches or samples of a trace by a key, and sorts the rows. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <dstrace/edges.h>

#include "common/array.h"
#include "common/input.h"
#include "common/progress.h"
#include "hist_table.h"

#define FIRST_ROOM 4096

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

const char *const hist_key_names[HIST_KEYS] = { "function", "edge", "line", "addr", "data" };

static int compare_names(const char *left, const char *right)
{
	if (left == right)
		return 0;
	return left && right ? strcmp(left, right) : COMPARE(!left, !right);
}

/* The same code is one place, wherever each process had it mapped. */
static uint64_t offset_of(const struct hist_place *place)
{
	return place->location->has_offset ? place->location->offset : place->address;
}

static uint64_t start_of(const struct hist_place *place)
{
	return offset_of(place) - place->location->function_offset - place->location->part_offset;
}

/* What has no line goes by its function, and what has no function by its object. */
static int compare_places(const struct hist_place *left, const struct hist_place *right,
			  enum hist_key by)
{
	const struct dstrace_location *a = left->location, *b = right->location;
	int order;

	if (!a || !b)
		return COMPARE(!a, !b) ?: COMPARE(left->untraced, right->untraced) ?: COMPARE(left->empty, right->empty);
	order = compare_names(a->object, b->object);
	if (order)
		return order;
	if (by == BY_LINE && (a->file || b->file))
		return compare_names(a->file, b->file) ?: COMPARE(a->line, b->line);
	if (by != BY_FUNCTION && by != BY_LINE)
		return COMPARE(offset_of(left), offset_of(right));
	if (!a->function || !b->function)
		return COMPARE(!a->function, !b->function);
	return COMPARE(start_of(left), start_of(right)) ?: compare_names(a->function, b->function);
}

static int compare_keys(const void *left, const void *right, void *context)
{
	const struct hist_table *table = context;
	const struct hist_row *a = left, *b = right;
	int order = COMPARE(a->event, b->event) ?: compare_places(&a->at, &b->at, table->by);

	return order || table->by != BY_EDGE ? order : compare_places(&a->to, &b->to, table->by);
}

static int compare_counts(const void *left, const void *right, void *context)
{
	const struct hist_row *a = left, *b = right;

	return COMPARE(a->event, b->event) ?: COMPARE(b->count, a->count) ?: compare_keys(left, right, context);
}

static void add_marks(struct hist_marks *sum, const struct hist_marks *more)
{
	sum->predicted += more->predicted;
	sum->mispredicted += more->mispredicted;
	sum->wrong_path += more->wrong_path;
	sum->timed += more->timed;
	sum->cycles += more->cycles;
}

static void merge_rows(struct hist_table *table)
{
	struct hist_row *kept = table->rows;

	if (!table->count)
		return;
	qsort_r(table->rows, table->count, sizeof(*kept), compare_keys, table);
	for (const struct hist_row *row = kept + 1; row < table->rows + table->count; row++) {
		if (compare_keys(kept, row, table)) {
			*++kept = *row;
			continue;
		}
		kept->count += row->count;
		add_marks(&kept->marks, &row->marks);
		/* So that the result does not depend on the order of counting. */
		if (row->at.address < kept->at.address) {
			kept->at = row->at;
			kept->to = row->to;
		}
	}
	table->count = kept + 1 - table->rows;
}

static bool add_row(struct hist_table *table, const struct hist_row *row)
{
	if (table->count == table->room) {
		merge_rows(table);
		if (table->count >= table->room / 4) {
			size_t room = table->room ? 4 * table->room : FIRST_ROOM;
			struct hist_row *rows = reallocarray(table->rows, room, sizeof(*rows));

			if (!rows)
				return false;
			table->rows = rows;
			table->room = room;
		}
	}
	table->rows[table->count++] = *row;
	table->total += row->count;
	add_marks(&table->marks, &row->marks);
	table->events[row->event].total += row->count;
	add_marks(&table->events[row->event].marks, &row->marks);
	return true;
}

/* Adds the event if it is new. False if there is no memory. */
static bool find_event(struct hist_table *table, const char *name, uint64_t branch_stacks,
		       size_t *index)
{
	struct hist_event *events;

	for (*index = 0; *index < table->event_count; ++*index) {
		if (table->events[*index].name == name)
			return true;
	}
	events = array_grow(table->events, &table->event_room, *index, sizeof(*events));
	if (!events)
		return false;
	table->events = events;
	events[table->event_count++] =
		(struct hist_event){ .name = name, .branch_stacks = branch_stacks };
	return true;
}

static bool locate(struct hist_table *table, const struct dstrace_space *space, uint64_t address,
		   struct hist_place *place)
{
	place->address = address;
	place->location = dstrace_symbols_find(table->symbols, space, address);
	return place->location;
}

static bool passes(struct hist_table *table, const struct hist_place *place)
{
	if (!filter_has_patterns(&table->filter))
		return true;
	return place->location && filter_location(&table->filter, place->location);
}

static struct hist_marks marks_of(const struct dstrace_edge *edge)
{
	uint64_t cycles = dstrace_branch_cycles(edge->flags);

	return (struct hist_marks){
		.predicted = edge->flags & DSTRACE_BRANCH_PREDICTED ? edge->count : 0,
		.mispredicted = edge->flags & DSTRACE_BRANCH_MISPREDICTED ? edge->count : 0,
		.wrong_path = edge->flags & DSTRACE_BRANCH_WRONG_PATH ? edge->count : 0,
		.timed = cycles ? edge->count : 0,
		.cycles = cycles * edge->count,
	};
}

static bool add_edge(struct hist_table *table, size_t event, const struct dstrace_edge *edge)
{
	struct hist_row row = { .event = event, .count = edge->count, .marks = marks_of(edge) };

	if (edge->flags & DSTRACE_BRANCH_EMPTY) {
		row.at.empty = row.to.empty = true;
		return !passes(table, &row.at) || add_row(table, &row);
	}
	row.at.untraced = edge->flags & DSTRACE_BRANCH_FROM_OUTSIDE;
	if (!(edge->flags & (DSTRACE_BRANCH_FROM_HIDDEN | DSTRACE_BRANCH_FROM_OUTSIDE)) &&
	    !locate(table, edge->space, edge->from, &row.at))
		return false;
	if (table->by == BY_EDGE && !(edge->flags & DSTRACE_BRANCH_TO_HIDDEN) &&
	    !locate(table, edge->space, edge->to, &row.to))
		return false;
	return !(passes(table, &row.at) || passes(table, &row.to)) || add_row(table, &row);
}

static bool add_sample(struct hist_table *table, size_t event, const struct dstrace_space *space,
		       const struct dstrace_sample *sample)
{
	struct hist_row row = { .event = event, .count = 1 };

	if (!locate(table, space, sample->ip, &row.at))
		return false;
	if (!passes(table, &row.at))
		return true;
	if (table->by == BY_DATA) {
		if (!(sample->flags & DSTRACE_SAMPLE_HAS_ADDRESS)) {
			table->without_address++;
			return true;
		}
		row.at.address = sample->address;
		row.at.location = dstrace_symbols_find_data(table->symbols, space, sample->address);
	}
	if (sample->flags & DSTRACE_SAMPLE_HAS_LATENCY) {
		size_t bucket = sample->latency ? 64 - __builtin_clzll(sample->latency) : 0;

		table->latencies[bucket]++;
		table->events[event].latencies[bucket]++;
	}
	return row.at.location && add_row(table, &row);
}

/* Of branch stacks it only notes the event, since the library counts their entries faster. */
static bool add_samples(struct hist_table *table, const struct dstrace_item *item)
{
	uint64_t stacks = item->branch_stack_kind & table->branch_stacks;
	size_t event;

	if (!table->samples && !stacks)
		return true;
	if (!find_event(table, item->event, stacks, &event))
		return false;
	for (size_t i = 0; table->samples && i < item->count; i++) {
		if (!add_sample(table, event, item->space, &item->samples[i]))
			return false;
	}
	return true;
}

static void warn(void *context, const char *message)
{
	const struct hist_table *table = context;

	if (!table->quiet)
		cli_warn_once(NULL, message);
}

static void note_gap(void *context, const struct dstrace_item *item)
{
	struct hist_table *table = context;

	table->gaps += dstrace_loss_info(item->loss)->lost_data;
	table->mappings_lost |= item->loss == DSTRACE_LOSS_LOG_FULL;
	if (item->cause)
		warn(table, item->cause);
}

static int count_edges(struct hist_table *table, size_t event, struct dstrace_trace *trace,
		       const struct dstrace_thread *thread, struct dstrace_error *error)
{
	struct dstrace_edges_options options = { sizeof(options),
						 thread,
						 table->branch_stacks ? NULL : note_gap,
						 table,
						 table->quiet ? NULL : progress_callback,
						 table->branch_stacks,
						 table->events[event].name };
	struct dstrace_edges *edges;
	int err = dstrace_edges_count(trace, &options, &edges, error);
	size_t count = 0;
	const struct dstrace_edge *list = edges ? dstrace_edges_list(edges, &count) : NULL;

	for (size_t i = 0; i < count && err != -ENOMEM; i++) {
		if (!add_edge(table, event, &list[i]))
			err = cli_no_memory(error);
	}
	dstrace_edges_close(edges);
	return err;
}

static int count_branches(struct hist_table *table, struct dstrace_trace *trace,
			  const struct dstrace_thread *thread, struct dstrace_error *error)
{
	size_t event;

	if (!find_event(table, NULL, 0, &event))
		return cli_no_memory(error);
	return count_edges(table, event, trace, thread, error);
}

static int count_samples(struct hist_table *table, struct dstrace_trace *trace,
			 const struct dstrace_thread *thread, struct dstrace_error *error)
{
	struct dstrace_cursor_options options = { .size = sizeof(options), .thread = thread };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	int result = dstrace_cursor_open(trace, &options, &cursor, error);

	while (result >= 0 && (result = dstrace_cursor_next(cursor, &item, error)) > 0) {
		if (!table->quiet)
			progress_update(cursor);
		if (item->type == DSTRACE_ITEM_GAP)
			note_gap(table, item);
		if (item->type == DSTRACE_ITEM_SAMPLES && !add_samples(table, item))
			result = cli_no_memory(error);
	}
	dstrace_cursor_close(cursor);
	for (size_t i = 0; table->branch_stacks && i < table->event_count; i++) {
		if (!result || result == -EBADMSG)
			result = count_edges(table, i, trace, thread, error) ?: result;
	}
	return result;
}

/* The gap may be in a thread that is not counted. */
static bool ends_with_mappings_lost(struct dstrace_trace *trace,
				    const struct dstrace_thread *thread)
{
	struct dstrace_cursor_options options = { .size = sizeof(options),
						  .thread = thread,
						  .last = 1 };
	const struct dstrace_item *item;
	struct dstrace_cursor *cursor;
	bool lost = false;

	if (dstrace_cursor_open(trace, &options, &cursor, NULL))
		return false;
	while (dstrace_cursor_next(cursor, &item, NULL) > 0)
		lost = item->mappings_lost;
	dstrace_cursor_close(cursor);
	return lost;
}

int hist_table_fill(struct hist_table *table, struct dstrace_trace *trace,
		    struct dstrace_error *error)
{
	const struct dstrace_symbols_options naming = { .size = sizeof(naming),
							.warn = warn,
							.context = table };
	int err = dstrace_symbols_open(trace, &naming, &table->symbols, error);
	typeof(count_samples) *count;
	const struct dstrace_thread *thread;

	table->samples = input_backend(trace)->has_samples && !table->branch_stacks;
	table->lost_unit = input_lost_unit(trace);
	count = input_backend(trace)->has_samples ? count_samples : count_branches;
	if (!err && !table->filter.tid_count)
		err = count(table, trace, NULL, error);
	for (size_t i = 0; (thread = dstrace_trace_thread(trace, i)); i++) {
		if (!filter_thread(&table->filter, thread))
			continue;
		table->overwritten += thread->overwritten;
		if (!err && table->filter.tid_count) {
			err = count(table, trace, thread, error);
			table->mappings_lost |= ends_with_mappings_lost(trace, thread);
		}
	}
	merge_rows(table);
	if (table->count)
		qsort_r(table->rows, table->count, sizeof(*table->rows), compare_counts, table);
	return err;
}

void hist_table_free(struct hist_table *table)
{
	free(table->rows);
	free(table->events);
	filter_free(&table->filter);
	dstrace_symbols_close(table->symbols);
}
