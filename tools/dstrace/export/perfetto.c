// SPDX-License-Identifier: GPL-2.0
/*
 * Perfetto's own format: a protocol buffer of TracePackets, with a track for each stack and a
 * slice for each frame. The numbers are those of perfetto_trace.proto.
 *
 * A track has one name for good. So a thread has a track for each of its names, which Perfetto
 * takes for threads with the same id, and its open slices move when it is renamed. Fibers follow
 * the threads, each on a track of its process.
 */
#include <inttypes.h>
#include <search.h>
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
	EVENT_CATEGORIES = 22,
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
	TRACK_PARENT_UUID = 5,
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
	size_t stack; /* its index */
	const char *thread_name;
	uint64_t uuid;
};

/* Of a process; those of other tracks count from 1. */
#define PROCESS_UUID(pid) (1ULL << 62 | (uint32_t)(pid))

struct slice {
	const struct dstrace_location *location;
	bool guessed;
	bool unseen;
	bool fiber_guessed;
};

/* What has been written of a stack. */
struct lane {
	const struct track *track; /* NULL before its first event */
	struct slice *slices;
	size_t room;
	size_t depth;	    /* of its open slices */
	uint64_t time;	    /* of its last event */
	uint64_t item_time; /* when its latest item began */
	uint64_t offset;    /* added to its stack's count of branches, gives that of all stacks */
};

struct exporter {
	struct call_tracker tracker;
	struct labels names; /* those that have a label have been interned */
	struct output *out;
	bool timed;
	bool begun;
	uint64_t branches;  /* of all stacks, up to the end of the latest item */
	struct lane *lanes; /* by stack */
	size_t room;
	void *tracks; /* a tree for tsearch() */
	uint64_t uuids;
	struct lane fiber_lane; /* this and the next are of the fiber that is being played */
	struct track fiber_track;
	pid_t last_pid; /* of a fiber */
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

static void describe_process(struct exporter *exporter, const struct dstrace_stack *stack,
			     const char *name)
{
	char *packet = output_reserve(exporter->out, PACKET_ROOM);
	char *process = put_number(packet, TRACK_UUID, PROCESS_UUID(stack->thread->pid));
	char *to = put_number(process, PROCESS_PID, stack->thread->pid);

	to = wrap_field(process, TRACK_PROCESS, name ? put_string(to, PROCESS_NAME, name) : to);
	end_packet(exporter, packet, wrap_field(packet, PACKET_TRACK_DESCRIPTOR, to));
}

static void describe_thread(struct exporter *exporter, const struct dstrace_stack *stack,
			    const struct track *track)
{
	const struct dstrace_thread *thread = stack->thread;
	char *packet = output_reserve(exporter->out, PACKET_ROOM);
	char *start = put_number(packet, TRACK_UUID, track->uuid), *to;

	if (thread->tid > 0) {
		to = put_number(start, THREAD_PID, thread->pid > 0 ? thread->pid : thread->tid);
		to = put_number(to, THREAD_TID, thread->tid);
		to = wrap_field(start, TRACK_THREAD,
				put_string(to, THREAD_NAME, track->thread_name));
	} else {
		to = stpcpy(start, thread->tid ? "unknown thread" : "idle");
		if (stack->cpu >= 0)
			to += sprintf(to, " on CPU %d", stack->cpu);
		to = wrap_field(start, TRACK_NAME, to);
	}
	end_packet(exporter, packet, wrap_field(packet, PACKET_TRACK_DESCRIPTOR, to));
}

static void describe_fiber(struct exporter *exporter, const struct tracked_frame *tracked)
{
	char *packet, *name;

	/* Its main thread may have had no slice. */
	if (exporter->last_pid != tracked->stack->thread->pid)
		describe_process(exporter, tracked->stack, NULL);
	exporter->last_pid = tracked->stack->thread->pid;
	packet = output_reserve(exporter->out, PACKET_ROOM);
	exporter->fiber_track.uuid = ++exporter->uuids;
	exporter->fiber_lane.track = &exporter->fiber_track;
	name = put_number(packet, TRACK_UUID, exporter->fiber_track.uuid);
	name = put_number(name, TRACK_PARENT_UUID, PROCESS_UUID(tracked->stack->thread->pid));
	name = wrap_field(name, TRACK_NAME, name + sprintf(name, "fiber %" PRIu64, tracked->fiber));
	end_packet(exporter, packet, wrap_field(packet, PACKET_TRACK_DESCRIPTOR, name));
}

static int compare_tracks(const void *left, const void *right)
{
	const struct track *a = left, *b = right;

	return (a->stack > b->stack) - (a->stack < b->stack)
		       ?: strcmp(a->thread_name, b->thread_name);
}

/* NULL if there is no memory. */
static const struct track *find_track(struct exporter *exporter, const struct dstrace_stack *stack,
				      const char *thread_name)
{
	const struct track wanted = { stack->index, thread_name, 0 };
	struct track *track, **found = tfind(&wanted, &exporter->tracks, compare_tracks);

	if (found)
		return *found;
	track = malloc(sizeof(*track));
	if (track)
		*track = (struct track){ stack->index, thread_name, ++exporter->uuids };
	if (!track || !tsearch(track, &exporter->tracks, compare_tracks)) {
		free(track);
		return NULL;
	}
	describe_thread(exporter, stack, track);
	return track;
}

static uint64_t time_of(const struct exporter *exporter, const struct lane *lane,
			const struct dstrace_stack *stack)
{
	if (lane == &exporter->fiber_lane)
		return stack->time;
	if (!exporter->timed)
		return lane->offset + stack->branches;
	return stack->time ?: exporter->tracker.first_time;
}

/* Begins a packet at @packet, and returns where its event is to start. */
static char *begin_event(struct exporter *exporter, struct lane *lane, uint64_t time, char **packet)
{
	/* Between coarse timing packets, slices would have no width. */
	if (exporter->timed && time <= lane->time)
		time = lane->time + 1;
	if (time > lane->time)
		lane->time = time;
	*packet = output_reserve(exporter->out, PACKET_ROOM);
	return put_number(*packet, PACKET_TIMESTAMP, lane->time);
}

static void end_event(struct exporter *exporter, const struct lane *lane, char *packet, char *event,
		      char *to)
{
	to = put_number(to, EVENT_TRACK_UUID, lane->track->uuid);
	end_packet(exporter, packet, wrap_field(event, PACKET_TRACK_EVENT, to));
}

/* Interns the name of @location, unless that has been done. Returns the end of what it wrote. */
static char *put_interned(struct exporter *exporter, char *start,
			  const struct dstrace_location *location)
{
	struct labels *names = &exporter->names;
	const struct label *name;
	char *to;

	if (location->index < names->room && names->by_index[location->index])
		return start;
	name = labels_add(names, location);
	if (!name) {
		exporter->tracker.no_memory = true;
		return start;
	}
	to = put_number(start, NAME_IID, location->index + 1);
	to = wrap_field(to, NAME_NAME, mempcpy(to, name->text, name->length));
	return wrap_field(start, PACKET_INTERNED_DATA, wrap_field(start, INTERNED_EVENT_NAMES, to));
}

static void begin_slice(struct exporter *exporter, struct lane *lane,
			const struct dstrace_stack *stack, uint64_t time)
{
	const struct slice *slice = &lane->slices[lane->depth];
	char *packet, *to, *event = begin_event(exporter, lane, time, &packet);

	if (lane->depth++ == MAX_DEPTH) {
		to = put_string(event, EVENT_NAME, CONVERSION_TOO_DEEP);
	} else {
		event = put_interned(exporter, event, slice->location);
		to = put_number(event, EVENT_NAME_IID, slice->location->index + 1);
	}
	if (slice->guessed)
		to = put_string(to, EVENT_CATEGORIES, "guessed");
	if (slice->fiber_guessed)
		to = put_string(to, EVENT_CATEGORIES, "fiber guessed");
	if (slice->unseen)
		to = put_string(to, EVENT_CATEGORIES, "entry not seen");
	if (stack->mappings_lost)
		to = put_string(to, EVENT_CATEGORIES, "name in doubt");
	end_event(exporter, lane, packet, event, put_number(to, EVENT_TYPE, SLICE_BEGIN));
}

static void end_slice(struct exporter *exporter, struct lane *lane, uint64_t time)
{
	char *packet, *event = begin_event(exporter, lane, time, &packet);

	lane->depth--;
	end_event(exporter, lane, packet, event, put_number(event, EVENT_TYPE, SLICE_END));
}

/* NULL if there is no memory. */
static struct lane *find_lane(struct exporter *exporter, const struct dstrace_stack *stack)
{
	struct lane *lanes =
		array_grow(exporter->lanes, &exporter->room, stack->index, sizeof(*lanes));

	if (!lanes) {
		exporter->tracker.no_memory = true;
		return NULL;
	}
	exporter->lanes = lanes;
	return &lanes[stack->index];
}

/* Puts @lane on the track of @thread_name, from the start of its latest item on. */
static bool follow_name(struct exporter *exporter, struct lane *lane,
			const struct dstrace_stack *stack, const char *thread_name)
{
	size_t depth = lane->depth;
	const struct track *track;

	if (lane->track && (lane->track->thread_name == thread_name ||
			    !strcmp(lane->track->thread_name, thread_name)))
		return true;
	if (!lane->track && stack->thread->tid > 0 && stack->thread->tid == stack->thread->pid)
		describe_process(exporter, stack, stack->thread->name);
	track = find_track(exporter, stack, thread_name);
	if (!track) {
		exporter->tracker.no_memory = true;
		return false;
	}
	while (lane->track && lane->depth)
		end_slice(exporter, lane, lane->item_time);
	lane->track = track;
	while (lane->depth < depth)
		begin_slice(exporter, lane, stack, lane->item_time);
	return true;
}

/* NULL if there is no memory. */
static struct lane *lane_of(struct exporter *exporter, const struct tracked_frame *tracked)
{
	const struct dstrace_stack *stack = tracked->stack;
	struct lane *lane;

	if (tracked->fiber) {
		if (!exporter->fiber_lane.track)
			describe_fiber(exporter, tracked);
		return &exporter->fiber_lane;
	}
	lane = find_lane(exporter, stack);
	return lane && follow_name(exporter, lane, stack, stack->thread_name) ? lane : NULL;
}

static void put_instant(struct exporter *exporter, struct lane *lane,
			const struct dstrace_stack *stack, const char *text)
{
	char *packet, *event = begin_event(exporter, lane, time_of(exporter, lane, stack), &packet);

	end_event(exporter, lane, packet, event,
		  put_string(put_number(event, EVENT_TYPE, INSTANT), EVENT_NAME, text));
}

static void enter(void *context, const struct tracked_frame *tracked)
{
	const struct dstrace_frame *frame = tracked->frame;
	const struct dstrace_stack *stack = tracked->stack;
	struct exporter *exporter = context;
	struct lane *lane = lane_of(exporter, tracked);
	struct slice *slices =
		lane ? array_grow(lane->slices, &lane->room, lane->depth, sizeof(*slices)) : NULL;

	if (!slices) {
		exporter->tracker.no_memory = true;
		return;
	}
	lane->slices = slices;
	slices[lane->depth] = (struct slice){ frame->location, frame->guessed,
					      frame->entry == DSTRACE_ENTRY_UNSEEN && !stack->whole,
					      frame->fiber_guessed };
	begin_slice(exporter, lane, stack, time_of(exporter, lane, stack));
}

static void leave(void *context, const struct tracked_frame *tracked,
		  enum dstrace_exit exit __attribute__((unused)))
{
	struct lane *lane = lane_of(context, tracked);

	if (!lane || !lane->depth)
		return;
	if (tracked->frame->fiber_guessed && !lane->slices[lane->depth - 1].fiber_guessed)
		put_instant(context, lane, tracked->stack, "[fiber guessed]");
	end_slice(context, lane, time_of(context, lane, tracked->stack));
}

static uint64_t read_clock(void *context, const struct dstrace_stack *stack)
{
	const struct lane *lane = find_lane(context, stack);

	return lane ? time_of(context, lane, stack) : 0;
}

static void end_fiber(void *context)
{
	struct lane *lane = &((struct exporter *)context)->fiber_lane;

	*lane = (struct lane){ .slices = lane->slices, .room = lane->room };
}

static void mark(struct exporter *exporter, struct lane *lane, const struct dstrace_stack *stack,
		 const struct dstrace_item *item, const char *text)
{
	if (follow_name(exporter, lane, stack,
			lane->depth ? stack->thread_name : item->thread_name))
		put_instant(exporter, lane, stack, text);
}

static void take_item(void *context, const struct dstrace_item *item)
{
	struct exporter *exporter = context;
	/* The tracker's first pass has made each stack, so it exists before its first item. */
	const struct dstrace_stack *stack = dstrace_calls_stack(exporter->tracker.calls, item);
	struct lane *lane = stack ? find_lane(exporter, stack) : NULL;
	char text[64];

	/* The previous item may have had a new name, and no call. */
	if (!lane || (lane->depth && !follow_name(exporter, lane, stack, stack->thread_name)))
		return;
	lane->offset = exporter->branches - stack->branches;
	lane->item_time = exporter->timed ? item->time : exporter->branches;
	if (item->type == DSTRACE_ITEM_BRANCHES) {
		if (!exporter->branches && !exporter->timed)
			mark(exporter, lane, stack, item,
			     "[no times: each branch is shown as 1 ns]");
		if (!exporter->branches && dstrace_trace_check(exporter->tracker.trace, NULL))
			mark(exporter, lane, stack, item, CONVERSION_DAMAGED);
		if (!stack->branches && item->thread->overwritten)
			mark(exporter, lane, stack, item, CONVERSION_OVERWRITTEN);
		exporter->branches += item->count;
	} else if (item->type == DSTRACE_ITEM_GAP) {
		(void)snprintf(text, sizeof(text), "gap: %s", dstrace_loss_name(item->loss));
		mark(exporter, lane, stack, item, text);
	}
}

static int write_perfetto(struct conversion *conversion)
{
	struct exporter exporter = {
		.tracker = { .max_depth = MAX_DEPTH,
			     .by_fiber = true,
			     .context = &exporter,
			     .enter = enter,
			     .leave = leave,
			     .item = take_item,
			     .clock = read_clock,
			     .end_fiber = end_fiber },
		.names.write = put_function,
		.out = &conversion->out,
		.timed = dstrace_trace_info(conversion->trace)->timed,
	};
	int err = conversion_track_calls(conversion, &exporter.tracker, &exporter.names);

	if (!exporter.timed)
		cli_message("the trace has no times, so each branch is shown as 1 ns");
	conversion_close_tracker(&exporter.tracker, &exporter.names);
	tdestroy(exporter.tracks, free);
	for (size_t i = 0; i < exporter.room; i++)
		free(exporter.lanes[i].slices);
	free(exporter.fiber_lane.slices);
	free(exporter.lanes);
	return err;
}

const struct export_format perfetto_format = {
	.name = "perfetto",
	.write = write_perfetto,
	.binary = true,
};
