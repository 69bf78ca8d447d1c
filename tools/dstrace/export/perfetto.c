// SPDX-License-Identifier: GPL-2.0
/*
 * Perfetto's own format: a protocol buffer of TracePackets, with a track for each stack and a
 * slice for each frame. The numbers are those of perfetto_trace.proto.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/array.h"
#include "conversion.h"

/* Some versions of Perfetto's trace processor keep a slice's depth in a byte. */
#define MAX_DEPTH 250

enum {
	TRACE_PACKET = 1,

	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_TRACK_DESCRIPTOR = 60,
	STATE_CLEARED = 1,
	NEEDS_STATE = 2,

	EVENT_TYPE = 9,
	EVENT_NAME_IID = 10,
	EVENT_TRACK_UUID = 11,
	EVENT_NAME = 23,
	SLICE_BEGIN = 1,
	SLICE_END = 2,
	INSTANT = 3,

	INTERNED_EVENT_NAMES = 2,
	NAME_IID = 1,
	NAME_NAME = 2,

	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_THREAD = 4,
	PROCESS_PID = 1,
	PROCESS_NAME = 6,
	THREAD_PID = 1,
	THREAD_TID = 2,
	THREAD_NAME = 5,
};

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_BYTES = 2,
};

#define PACKET_ROOM (LABEL_MAX + 256)

struct track {
	bool described;
	uint64_t time;	 /* of its last event */
	uint64_t offset; /* added to its stack's count of branches, gives that of all stacks */
};

struct exporter {
	struct call_tracker tracker;
	struct labels names; /* those that have a label have been interned */
	struct output *out;
	bool timed;
	bool begun;
	uint64_t branches; /* of all stacks, up to the end of the latest item */
	struct track *tracks;
	size_t room;
};

static char *put_varint(char *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	return to;
}

static char *put_number(char *to, unsigned int field, uint64_t value)
{
	return put_varint(put_varint(to, field << 3 | WIRE_VARINT), value);
}

/* Makes a field of what has been written from @start to @end. */
static char *wrap_field(char *start, unsigned int field, const char *end)
{
	size_t length = end - start;
	char head[20];
	size_t size = put_varint(put_varint(head, field << 3 | WIRE_BYTES), length) - head;

	memmove(start + size, start, length);
	return (char *)mempcpy(start, head, size) + length;
}

/* A string must be valid UTF-8. */
static char *put_string(char *to, unsigned int field, const char *text)
{
	return wrap_field(to, field, put_name(to, text, escape_for_terminal));
}

static void end_packet(struct exporter *exporter, char *packet, char *to)
{
	to = put_number(to, PACKET_SEQUENCE_ID, 1);
	to = put_number(to, PACKET_SEQUENCE_FLAGS, exporter->begun ? NEEDS_STATE : STATE_CLEARED);
	exporter->begun = true;
	output_commit(exporter->out, wrap_field(packet, TRACE_PACKET, to));
}

static uint64_t uuid_of(const struct dstrace_stack *stack)
{
	return 2 * stack->index + 1;
}

static void describe_process(struct exporter *exporter, const struct dstrace_stack *stack)
{
	char *packet = output_reserve(exporter->out, PACKET_ROOM);
	char *process = put_number(packet, TRACK_UUID, uuid_of(stack) + 1);
	char *to = put_number(process, PROCESS_PID, stack->thread->pid);

	to = wrap_field(process, TRACK_PROCESS, put_string(to, PROCESS_NAME, stack->thread->name));
	end_packet(exporter, packet, wrap_field(packet, PACKET_TRACK_DESCRIPTOR, to));
}

static void describe_thread(struct exporter *exporter, const struct dstrace_stack *stack)
{
	const struct dstrace_thread *thread = stack->thread;
	char *packet = output_reserve(exporter->out, PACKET_ROOM);
	char *start = put_number(packet, TRACK_UUID, uuid_of(stack)), *to;

	if (thread->tid > 0) {
		to = put_number(start, THREAD_PID, thread->pid > 0 ? thread->pid : thread->tid);
		to = put_number(to, THREAD_TID, thread->tid);
		to = wrap_field(start, TRACK_THREAD, put_string(to, THREAD_NAME, thread->name));
	} else {
		to = stpcpy(start, thread->tid ? "unknown thread" : "idle");
		if (stack->cpu >= 0)
			to += sprintf(to, " on CPU %d", stack->cpu);
		to = wrap_field(start, TRACK_NAME, to);
	}
	end_packet(exporter, packet, wrap_field(packet, PACKET_TRACK_DESCRIPTOR, to));
}

/* NULL if there is no memory. */
static struct track *find_track(struct exporter *exporter, const struct dstrace_stack *stack)
{
	struct track *tracks =
		array_grow(exporter->tracks, &exporter->room, stack->index, sizeof(*tracks));

	if (!tracks) {
		exporter->tracker.no_memory = true;
		return NULL;
	}
	exporter->tracks = tracks;
	return &tracks[stack->index];
}

/* Begins a packet at @packet, and returns where its event is to start. */
static char *begin_event(struct exporter *exporter, const struct dstrace_stack *stack,
			 char **packet)
{
	struct track *track = find_track(exporter, stack);
	uint64_t time = stack->time ?: exporter->tracker.first_time;

	if (track && !track->described) {
		if (stack->thread->tid > 0 && stack->thread->tid == stack->thread->pid)
			describe_process(exporter, stack);
		describe_thread(exporter, stack);
		track->described = true;
	}
	if (track && !exporter->timed)
		time = track->offset + stack->branches;
	/* Between coarse timing packets, slices would have no width. */
	else if (track)
		time = track->time = time > track->time ? time : track->time + 1;
	*packet = output_reserve(exporter->out, PACKET_ROOM);
	return put_number(*packet, PACKET_TIMESTAMP, time);
}

static void end_event(struct exporter *exporter, const struct dstrace_stack *stack, char *packet,
		      char *event, char *to)
{
	to = put_number(to, EVENT_TRACK_UUID, uuid_of(stack));
	end_packet(exporter, packet, wrap_field(event, PACKET_TRACK_EVENT, to));
}

static void enter(void *context, const struct tracked_frame *tracked)
{
	const struct dstrace_location *location = tracked->frame->location;
	struct exporter *exporter = context;
	struct labels *names = &exporter->names;
	char *packet, *to, *event = begin_event(exporter, tracked->stack, &packet);

	if (location->index >= names->room || !names->by_index[location->index]) {
		const struct label *name = labels_add(names, location);

		if (!name) {
			exporter->tracker.no_memory = true;
			return;
		}
		to = put_number(event, NAME_IID, location->index + 1);
		to = wrap_field(to, NAME_NAME, mempcpy(to, name->text, name->length));
		event = wrap_field(event, PACKET_INTERNED_DATA,
				   wrap_field(event, INTERNED_EVENT_NAMES, to));
	}
	to = put_number(put_number(event, EVENT_TYPE, SLICE_BEGIN), EVENT_NAME_IID,
			location->index + 1);
	end_event(exporter, tracked->stack, packet, event, to);
}

static void leave(void *context, const struct tracked_frame *tracked,
		  enum dstrace_exit exit __attribute__((unused)))
{
	char *packet, *event = begin_event(context, tracked->stack, &packet);

	end_event(context, tracked->stack, packet, event, put_number(event, EVENT_TYPE, SLICE_END));
}

static void mark_gap(struct exporter *exporter, const struct dstrace_stack *stack,
		     const struct dstrace_item *item)
{
	char *packet, *event = begin_event(exporter, stack, &packet);
	char *name = put_number(event, EVENT_TYPE, INSTANT);
	char *to = stpcpy(stpcpy(name, "gap: "), dstrace_loss_name(item->loss));

	end_event(exporter, stack, packet, event, wrap_field(name, EVENT_NAME, to));
}

static void take_item(void *context, const struct dstrace_item *item)
{
	struct exporter *exporter = context;
	/* The tracker's first pass has made each stack, so it exists before its first item. */
	const struct dstrace_stack *stack = dstrace_calls_stack(exporter->tracker.calls, item);
	struct track *track = stack ? find_track(exporter, stack) : NULL;

	if (!track)
		return;
	track->offset = exporter->branches - stack->branches;
	if (item->type == DSTRACE_ITEM_BRANCHES)
		exporter->branches += item->count;
	else if (item->type == DSTRACE_ITEM_GAP)
		mark_gap(exporter, stack, item);
}

static int write_perfetto(struct conversion *conversion)
{
	struct exporter exporter = {
		.tracker = { .max_depth = MAX_DEPTH,
			     .context = &exporter,
			     .enter = enter,
			     .leave = leave,
			     .item = take_item },
		.names.write = put_function,
		.out = &conversion->out,
		.timed = dstrace_trace_info(conversion->trace)->timed,
	};
	int err = conversion_track_calls(conversion, &exporter.tracker, &exporter.names);

	if (!exporter.timed)
		cli_message("the trace has no times, so each branch is shown as 1 ns");
	conversion_close_tracker(&exporter.tracker, &exporter.names);
	free(exporter.tracks);
	return err;
}

const struct export_format perfetto_format = {
	.name = "perfetto",
	.write = write_perfetto,
	.binary = true,
};
