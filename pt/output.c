// SPDX-License-Identifier: GPL-2.0
/*
 * Where Processor Trace may write during one run, from a start to a stop. It
 * writes straight into the sink's area, and nothing is copied.
 *
 * Streaming: STOP is on the last chunk that is free, so unread data is safe,
 * and INT is where the sink wants to hear from us.
 * Circular: there is no STOP. The MSRs give only an offset, so four INTs to a
 * lap let us count the laps.
 * Single-entry CPUs: the table holds one chunk, with both marks. The interrupt
 * comes a little before its end; we pad the rest and move on to the next.
 */
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <asm/io.h>

#include "core/percpu/tracepoints.h"
#include "pt/output.h"

#define INTERRUPTS_PER_LAP	4

/* How early a single-entry CPU interrupts, at most; the same allowance as perf's. */
#define SINGLE_ENTRY_MARGIN	512UL

static u64 physical_of(const struct dstrace_area *area, size_t offset)
{
	return page_to_phys(vmalloc_to_page(area->base + offset));
}

static unsigned int lap_stride(const struct topa *topa)
{
	return max(topa->regions / INTERRUPTS_PER_LAP, 1U);
}

void pt_output_destroy(struct pt_output *output)
{
	unsigned int i;

	for (i = 0; output->topa.tables && i < topa_table_count(&output->topa); i++)
		free_page((unsigned long)output->topa.tables[i].entries);
	kfree(output->topa.tables);
}

int pt_output_init(struct pt_output *output, struct dstrace_sink *sink, bool single_entry)
{
	const struct dstrace_area *area = &sink->area;
	unsigned int chunks = area->size >> (PAGE_SHIFT + area->chunk_order), i;
	struct topa *topa = &output->topa;

	output->sink = sink;
	output->by_chunk = single_entry && chunks > 1;
	topa->order = area->chunk_order;
	topa->regions = output->by_chunk ? 1 : chunks;
	topa->per_table = area->chunks_per_table ?: TOPA_REGIONS_PER_TABLE;
	topa->tables = kcalloc(topa_table_count(topa), sizeof(*topa->tables), GFP_KERNEL_ACCOUNT);
	if (!topa->tables)
		return -ENOMEM;

	for (i = 0; i < topa_table_count(topa); i++) {
		topa->tables[i].entries = (u64 *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
		if (!topa->tables[i].entries) {
			pt_output_destroy(output);
			return -ENOMEM;
		}
		topa->tables[i].physical = virt_to_phys(topa->tables[i].entries);
	}
	topa_link(topa);

	for (i = 0; i < topa->regions; i++) {
		topa_set_region(topa, i, physical_of(area, i * topa_region_size(topa)));
		if (area->circular && topa->regions > 1 && (i + 1) % lap_stride(topa) == 0)
			topa_mark(topa, i, TOPA_INT);
	}
	return 0;
}

/* In two parts if they wrap. */
static void trace_packets(const struct dstrace_sink *sink, size_t offset, size_t size)
{
	size_t first = min(size, sink->area.size - offset);

	if (first)
		trace_dstrace_batch(sink->tracer, sink->area.base + offset, first);
	if (size > first)
		trace_dstrace_batch(sink->tracer, sink->area.base, size - first);
}

static void commit(struct pt_output *output, size_t size)
{
	if (trace_dstrace_batch_enabled())
		trace_packets(output->sink, output->offset, size);
	output->offset = (output->offset + size) % output->sink->area.size;
	output->sink->ops->commit(output->sink, size);
}

static size_t left_in_chunk(const struct pt_output *output)
{
	size_t chunk = topa_region_size(&output->topa);

	return chunk - output->offset % chunk;
}

/* The most that ends with a chunk and is within @limit, which covers the current chunk. */
static size_t whole_chunks(const struct pt_output *output, size_t limit)
{
	size_t first = left_in_chunk(output);

	return first + round_down(limit - first, topa_region_size(&output->topa));
}

static unsigned int region_ending_at(const struct pt_output *output, size_t distance)
{
	return (output->offset + distance - 1) % output->sink->area.size /
	       topa_region_size(&output->topa);
}

static void begin_chunk(struct pt_output *output)
{
	size_t chunk = topa_region_size(&output->topa);

	topa_set_region(&output->topa, 0,
			physical_of(&output->sink->area, round_down(output->offset, chunk)));
	topa_mark(&output->topa, 0, TOPA_INT | TOPA_STOP);
	output->to_stop = left_in_chunk(output);
	output->to_interrupt = output->to_stop - min(output->to_stop, SINGLE_ENTRY_MARGIN);
}

static void begin_circular(struct pt_output *output)
{
	size_t stride = lap_stride(&output->topa) * topa_region_size(&output->topa);

	output->to_stop = 0;
	output->to_interrupt = stride - output->offset % stride;
}

static void begin_streaming(struct pt_output *output, size_t room)
{
	struct dstrace_sink *sink = output->sink;
	struct topa *topa = &output->topa;
	/* Half the room is for the interrupt's skid, and the reader's delay. */
	size_t budget = sink->ops->budget ? sink->ops->budget(sink, room / 2) : SIZE_MAX;

	topa_unmark(topa, output->stop_region);
	topa_unmark(topa, output->interrupt_region);
	output->to_stop = whole_chunks(output, room);
	output->to_interrupt = whole_chunks(output, clamp(budget, left_in_chunk(output), room));
	output->stop_region = region_ending_at(output, output->to_stop);
	output->interrupt_region = region_ending_at(output, output->to_interrupt);
	topa_mark(topa, output->stop_region, TOPA_STOP);
	topa_mark(topa, output->interrupt_region, TOPA_INT);
}

static size_t offset_in_tables(const struct pt_output *output)
{
	return output->by_chunk ? output->offset % topa_region_size(&output->topa) : output->offset;
}

/* Returns -ENOSPC if not even the current chunk is free. */
int pt_output_begin(struct pt_output *output, struct topa_pointers *pointers)
{
	struct dstrace_sink *sink = output->sink;
	size_t room = sink->ops->room(sink);

	if (room < left_in_chunk(output))
		return -ENOSPC;
	if (output->by_chunk)
		begin_chunk(output);
	else if (sink->area.circular)
		begin_circular(output);
	else
		begin_streaming(output, room);
	*pointers = topa_point_at(&output->topa, offset_in_tables(output));
	return 0;
}

/* Gives the sink what was written. @stopped is the Stopped bit of IA32_RTIT_STATUS. */
struct pt_run pt_output_end(struct pt_output *output, struct topa_pointers pointers, bool stopped)
{
	size_t circle = output->topa.regions * topa_region_size(&output->topa);
	size_t before = offset_in_tables(output), after, written;
	struct pt_run run = {};

	run.foreign = !topa_find_offset(&output->topa, pointers, before, &after);
	if (run.foreign)
		return run;

	written = (after + circle - before) % circle;
	run.full = stopped && output->to_stop && written == output->to_stop % circle;
	if (run.full)
		written = output->to_stop;
	run.foreign = output->to_stop && written > output->to_stop;
	if (run.foreign)
		return run;
	run.interrupted = written >= output->to_interrupt;

	if (output->by_chunk && run.interrupted) {
		memset(output->sink->area.base + output->offset + written, 0,
		       output->to_stop - written);
		written = output->to_stop;
	}
	if (written)
		commit(output, written);
	return run;
}
