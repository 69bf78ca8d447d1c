// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Direct jumps and calls are silent: they make no packet. A FUP packet names a place, and a decoder
 * walks on until it first gets there. In a loop of silent branches that would be too early, so
 * those are spelled out, each as a FUP and a TIP.
 *
 * While a thread runs, times go only into a PSB+. Elsewhere they would slow our decoder down.
 */
#include <sys/param.h>

#include "emu/journal.h"
#include "pt/pt_emit.h"
#include "pt/pt_encode.h"

/* A call returns once it has this much. The rest of the room is for the worst that can follow. */
#define ENOUGH_BYTES (56 << 10)
/* Either makes a PSB due. A step's time usually comes first. */
#define MOST_EVENTS_UNPLACED 4096
#define PSB_PERIOD	     4096

#define LONGEST_SILENCE 64
#define CALL_SIZE	5
/* By which the clocks of two CPUs may differ, and more. */
#define CLOCK_SLACK_NS 1000000000

struct encoder {
	struct pt_encoding *state;
	const uint64_t *next; /* the first event that has not been taken */
	const uint64_t *end;
	uint64_t latest;	/* time */
	const uint64_t *placed; /* what was next when a packet last named the place, */
	uint64_t placed_ip;	/* and that place */
	const uint8_t *counted; /* the bytes before this are in @state->since_psb */
	struct emitter out;
};

static bool is_note(uint64_t event, enum journal_note note)
{
	return event_kind(event) == EVENT_NOTE && event_distance(event) == note;
}

static bool is_silent(uint64_t event)
{
	enum event_kind kind = event_kind(event);

	return kind == EVENT_PASS || kind == EVENT_JUMP || kind == EVENT_CALL ||
	       is_note(event, NOTE_TIME);
}

/* Of a direct jump or call, in code that has run straight on from @start. */
static uint64_t source_of(uint64_t event, uint64_t start)
{
	unsigned int distance = event_distance(event);

	if (event_kind(event) == EVENT_JUMP)
		return start + distance;
	return distance >= PREFIXED_CALL ? start : start + distance - CALL_SIZE;
}

/* The silent events that were taken last. */
struct silence {
	const uint64_t *first; /* it may begin with branches that were not taken */
	uint64_t start;	       /* the address before it */
	size_t branches;
};

static struct silence find_silence(const struct encoder *encoder)
{
	struct silence silence = { encoder->next, encoder->placed_ip, 0 };
	const uint64_t *before;

	while (silence.first > encoder->placed && is_silent(silence.first[-1])) {
		uint64_t event = *--silence.first;

		silence.branches +=
			event_kind(event) == EVENT_JUMP || event_kind(event) == EVENT_CALL;
		if (event_not_taken(event))
			break;
	}
	for (before = silence.first; before > encoder->placed; before--) {
		if (event_kind(before[-1]) != EVENT_NOTE) {
			silence.start = event_address(before[-1]);
			break;
		}
	}
	return silence;
}

/* Whether a decoder may get to the present place before the end of @silence. */
static bool is_ambiguous(const struct encoder *encoder, const struct silence *silence)
{
	uint64_t start = silence->start, place = encoder->out.walk.ip;

	for (const uint64_t *event = silence->first; event < encoder->next; event++) {
		uint64_t end;

		if (event_kind(*event) == EVENT_NOTE)
			continue;
		end = event_kind(*event) == EVENT_PASS ? event_address(*event)
						       : source_of(*event, start) + 1;
		if (place >= start + event_not_taken(*event) && place < end)
			return true;
		start = event_address(*event);
	}
	return false;
}

static void spell_out(struct encoder *encoder, const struct silence *silence)
{
	uint64_t start = silence->start;

	for (const uint64_t *event = silence->first; event < encoder->next; event++) {
		if (event_kind(*event) == EVENT_NOTE)
			continue;
		if (event_kind(*event) != EVENT_PASS) {
			emit_address(&encoder->out, PACKET_FUP, source_of(*event, start));
			emit_address(&encoder->out, PACKET_TIP, event_address(*event));
		}
		start = event_address(*event);
	}
	/* To a decoder these are interrupts, which push nothing. */
	walk_forget_calls(&encoder->out.walk);
}

static void note_place(struct encoder *encoder)
{
	encoder->placed = encoder->next;
	encoder->placed_ip = encoder->out.walk.ip;
}

/* Before a FUP of the present place. */
static void prepare_place(struct encoder *encoder)
{
	struct silence silence = find_silence(encoder);

	if (silence.branches > LONGEST_SILENCE ||
	    (silence.branches && is_ambiguous(encoder, &silence)))
		spell_out(encoder, &silence);
	note_place(encoder);
}

static void put_time(struct encoder *encoder)
{
	uint64_t packet = TSC_OPCODE | encoder->state->time << 8;

	emit_bytes(&encoder->out, &packet, sizeof(packet));
}

static void put_mode(struct encoder *encoder)
{
	struct pt_encoding *state = encoder->state;

	emit_bytes(&encoder->out, state->is_32_bit ? "\x99\x02" : "\x99\x01", 2);
	state->told_mode = true;
	state->told_32_bit = state->is_32_bit;
}

static void put_psb(struct encoder *encoder)
{
	struct pt_encoding *state = encoder->state;
	struct emitter *out = &encoder->out;

	if (state->enabled)
		prepare_place(encoder);
	emit_bytes(out, PSB_BYTES, PSB_SIZE);
	out->last_ip = 0;
	walk_forget_calls(&out->walk);
	state->told_mode = false;
	put_time(encoder);
	if (state->enabled) {
		put_mode(encoder);
		/* perf would complete a shorter address from one before the PSB. */
		out->last_ip = ~out->walk.ip;
		emit_address(out, PACKET_FUP, out->walk.ip);
	}
	emit_bytes(out, "\x02\x23", 2);
	state->begun = true;
	state->since_psb = 0;
	encoder->counted = out->to;
}

static bool psb_is_due(const struct encoder *encoder)
{
	return encoder->state->since_psb + (encoder->out.to - encoder->counted) > PSB_PERIOD;
}

static void disable(struct encoder *encoder, bool interrupted)
{
	if (!encoder->state->enabled)
		return;
	if (interrupted) {
		prepare_place(encoder);
		emit_address(&encoder->out, PACKET_FUP, encoder->out.walk.ip);
	}
	emit_bytes(&encoder->out, &(uint8_t){ PACKET_TIP_PGD }, 1);
	encoder->state->enabled = false;
}

static uint64_t time_of(const struct encoder *encoder, uint64_t event)
{
	uint64_t age = (encoder->latest + CLOCK_SLACK_NS - event) & ADDRESS_MASK;

	return encoder->latest + CLOCK_SLACK_NS - MIN(age, encoder->latest + CLOCK_SLACK_NS);
}

static uint64_t take_address(struct pt_encoding *state, uint64_t event)
{
	bool has_high_bits = state->has_high_bits;

	state->has_high_bits = false;
	return has_high_bits ? make_event(state->high_bits, event) : event_address(event);
}

static void resume(struct encoder *encoder, uint64_t event)
{
	struct pt_encoding *state = encoder->state;

	disable(encoder, true);
	encoder->next++;
	if (!state->begun || psb_is_due(encoder))
		put_psb(encoder);
	else
		put_time(encoder);
	state->is_32_bit = event_is_32_bit(event);
	if (!state->told_mode || state->told_32_bit != state->is_32_bit)
		put_mode(encoder);
	encoder->out.walk.ip = take_address(state, event);
	emit_address(&encoder->out, PACKET_TIP_PGE, encoder->out.walk.ip);
	encoder->out.walk.branches++;
	state->enabled = true;
	note_place(encoder);
}

/* Where a ring was cut, all that is known is where a branch went. The next time is the nearest. */
static void begin_midway(struct encoder *encoder)
{
	struct pt_encoding *state = encoder->state;
	uint64_t event = *encoder->next++, time = encoder->latest;

	for (const uint64_t *later = encoder->next; later < encoder->end; later++) {
		if (is_note(*later, NOTE_TIME)) {
			time = time_of(encoder, *later);
			break;
		}
	}
	state->time = MAX(state->time, time);
	state->is_32_bit = event_is_32_bit(event);
	state->enabled = true;
	encoder->out.walk.ip = take_address(state, event);
	note_place(encoder);
	put_psb(encoder);
}

/* The PSB waits for a branch that makes a packet, so that nothing need be spelled out. */
static void tell_time(struct encoder *encoder)
{
	const uint64_t *last = MIN(encoder->end, encoder->next + LONGEST_SILENCE);
	const uint64_t *event = encoder->next;

	/* Before an entry to the kernel it is of no use: the return has a time. */
	if (event < last && event_kind(*event) == EVENT_NOTE)
		return;
	while (event < last && is_silent(*event) && event_kind(*event) != EVENT_NOTE)
		event++;
	encoder->next = emit_branches(&encoder->out, encoder->next, MIN(event + 1, last));
	put_psb(encoder);
}

/* An event whose address is not canonical. Nothing can run there, so only a fault can follow. */
static void take_wild_event(struct encoder *encoder)
{
	uint64_t event = *encoder->next, target = take_address(encoder->state, event);
	uint64_t passed = make_event(event_tag(EVENT_PASS, false, event_not_taken(event), 0), 0);

	encoder->next++;
	emit_branches(&encoder->out, &passed, &passed + 1);
	if (event_kind(event) != EVENT_PASS) {
		emit_address(&encoder->out, PACKET_TIP, target);
		encoder->out.walk.branches++;
	}
	encoder->out.walk.ip = target;
	walk_forget_calls(&encoder->out.walk);
	note_place(encoder);
}

static void take_note(struct encoder *encoder, uint64_t event)
{
	struct pt_encoding *state = encoder->state;

	switch (event_distance(event)) {
	case NOTE_RESUME:
		resume(encoder, event);
		return;
	case NOTE_TRAP:
	case NOTE_INTERRUPT:
		state->has_high_bits = false;
		disable(encoder, event_distance(event) == NOTE_INTERRUPT);
		break;
	case NOTE_HIGH_BITS:
		state->has_high_bits = true;
		state->high_bits = event;
		break;
	case NOTE_TIME:
		state->time = MAX(state->time, time_of(encoder, event));
		break;
	default:
		break;
	}
	encoder->next++;
	if (state->enabled && !state->has_high_bits && event_distance(event) == NOTE_TIME)
		tell_time(encoder);
}

static void advance(struct encoder *encoder)
{
	struct pt_encoding *state = encoder->state;
	uint64_t event = *encoder->next;
	bool lacks_time = state->was_cut && is_note(event, NOTE_RESUME);

	state->was_cut = false;
	if (event_kind(event) == EVENT_NOTE && !lacks_time) {
		take_note(encoder, event);
	} else if (!state->enabled) {
		begin_midway(encoder);
	} else if (state->has_high_bits) {
		take_wild_event(encoder);
	} else if (event_kind(event) == EVENT_PASS && !event_not_taken(event) &&
		   !((event ^ encoder->out.walk.ip) & ADDRESS_MASK)) {
		/* It goes nowhere, and so a wild address keeps its high bits. */
		encoder->next++;
	} else if (encoder->next - encoder->placed > MOST_EVENTS_UNPLACED) {
		put_psb(encoder);
	} else {
		encoder->next =
			emit_branches(&encoder->out, encoder->next,
				      MIN(encoder->end, encoder->next + GATHER_MOST_EVENTS));
	}
}

struct pt_encoded pt_encode(struct pt_encoding *encoding, const uint64_t *events, size_t count,
			    uint64_t time, uint8_t bytes[PT_ENCODED_MAX])
{
	struct encoder encoder = {
		.state = encoding,
		.next = events,
		.end = events + count,
		.latest = time,
		.counted = bytes,
		.out = { .to = bytes, .walk.ip = encoding->ip, .last_ip = encoding->last_ip },
	};

	note_place(&encoder);
	while (encoder.next < encoder.end && encoder.out.to - bytes < ENOUGH_BYTES)
		advance(&encoder);
	/* A decoder keeps what follows the last PSB for later. So the first proves, and the second
	 * cuts. */
	if (encoding->enabled) {
		put_psb(&encoder);
		put_psb(&encoder);
	}
	encoding->ip = encoder.out.walk.ip;
	encoding->last_ip = encoder.out.last_ip;
	encoding->since_psb += encoder.out.to - encoder.counted;
	return (struct pt_encoded){ encoder.next - events, encoder.out.to - bytes,
				    encoder.out.walk.branches };
}

size_t pt_encode_end(struct pt_encoding *encoding, uint8_t bytes[PT_ENCODED_MAX])
{
	struct encoder encoder = {
		.state = encoding,
		.out = { .to = bytes, .walk.ip = encoding->ip, .last_ip = encoding->last_ip },
	};

	disable(&encoder, true);
	*encoding = (struct pt_encoding){ .time = encoding->time };
	return encoder.out.to - bytes;
}
