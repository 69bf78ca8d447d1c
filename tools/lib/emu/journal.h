/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The journal is what a translated thread writes: one 64-bit event for each taken branch, and a few
 * others. It is quick to write, and can be read from any event on. The recorder turns it into
 * Processor Trace, so it never reaches a file.
 *
 *    63    61  60   59        57  56    48  47      0
 *    kind      32-bit  not taken  distance  address, to be sign-extended
 *
 * An event's address is where execution goes on. Between two events, code runs straight on from the
 * first one's address, past "not taken" conditional branches.
 */
#ifndef DSTRACE_EMU_JOURNAL_H
#define DSTRACE_EMU_JOURNAL_H

#include <stdbool.h>
#include <stdint.h>

enum event_kind {
	EVENT_PASS,  /* no branch: execution has run straight on to the address */
	EVENT_TAKEN, /* a conditional branch */
	EVENT_JUMP,  /* direct; also a call of the next instruction, which PT takes for no call */
	EVENT_CALL,
	EVENT_INDIRECT_JUMP,
	EVENT_INDIRECT_CALL,
	EVENT_RETURN,
	EVENT_NOTE, /* its distance is an enum journal_note */
};

/*
 * The distance counts bytes from the previous event's address: for a direct jump to its start, and
 * for a call to its end. A direct call has 5 bytes. One with prefixes instead starts at the
 * previous address, and has PREFIXED_CALL added to its distance.
 */
#define MOST_DISTANCE  479
#define PREFIXED_CALL  480
#define MOST_NOT_TAKEN 7

/* The first three have an address. A PASS always comes before the first two. */
enum journal_note {
	NOTE_TRAP,	/* the instruction there has entered the kernel, as SYSCALL and INT3 do */
	NOTE_INTERRUPT, /* a fault or a signal came before that instruction, or the trace ends */
	NOTE_RESUME,	/* from the kernel; also the first event of a thread and of a program */
	NOTE_TIME,	/* the low 48 bits of CLOCK_MONOTONIC, in ns */
	NOTE_HIGH_BITS, /* of the next event's address, which is not canonical */
};

#define TAG_SHIFT    48
#define ADDRESS_MASK ((1ULL << TAG_SHIFT) - 1)

/* The upper 16 bits of an event. */
static inline uint16_t event_tag(enum event_kind kind, bool is_32_bit, unsigned int not_taken,
				 unsigned int distance)
{
	return kind << 13 | is_32_bit << 12 | not_taken << 9 | distance;
}

static inline uint64_t make_event(uint16_t tag, uint64_t address)
{
	return (uint64_t)tag << TAG_SHIFT | (address & ADDRESS_MASK);
}

static inline enum event_kind event_kind(uint64_t event)
{
	return event >> 61;
}

static inline bool event_is_32_bit(uint64_t event)
{
	return event >> 60 & 1;
}

static inline unsigned int event_not_taken(uint64_t event)
{
	return event >> 57 & MOST_NOT_TAKEN;
}

static inline unsigned int event_distance(uint64_t event)
{
	return event >> TAG_SHIFT & 0x1ff;
}

static inline uint64_t event_address(uint64_t event)
{
	return (int64_t)(event << 16) >> 16;
}

#endif
