// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "perf_read/damage.h"
#include "base/error.h"
#include "perf_read/steps.h"

struct survey {
	struct dstrace_trace *trace;
	ARRAY(struct hole) holes;
	ARRAY(struct step) gaps;
	struct table last_steps; /* by tid, of the chains whose tail has not come */
};

static const struct hole *find_hole(const struct hole *holes, size_t count, uint64_t place)
{
	size_t low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (holes[middle].end <= place)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && holes[low].start <= place ? &holes[low] : NULL;
}

const struct hole *damage_hole_at(const struct damage *damage, uint64_t place)
{
	return damage ? find_hole(damage->holes.at, damage->holes.count, place) : NULL;
}

const struct step *damage_next_gap(const struct damage *damage, uint64_t from, uint64_t to)
{
	size_t count = damage ? damage->gaps.count : 0, low = 0, high = count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (damage->gaps.at[middle].place < from)
			low = middle + 1;
		else
			high = middle;
	}
	return low < count && damage->gaps.at[low].place < to ? &damage->gaps.at[low] : NULL;
}

/* Those that return bool fail only for lack of memory. @like is a step of the same thread. */
static bool add_gap(struct survey *survey, const struct step *like, uint64_t place,
		    const struct step *before)
{
	struct step gap = {
		.type = DSTRACE_ITEM_GAP,
		.pid = like->pid,
		.tid = like->tid,
		.cpu = like->cpu,
		.time = before ? before->time : like->time,
		.position = place,
		.place = place,
		.previous = before && before->place < place ? before->place : 0,
		.stream = stream_key(like->tid, like->cpu),
		.reason = DSTRACE_LOSS_DAMAGED,
	};

	return array_add(&survey->gaps, gap);
}

static bool follow_link(struct survey *survey, const struct step *from, const struct step *last)
{
	return !find_hole(survey->holes.at, survey->holes.count, from->previous) ||
	       add_gap(survey, from, from->previous, last);
}

static bool pass_step(struct survey *survey, const struct step *step)
{
	struct step *last = table_get(&survey->last_steps, step->tid);

	if (!follow_link(survey, step, last))
		return false;
	if (!last) {
		last = malloc(sizeof(*last));
		if (!last || !table_put(&survey->last_steps, step->tid, last)) {
			free(last);
			return false;
		}
	}
	*last = *step;
	return true;
}

static bool pass_tail(struct survey *survey, struct record *record, const struct note *note)
{
	struct step *last = table_take(&survey->last_steps, note->tid);
	struct step tail = { .pid = note->pid, .tid = note->tid, .cpu = last ? last->cpu : -1 };
	bool passed = !record_take(record, &tail.previous, sizeof(tail.previous)) ||
		      follow_link(survey, &tail, last);

	free(last);
	return passed;
}

static int pass_record(struct survey *survey, uint64_t *at, struct dstrace_error *error)
{
	struct records *records = &survey->trace->records;
	struct record record;
	struct note note;
	struct step step;
	int err = steps_read_record(records, *at, &record, &note, error);

	if (!err && note_is_step(&note))
		err = steps_take(survey->trace, &record, &note, true, &step, error);
	if (err)
		return err;
	*at = note.kind == NOTE_END ? records->end : record.next;
	if (note_is_step(&note) ? pass_step(survey, &step)
				: note.kind != NOTE_TAIL || pass_tail(survey, &record, &note))
		return 0;
	return dstrace_no_memory(error);
}

/* Whether what is wrong at @offset is only that the file ends, in that record or in its span. */
static bool is_cut_at(struct records *records, uint64_t offset)
{
	struct perf_event_header header;
	struct record record;

	return records->cut && (records_copy(records, offset, &header, sizeof(header), NULL) ||
				header.size > records->end - offset ||
				!records_read_sealed(records, offset, &record, NULL));
}

static int walk(struct survey *survey, struct dstrace_error *error)
{
	struct records *records = &survey->trace->records;
	struct dstrace_error problem = DSTRACE_ERROR_INIT;

	for (uint64_t at = survey->trace->first_place; at < records->end;) {
		int err = pass_record(survey, &at, &problem);
		struct hole hole = { at, at };

		if (err && err != -EBADMSG)
			return dstrace_fail(error, err, "%s", problem.message);
		if (!err)
			continue;
		at = hole.end = records_find_sealed(records, at + 1, records->end);
		if ((at < records->end || !is_cut_at(records, hole.start)) &&
		    !array_add(&survey->holes, hole))
			return dstrace_no_memory(error);
	}
	return 0;
}

/* A chain that has no tail may have gone on in any hole after its last step. */
static bool end_open_chains(struct survey *survey)
{
	uint64_t place = survey->trace->records.file_size;

	for (size_t i = 0; survey->holes.count && i < survey->last_steps.room; i++) {
		const struct step *last = survey->last_steps.slots[i].value;

		if (last && last->place < survey->holes.at[survey->holes.count - 1].start &&
		    !add_gap(survey, last, ++place, last))
			return false;
	}
	return true;
}

static int by_place(const void *first, const void *second)
{
	const struct step *a = first, *b = second;

	return (a->place > b->place) - (a->place < b->place);
}

static void sort_gaps(struct survey *survey)
{
	if (survey->gaps.count)
		qsort(survey->gaps.at, survey->gaps.count, sizeof(struct step), by_place);
}

static bool mark_other_holes(struct survey *survey)
{
	static const struct step unknown = { .pid = -1, .tid = -1, .cpu = -1 };
	size_t known = survey->gaps.count, next = 0;

	sort_gaps(survey);
	for (size_t i = 0; i < survey->holes.count; i++) {
		const struct hole *hole = &survey->holes.at[i];

		while (next < known && survey->gaps.at[next].place < hole->start)
			next++;
		if ((next == known || survey->gaps.at[next].place >= hole->end) &&
		    !add_gap(survey, &unknown, hole->start, NULL))
			return false;
	}
	return true;
}

static struct damage *sum_up(struct survey *survey)
{
	size_t holes = survey->holes.count, gaps = survey->gaps.count;
	struct damage *damage =
		malloc(sizeof(*damage) + holes * sizeof(struct hole) + gaps * sizeof(struct step));

	if (!damage)
		return NULL;
	sort_gaps(survey);
	*damage = (struct damage){ .holes = { (struct hole *)(damage + 1), holes } };
	damage->gaps.at = (struct step *)(damage->holes.at + holes);
	damage->gaps.count = gaps;
	for (size_t i = 0; i < holes; i++)
		damage->holes.at[i] = survey->holes.at[i];
	for (size_t i = 0; i < gaps; i++)
		damage->gaps.at[i] = survey->gaps.at[i];
	return damage;
}

int damage_survey(struct dstrace_trace *trace, bool opening, struct dstrace_error *error)
{
	struct survey survey = { .trace = trace };
	int err = walk(&survey, error);

	if (!err && end_open_chains(&survey) && (!opening || mark_other_holes(&survey)))
		trace->records.damage = sum_up(&survey);
	if (!err && !trace->records.damage)
		err = dstrace_no_memory(error);
	for (size_t i = 0; i < survey.last_steps.room; i++)
		free(survey.last_steps.slots[i].value);
	free(survey.last_steps.slots);
	free(survey.holes.at);
	free(survey.gaps.at);
	return err;
}
