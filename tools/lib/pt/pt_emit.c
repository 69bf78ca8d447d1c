// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * As on newer CPUs, a TIP is deferred: it follows the TNT packet that was being filled at its time.
 * So nearly all TNT packets are full. Only the TIP of a return may not be deferred.
 */
#include <sys/param.h>

#include "emu/journal.h"
#include "pt/pt_emit.h"

#define LONG_TNT       0xa302
#define LONG_TNT_BITS  47
#define SHORT_TNT_BITS 6

static inline uint64_t reverse_bits(uint64_t word)
{
	word = (word & 0x5555555555555555) << 1 | (word >> 1 & 0x5555555555555555);
	word = (word & 0x3333333333333333) << 2 | (word >> 2 & 0x3333333333333333);
	word = (word & 0x0f0f0f0f0f0f0f0f) << 4 | (word >> 4 & 0x0f0f0f0f0f0f0f0f);
	return __builtin_bswap64(word);
}

/* One packet, of the bits from *@done on. It has a stop bit, and below that the oldest. */
static inline uint8_t *put_tnt(uint8_t *to, const struct gathered *from, uint32_t *done)
{
	uint32_t count = from->bit_count - *done;
	uint64_t word;

	memcpy(&word, (const uint8_t *)from->bits + *done / 8, sizeof(word));
	word = reverse_bits(word >> *done % 8 << 1 | 1);
	if (count >= LONG_TNT_BITS) {
		word = word >> 16 << 16 | LONG_TNT;
		memcpy(to, &word, sizeof(word));
		*done += LONG_TNT_BITS;
		return to + sizeof(word);
	}
	count = MIN(count, SHORT_TNT_BITS);
	*to = word >> (63 - count) << 1;
	*done += count;
	return to + 1;
}

/* Only the low 48 bits of both addresses count. */
static inline uint8_t *put_ip(uint8_t *to, enum ip_packet packet, uint64_t address,
			      uint64_t last_ip)
{
	uint64_t changed = (address ^ last_ip) << 16;
	uint64_t form = 1 + (changed >= 1ULL << 32) + (changed >= 1ULL << 48);
	uint64_t word = address << 8 | (form << 5 | packet);

	memcpy(to, &word, sizeof(word));
	return to + 1 + 2 * form;
}

static bool is_canonical(uint64_t address)
{
	return event_address(address) == address;
}

static void put_gathered(struct emitter *emitter, const struct gathered *from)
{
	uint64_t last_ip = emitter->last_ip;
	uint8_t *to = emitter->to;
	uint32_t done = 0;

	for (size_t i = 0, count = from->target_count; i < count; i++) {
		while (done < from->positions[i])
			to = put_tnt(to, from, &done);
		to = put_ip(to, PACKET_TIP, from->targets[i], last_ip);
		last_ip = from->targets[i];
	}
	while (done < from->bit_count)
		to = put_tnt(to, from, &done);
	emitter->last_ip = event_address(last_ip);
	emitter->to = to;
}

const uint64_t *emit_branches(struct emitter *emitter, const uint64_t *event, const uint64_t *end)
{
	struct gathered gathered;

	do {
		event = gather(&emitter->walk, &gathered, event, end);
		put_gathered(emitter, &gathered);
		if (gathered.ends_with_return)
			emit_address(emitter, PACKET_TIP, emitter->walk.ip);
	} while (gathered.ends_with_return);
	return event;
}

void emit_bytes(struct emitter *emitter, const void *bytes, size_t size)
{
	emitter->to = mempcpy(emitter->to, bytes, size);
}

void emit_address(struct emitter *emitter, enum ip_packet packet, uint64_t address)
{
	if (is_canonical(address) && is_canonical(emitter->last_ip)) {
		emitter->to = put_ip(emitter->to, packet, address, emitter->last_ip);
	} else {
		*emitter->to++ = pt_ipc_full << 5 | packet;
		emit_bytes(emitter, &address, sizeof(address));
	}
	emitter->last_ip = address;
}
