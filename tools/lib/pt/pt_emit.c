// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * This has to keep up with the traced program, and the kind of its next branch cannot be predicted.
 * So there are two loops with no branch on that: one collects TNT bits and targets, and the other
 * makes packets of them.
 */
#include "pt/pt_emit.h"
#include "emu/journal.h"
#include "pt/pt_state.h"

#define hot_loop __attribute__((target_clones("arch=x86-64-v3", "default")))

#define EACH_BYTE 0x0101010101010101ULL
/* An event adds at most 8 bits, and 8 short TNT packets hold 48. */
#define ENOUGH_BITS 40

/* TNT bits, and then perhaps a TIP. */
struct group {
	uint64_t bits;
	uint64_t target;
	uint32_t bit_count;
	uint32_t has_target;
};

/* By enum event_kind. */
static const struct effect {
	uint8_t taken;
	uint8_t returns;
	uint8_t needs_target; /* unless it is a return that the stack foretells */
	uint8_t is_branch;
	int32_t calls;
} effects[] = {
	[EVENT_PASS] = { 0, 0, 0, 0, 0 },	   [EVENT_TAKEN] = { 1, 0, 0, 1, 0 },
	[EVENT_JUMP] = { 0, 0, 0, 1, 0 },	   [EVENT_CALL] = { 0, 0, 0, 1, 1 },
	[EVENT_INDIRECT_JUMP] = { 0, 0, 1, 1, 0 }, [EVENT_INDIRECT_CALL] = { 0, 0, 1, 1, 1 },
	[EVENT_RETURN] = { 0, 1, 1, 1, -1 },
};

/* Up to 48 bits, six to a packet. The first packet is the one that is not full. */
static inline uint8_t *put_tnt(uint8_t *to, uint64_t bits, unsigned int count)
{
	unsigned int full = count * 43 >> 8, size = (count + 5) * 43 >> 8; /* divided by 6 */
	uint64_t stop = 1ULL << count, word = (bits & (stop - 1)) | stop;

	word = (word & 0xffffff) | (word & 0xffffff000000) << 8;
	word = (word & 0x00000fff00000fff) | (word & 0x00fff00000fff000) << 4;
	word = (word & 0x003f003f003f003f) | (word & 0x0fc00fc00fc00fc0) << 2;
	word = word << 1 | (0x80 * EACH_BYTE & ((1ULL << 4 * full << 4 * full) - 1));
	word = __builtin_bswap64(word << (-8 * size & 63));
	memcpy(to, &word, sizeof(word));
	return to + size;
}

/* Returns the size. @address is canonical, so its low 16, 32 or 48 bits will do. */
static inline size_t put_canonical(uint8_t *to, enum ip_packet packet, uint64_t address,
				   uint64_t last_ip)
{
	uint64_t changed = address ^ last_ip;
	unsigned int form = 1 + (changed >> 16 != 0) + (changed >> 32 != 0);
	uint64_t word = address << 8 | form << 5 | packet;

	memcpy(to, &word, sizeof(word));
	return 1 + 2 * form;
}

static inline void put_groups(struct emitter *emitter, const struct group *group,
			      const struct group *end)
{
	uint64_t last_ip = emitter->last_ip;
	uint8_t *to = emitter->to;

	for (; group < end; group++) {
		uint64_t mask = -(uint64_t)group->has_target;

		to = put_tnt(to, group->bits, group->bit_count);
		to += put_canonical(to, PACKET_TIP, group->target, last_ip) & mask;
		last_ip ^= (last_ip ^ group->target) & mask;
	}
	emitter->last_ip = last_ip;
	emitter->to = to;
}

static hot_loop const uint64_t *take_events(struct emitter *emitter, const uint64_t *event,
					    const uint64_t *end)
{
	uint64_t bits = emitter->bits, ip = emitter->ip, branches = 0;
	struct group groups[EMIT_MOST_EVENTS + 1], *group = groups;
	unsigned int count = emitter->bit_count;
	int depth = emitter->depth;
	uint8_t top = emitter->top;

	for (; event < end; event++) {
		uint64_t word = *event;
		const struct effect *effect = &effects[event_kind(word)];
		unsigned int distance = event_distance(word), foretold, bit, added;
		uint64_t ends;

		if (event_kind(word) == EVENT_NOTE)
			break;
		distance -= PREFIXED_CALL & -(distance >= PREFIXED_CALL);
		emitter->returns[(uint8_t)(top + 1)] = ip + distance;
		ip = event_address(word);
		foretold = effect->returns & (depth != 0) & (emitter->returns[top] == ip);
		top += effect->calls;
		depth += effect->calls;
		depth = depth < 0 ? 0 : depth;
		depth = depth > PT_RETURN_STACK ? PT_RETURN_STACK : depth;

		bit = effect->taken | foretold;
		added = event_not_taken(word) + bit;
		bits = bits << added | bit;
		count += added;
		*group = (struct group){ bits, ip, count, effect->needs_target ^ foretold };
		ends = group->has_target | (count > ENOUGH_BITS);
		group += ends;
		count &= ends - 1;
		branches += effect->is_branch;
	}
	emitter->bits = bits;
	emitter->bit_count = count;
	emitter->ip = ip;
	emitter->depth = depth;
	emitter->top = top;
	emitter->branches += branches;
	put_groups(emitter, groups, group);
	return event;
}

const uint64_t *emit_branches(struct emitter *emitter, const uint64_t *event, const uint64_t *end)
{
	return take_events(emitter, event, end);
}

void emit_bytes(struct emitter *emitter, const void *bytes, size_t size)
{
	emitter->to = mempcpy(put_tnt(emitter->to, emitter->bits, emitter->bit_count), bytes, size);
	emitter->bit_count = 0;
}

void emit_address(struct emitter *emitter, enum ip_packet packet, uint64_t address)
{
	uint8_t bytes[9] = { pt_ipc_full << 5 | packet };
	size_t size = sizeof(bytes);

	if (event_address(address) == address)
		size = put_canonical(bytes, packet, address, emitter->last_ip);
	else
		memcpy(bytes + 1, &address, sizeof(address));
	emit_bytes(emitter, bytes, size);
	emitter->last_ip = address;
}
