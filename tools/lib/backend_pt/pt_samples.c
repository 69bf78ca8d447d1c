// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/param.h>

#include "backend_pt/pt_samples.h"
#include "base/search.h"

/*
 * A loop repeats its packets, so a match counts only if it takes in the last PSB of @last, whose
 * TSC packet occurs once. With no TSC packets, the longest match is the likeliest.
 */
uint64_t pt_samples_overlap(struct records *records, struct file_section last,
			    struct file_section next)
{
	uint8_t old[UINT16_MAX];
	const char *new;
	size_t tail;

	if (!last.size || last.size > sizeof(old) ||
	    records_copy(records, last.offset, old, last.size, NULL) ||
	    records_view(records, next.offset, next.size, &new, NULL))
		return 0;
	tail = last.size - psb_last(old, last.size);
	for (size_t end = next.size; tail && end >= tail; end--) {
		size_t size = MIN(end, last.size);

		if (psb_begins((const uint8_t *)new + end - tail, tail) &&
		    !memcmp(new + end - size, old + last.size - size, size))
			return end;
	}
	return 0;
}

/* Until the AUX area has been filled, its zeros come before the first PSB. */
bool pt_samples_begin_stream(struct records *records, struct file_section first)
{
	const char *bytes;
	size_t zeros = 0;

	if (!first.size || records_view(records, first.offset, first.size, &bytes, NULL))
		return false;
	while (zeros < first.size && !bytes[zeros])
		zeros++;
	/* Fewer could be padding, or the end of an address. */
	return zeros > 2 * PSB_SIZE &&
	       psb_begins((const uint8_t *)bytes + zeros, first.size - zeros);
}

static int compare_stretches(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;

	return a->cpu != b->cpu ? (a->cpu > b->cpu) - (a->cpu < b->cpu)
				: compare_keys(&a->start, &b->start);
}

static int compare_to_stretch(const void *key, const void *element)
{
	const struct moment *moment = key;
	const struct stretch *stretch = element;

	if (moment->cpu != stretch->cpu)
		return moment->cpu > stretch->cpu ? 1 : -1;
	return (moment->time > stretch->end) - (moment->time < stretch->start);
}

static bool was_kept(const stretches_t *stretches, const struct moment *moment)
{
	return stretches->count && bsearch(moment, stretches->at, stretches->count,
					   sizeof(*stretches->at), compare_to_stretch);
}

bool pt_samples_add_gaps(steps_t *steps, stretches_t *stretches, const struct timeline *timeline)
{
	struct table threads = { 0 };
	bool added = true;

	array_sort(stretches, compare_stretches);
	for (size_t i = 0; i < steps->count && added; i++)
		added = steps->at[i].tid == -1 || table_put(&threads, steps->at[i].tid, steps);
	for (size_t i = 0; i < timeline->switches.room; i++) {
		const moments_t *switches = timeline->switches.slots[i].value;

		for (size_t j = 0; switches && j < switches->count && added; j++) {
			const struct moment *in = &switches->at[j];
			const struct step gap = {
				.type = DSTRACE_ITEM_GAP,
				.reason = DSTRACE_LOSS_UNSAMPLED,
				.tid = in->tid,
				.cpu = in->cpu,
				.time = in->time,
				.position = timeline_position(timeline, in->time),
				.place = steps->count,
				.stream = NO_STREAM,
			};

			if (!in->out && table_get(&threads, in->tid) && !was_kept(stretches, in))
				added = array_add(steps, gap);
		}
	}
	free(threads.slots);
	return added;
}

bool pt_samples_merge_gaps(steps_t *steps)
{
	struct table in_gap = { 0 };
	bool noted = true;
	size_t kept = 0;

	for (size_t i = 0; i < steps->count; i++) {
		const struct step *step = &steps->at[i];

		if (step->type != DSTRACE_ITEM_GAP)
			table_take(&in_gap, step->tid);
		else if (step->reason == DSTRACE_LOSS_UNSAMPLED && !table_get(&in_gap, step->tid))
			noted &= table_put(&in_gap, step->tid, steps);
		else if (step->reason == DSTRACE_LOSS_UNSAMPLED && step->stream == NO_STREAM)
			continue;
		steps->at[kept++] = *step;
	}
	steps->count = kept;
	free(in_gap.slots);
	return noted;
}
