// SPDX-License-Identifier: GPL-2.0
/*
 * The sink that perf reads: BTS records in an AUX area, laid out as by intel_bts.
 *
 * No record crosses the end of the area, and one from 0 to 0 is padding. A drain
 * opens perf's handle at its first write, so it sees all the room that the reader
 * has made by then. The restart or the stop that follows publishes the records.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "bts/pmu/aux_output.h"
#include "core/percpu/tracepoints.h"

#define RECORD_SIZE	sizeof(struct dstrace_bts_record)

struct dstrace_aux_area {
	void **pages;
	size_t size;		/* a power of 2 */
	bool snapshot;
};

/* Another event's descriptor can keep the area mapped, so it pins the module itself. */
void *dstrace_pmu_setup_aux(struct perf_event *event, void **pages, int count, bool snapshot)
{
	struct dstrace_aux_area *area = kmalloc(sizeof(*area), GFP_KERNEL_ACCOUNT);

	if (!area)
		return NULL;
	area->pages = pages;
	area->size = (size_t)count << PAGE_SHIFT;
	area->snapshot = snapshot;
	__module_get(THIS_MODULE);
	return area;
}

void dstrace_pmu_free_aux(void *area)
{
	kfree(area);
	module_put(THIS_MODULE);
}

static struct dstrace_pmu_output *output_of(struct dstrace_sink *sink)
{
	return container_of(sink, struct dstrace_pmu_output, sink);
}

static bool open_handle(struct dstrace_pmu_output *output)
{
	if (!output->area) {
		output->area = perf_aux_output_begin(&output->handle, output->event);
		output->written = 0;
	}
	return output->area;
}

static size_t head_offset(const struct dstrace_pmu_output *output)
{
	return (output->handle.head + output->written) & (output->area->size - 1);
}

/* The free bytes, less the area's unused end and the padding record that ends a batch. */
static size_t room(const struct dstrace_pmu_output *output)
{
	size_t taken = output->written + output->area->size % RECORD_SIZE + RECORD_SIZE;

	if (output->area->snapshot)
		return SIZE_MAX;
	if (output->handle.size < taken)
		return 0;
	return rounddown(output->handle.size - taken, RECORD_SIZE);
}

static void append(struct dstrace_pmu_output *output, const void *records, size_t size)
{
	const struct dstrace_aux_area *area = output->area;
	size_t end = rounddown(area->size, RECORD_SIZE);

	while (size) {
		size_t offset = head_offset(output), part;

		if (offset >= end) {
			output->written += area->size - offset;
			offset = 0;
		}
		part = min3(size, end - offset, (size_t)(PAGE_SIZE - offset_in_page(offset)));
		memcpy(area->pages[offset >> PAGE_SHIFT] + offset_in_page(offset), records, part);
		records += part;
		size -= part;
		output->written += part;
	}
}

void dstrace_pmu_output_publish(struct dstrace_pmu_output *output)
{
	static const struct dstrace_bts_record padding;

	if (!output->area)
		return;
	/* perf's decoder skips the last record of whatever it has read at once. */
	if (output->written)
		append(output, &padding, sizeof(padding));
	if (output->area->snapshot) {
		output->handle.head = head_offset(output);
		output->written = 0;
	}
	/* Pairs with the reader's barrier between aux_head and the records. */
	smp_wmb();
	perf_aux_output_end(&output->handle, output->written);
	output->area = NULL;
}

bool dstrace_pmu_output_is_mapped(struct dstrace_pmu_output *output)
{
	bool mapped = open_handle(output);

	dstrace_pmu_output_publish(output);
	return mapped;
}

/* Tells perf's reader of a loss, once until records are written again. */
static void flag_loss(struct dstrace_pmu_output *output)
{
	if (output->truncated || !open_handle(output))
		return;
	output->truncated = true;
	perf_aux_output_flag(&output->handle, PERF_AUX_FLAG_TRUNCATED);
	dstrace_pmu_output_publish(output);

	/*
	 * perf now means to disable the event, for the reader to enable it again.
	 * It may get round to that only after the reader's call, which would end
	 * the trace. Nothing here needs stopping: we go on once there is room.
	 */
	output->event->pending_disable = 0;
}

static void output_write(struct dstrace_sink *sink, const void *records, size_t size)
{
	struct dstrace_pmu_output *output = output_of(sink);
	size_t fits = open_handle(output) ? min(size, room(output)) : 0;

	if (fits) {
		append(output, records, fits);
		output->truncated = false;
	}
	if (fits < size) {
		flag_loss(output);
		trace_dstrace_gap(sink->tracer, DSTRACE_GAP_RING_FULL, (size - fits) / RECORD_SIZE);
	}
}

static void output_log(struct dstrace_sink *sink, struct dstrace_log_header *record)
{
	if (record->type == DSTRACE_LOG_GAP)
		flag_loss(output_of(sink));
}

/* The next interrupt comes where the reader wants to be woken. */
static size_t output_budget(struct dstrace_sink *sink, size_t skid)
{
	struct dstrace_pmu_output *output = output_of(sink);
	size_t budget = SIZE_MAX;

	dstrace_pmu_output_publish(output);
	if (open_handle(output) && !output->area->snapshot)
		budget = min_t(size_t, output->handle.wakeup - output->handle.head,
			       output->area->size / 2);
	dstrace_pmu_output_publish(output);
	return budget;
}

static const struct dstrace_sink_ops output_ops = {
	.write	= output_write,
	.log	= output_log,
	.budget	= output_budget,
};

void dstrace_pmu_output_init(struct dstrace_pmu_output *output, struct perf_event *event)
{
	*output = (struct dstrace_pmu_output) { .sink.ops = &output_ops, .event = event };
}
