// SPDX-License-Identifier: GPL-2.0
/*
 * Where Processor Trace may write during one run, from a start to a stop. It
 * writes straight into the sink's area, and nothing is copied.
 *
 * Streaming: STOP is on the last chunk that is free, so unread data is safe,
 * and INT is where the sink wants to hear from us.
 * Circular: the MSRs give only a place in the tables, so those list the area's
 * chunks several times over, and the place also tells the lap. Four INTs to a
 * lap keep runs short. If they are all lost, STOP ends the run before the
 * tables go round, so no byte goes uncounted.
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
#define LEAST_LAPS		2U

/* How early a single-entry CPU interrupts, at most; the same allowance as perf's. */
#define SINGLE_ENTRY_MARGIN	512UL

static u64 physical_of(const struct dstrace_area *area, size_t offset)
{
	return page_to_phys(vmalloc_to_page(area->base + offset));
}

static unsigned int chunks_in(const struct dstrace_area *area)
{
	return area->size >> (PAGE_SHIFT + area->chunk_order);
}

/* The chunks from one INT of a circular area to the next. */
static unsigned int lap_stride(const struct dstrace_area *area)
{
	return max(chunks_in(area) / INTERRUPTS_PER_LAP, 1U);
}

static size_t size_of_tables(const struct pt_output *output)
{
	return output->topa.regions * topa_region_size(&output->topa);
}

/* Leaves only the mark that a region has in every run. */
static void reset_marks(struct pt_output *output, unsigned int region)
{
	const struct dstrace_area *area = &output->sink->area;

	topa_unmark(&output->topa, region);
	if (area->circular && output->topa.regions > 1 && (region + 1) % lap_stride(area) == 0)
		topa_mark(&output->topa, region, TOPA_INT);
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
	unsigned int chunks = chunks_in(area), i;
	struct topa *topa = &output->topa;

	output->sink = sink;
	output->by_chunk = single_entry && chunks > 1;
	topa->order = area->chunk_order;
	topa->per_table = area->chunks_per_table ?: TOPA_REGIONS_PER_TABLE;
	topa->regions = output->by_chunk ? 1 : chunks;
	/* A table takes a page anyway, so fill it. */
	if (area->circular && topa->regions > 1)
		topa->regions *= max(topa->per_table / chunks, LEAST_LAPS);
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
		topa_set_region(topa, i, physical_of(area, i % chunks * topa_region_size(topa)));
		reset_marks(output, i);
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

static void advance(struct pt_output *output, size_t size)
{
	output->offset = (output->offset + size) %
			 max(output->sink->area.size, size_of_tables(output));
	output->sink->ops->commit(output->sink, size);
}

static void commit(struct pt_output *output, size_t size)
{
	size_t lap = output->sink->area.size, overwritten;

	/* A sink takes at most a lap at a time. Only the last lap of a run is still there. */
	for (; size > lap; size -= overwritten) {
		overwritten = min(size - lap, lap);
		advance(output, overwritten);
	}
	if (trace_dstrace_batch_enabled())
		trace_packets(output->sink, output->offset % lap, size);
	advance(output, size);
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
	return (output->offset + distance - 1) % size_of_tables(output) /
	       topa_region_size(&output->topa);
}

/* Puts STOP on the last whole chunk within @room. */
static void move_stop(struct pt_output *output, size_t room)
{
	reset_marks(output, output->stop_region);
	output->to_stop = whole_chunks(output, room);
	output->stop_region = region_ending_at(output, output->to_stop);
	topa_mark(&output->topa, output->stop_region, TOPA_STOP);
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
	size_t stride = lap_stride(&output->sink->area) * topa_region_size(&output->topa);

	/* Only ds_selftest has an area of one chunk, to see the hardware wrap by itself. */
	if (output->topa.regions > 1)
		move_stop(output, size_of_tables(output));
	output->to_interrupt = stride - output->offset % stride;
}

static void begin_streaming(struct pt_output *output, size_t room)
{
	struct dstrace_sink *sink = output->sink;
	struct topa *topa = &output->topa;
	/* Half the room is for the interrupt's skid, and the reader's delay. */
	size_t budget = sink->ops->budget ? sink->ops->budget(sink, room / 2) : SIZE_MAX;

	reset_marks(output, output->interrupt_region);
	move_stop(output, room);
	output->to_interrupt = whole_chunks(output, clamp(budget, left_in_chunk(output), room));
	output->interrupt_region = region_ending_at(output, output->to_interrupt);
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
	size_t circle = size_of_tables(output);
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
