/* SPDX-License-Identifier: GPL-2.0 */
/* A random program, and the packets and branches of a random way through it. */
#ifndef PT_GENERATOR_H
#define PT_GENERATOR_H

#include <intel-pt.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <dstrace/trace.h>

/* Its blocks lie on both sides of a 4 GiB boundary, so that addresses compress in every way. */
#define CODE_BASE  0x7f12fffff800
#define OUTSIDE	   0x7f1300010000
#define BLOCKS	   256
#define BLOCK_SIZE 16
#define TRACE_ROOM (1 << 20)

enum ending {
	JCC,
	JMP,
	CALL,
	RET,
	JMP_RAX,
	CALL_RAX,
	SYSCALL,
	NOTHING,
};

struct generator {
	unsigned short seed[3];
	uint8_t code[BLOCKS * BLOCK_SIZE];
	enum ending endings[BLOCKS];
	size_t targets[BLOCKS];

	/* The manner of this trace. */
	unsigned int tnt_room;
	bool defers;
	bool compresses;
	bool has_mtc;
	bool has_asides;
	bool has_ranges; /* and pads as real CPUs do */
	uint64_t psb_period;

	struct pt_encoder *encoder;
	uint64_t size;
	uint64_t last_psb;
	uint64_t last_ip;
	uint64_t tsc;
	struct pt_packet_tnt tnt;
	uint64_t deferred[4];
	size_t deferred_count;
	size_t stack[64];
	size_t top;
	size_t depth;

	uint64_t digest; /* of the branches that were taken */
	uint8_t bytes[TRACE_ROOM];
};

static inline void digest_add(uint64_t *digest, uint64_t value)
{
	*digest = (*digest ^ *digest >> 29 ^ value) * 0x9e3779b97f4a7c15 + 1;
}

static inline size_t below(struct generator *g, size_t limit)
{
	return nrand48(g->seed) % limit;
}

static inline uint64_t start_of(size_t block)
{
	return CODE_BASE + block * BLOCK_SIZE;
}

static const char *const opcodes[] = { "\x0f\x84", "\xe9",     "\xe8",	   "\xc3",
				       "\xff\xe0", "\xff\xd0", "\x0f\x05", "\x90" };

static inline size_t ending_size(enum ending ending)
{
	return strlen(opcodes[ending]) + (ending <= CALL ? sizeof(int32_t) : 0);
}

/* @target matters only to a direct branch. */
static inline void make_block(struct generator *g, size_t block, enum ending ending, size_t target)
{
	uint8_t *end = g->code + (block + 1) * BLOCK_SIZE;
	int32_t distance = (target - block - 1) * BLOCK_SIZE;

	g->endings[block] = ending;
	g->targets[block] = target;
	memset(end - BLOCK_SIZE, 0x90, BLOCK_SIZE);
	memcpy(end - ending_size(ending), opcodes[ending], strlen(opcodes[ending]));
	if (ending <= CALL)
		memcpy(end - sizeof(distance), &distance, sizeof(distance));
}

/* Jumps and calls go forwards, so that no loop is without a packet. */
static inline void make_program(struct generator *g)
{
	static const enum ending mix[] = { JCC,	 JCC, JCC, JCC,	    JCC,      JMP,    CALL,
					   CALL, RET, RET, JMP_RAX, CALL_RAX, NOTHING };
	bool recursive = !below(g, 3);

	for (size_t i = 0; i < BLOCKS; i++) {
		enum ending ending =
			below(g, 200) ? mix[below(g, sizeof(mix) / sizeof(*mix))] : SYSCALL;
		size_t target = 0;

		if (recursive && ending == RET && below(g, 2))
			ending = CALL;
		if (i == BLOCKS - 1)
			ending = JMP_RAX;
		if (ending <= CALL)
			target = ending == JCC ? below(g, BLOCKS)
					       : i + 1 + below(g, BLOCKS - 1 - i) / 8;
		make_block(g, i, ending, target);
	}
}

static inline void put(struct generator *g, struct pt_packet packet)
{
	if (!below(g, 20))
		pt_enc_next(g->encoder, &(struct pt_packet){ .type = ppt_pad });
	for (size_t pads = g->has_ranges && !below(g, 4) ? below(g, 40) : 0; pads; pads--)
		pt_enc_next(g->encoder, &(struct pt_packet){ .type = ppt_pad });
	if (packet.type == ppt_psb)
		pt_enc_get_offset(g->encoder, &g->last_psb);
	pt_enc_next(g->encoder, &packet);
	pt_enc_get_offset(g->encoder, &g->size);
}

static inline void put_ip(struct generator *g, enum pt_packet_type type, uint64_t ip)
{
	static const enum pt_ip_compression whole[] = { pt_ipc_sext_48, pt_ipc_update_48,
							pt_ipc_full };
	uint64_t changed = ip ^ g->last_ip;
	struct pt_packet_ip payload = { whole[below(g, 3)], ip };

	if (!(changed >> 32) && below(g, 8))
		payload.ipc = changed >> 16 || !below(g, 4) ? pt_ipc_update_32 : pt_ipc_update_16;
	g->last_ip = ip;
	put(g, (struct pt_packet){ .type = type, .payload.ip = payload });
}

/* libipt's encoder may not know them. */
static inline void put_raw(struct generator *g, const char *bytes, size_t size)
{
	memcpy(g->bytes + g->size, bytes, size);
	g->size += size;
	pt_enc_sync_set(g->encoder, g->size);
}

/* Packets of newer CPUs that say nothing about branches. A FUP of @ip may belong to them. */
static inline void put_aside(struct generator *g, uint64_t ip)
{
	static const struct {
		const char *bytes;
		size_t size;
		bool owns_fup;
	} asides[] = {
		{ "\x02\x53\0datadata\x02\x13\x01\x0e", 15, false },  /* EVD, CFE */
		{ "\x02\x13\x82\0", 4, true },			      /* CFE */
		{ "\x99\x05", 2, true },			      /* MODE.Exec */
		{ "\x02\x22\0\x21\x02\xe2", 6, true },		      /* PWRE, EXSTOP */
		{ "\x02\x63\x81\x0citem\x14item\x02\xb3", 15, true }, /* BBP, BIPs, BEP */
		{ "\xd9\x40\x01\x07\0", 5, false },		      /* TRIG */
	};
	size_t i = below(g, sizeof(asides) / sizeof(*asides));

	put_raw(g, asides[i].bytes, asides[i].size);
	if (asides[i].owns_fup)
		put_ip(g, ppt_fup, ip);
}

static inline void flush(struct generator *g)
{
	if (g->tnt.bit_size)
		put(g, (struct pt_packet){ .type = g->tnt.bit_size > 6 ? ppt_tnt_64 : ppt_tnt_8,
					   .payload.tnt = g->tnt });
	g->tnt = (struct pt_packet_tnt){ 0 };
	for (size_t i = 0; i < g->deferred_count; i++)
		put_ip(g, ppt_tip, g->deferred[i]);
	g->deferred_count = 0;
	if (g->has_mtc && !below(g, 10))
		put(g, (struct pt_packet){ .type = ppt_cyc, .payload.cyc = { 1 << below(g, 16) } });
	if (g->has_mtc && !below(g, 10))
		put(g, (struct pt_packet){ .type = ppt_mtc, .payload.mtc = { below(g, 256) } });
}

static inline bool put_bit(struct generator *g, bool taken)
{
	g->tnt.payload = g->tnt.payload << 1 | taken;
	if (++g->tnt.bit_size == g->tnt_room)
		flush(g);
	return taken;
}

/* Returns the block that it goes to. */
static inline size_t put_tip(struct generator *g, bool may_defer)
{
	size_t block = below(g, BLOCKS);

	g->deferred[g->deferred_count++] = start_of(block);
	if (!may_defer || !g->tnt.bit_size || g->deferred_count == 4)
		flush(g);
	return block;
}

static inline void put_tsc(struct generator *g)
{
	g->tsc += 1 + below(g, 100000);
	put(g, (struct pt_packet){ .type = ppt_tsc, .payload.tsc = { g->tsc } });
}

static inline void put_status(struct generator *g, bool with_mode)
{
	struct pt_packet_mode mode = { .leaf = pt_mol_exec, .bits.exec.csl = 1 };

	put_tsc(g);
	put(g, (struct pt_packet){ .type = ppt_cbr, .payload.cbr = { 30 } });
	if (with_mode)
		put(g, (struct pt_packet){ .type = ppt_mode, .payload.mode = mode });
}

/* @ip is 0 if no packets flow. */
static inline void put_psb(struct generator *g, uint64_t ip)
{
	flush(g);
	put(g, (struct pt_packet){ .type = ppt_psb });
	g->last_ip = g->depth = 0;
	if (ip || !g->has_ranges)
		put_status(g, ip || below(g, 2));
	if (ip)
		put_ip(g, ppt_fup, ip);
	put(g, (struct pt_packet){ .type = ppt_psbend });
}

static inline void note_branch(struct generator *g, uint64_t from, size_t block)
{
	digest_add(&g->digest, from);
	digest_add(&g->digest, start_of(block));
}

static inline void visit_kernel(struct generator *g, size_t back)
{
	put(g, (struct pt_packet){ .type = ppt_tip_pgd });
	if (!below(g, 10))
		put_psb(g, 0);
	if (g->has_asides)
		put_aside(g, start_of(below(g, BLOCKS)));
	if (below(g, 2))
		put_status(g, true);
	put_ip(g, ppt_tip_pge, start_of(back));
	note_branch(g, 0, back);
}

/* The branch at @from leaves the traced range for @to. Returns the block that it comes back to. */
static inline size_t visit_outside(struct generator *g, uint64_t from, uint64_t to)
{
	size_t back = g->depth && below(g, 2) ? g->stack[g->top % 64] : below(g, BLOCKS);

	flush(g);
	put_ip(g, ppt_tip_pgd, to);
	while (!below(g, 8))
		put_psb(g, 0);
	if (!below(g, 20))
		put_status(g, true);
	put_ip(g, ppt_tip_pge, start_of(back));
	if (g->depth && g->stack[g->top % 64] == back) {
		g->depth--;
		g->top--;
	}
	digest_add(&g->digest, from);
	digest_add(&g->digest, to);
	note_branch(g, 0, back);
	return back;
}

enum interruption {
	ELSEWHERE,
	KERNEL,
	OVERFLOW,
};

/* Before @block. Returns where execution goes on, which is @other unless it comes back. */
static inline size_t interrupt(struct generator *g, enum interruption how, size_t block,
			       size_t other)
{
	flush(g);
	if (how == OVERFLOW) {
		put(g, (struct pt_packet){ .type = ppt_ovf });
		g->last_ip = g->depth = 0;
		put_ip(g, ppt_fup, start_of(other));
		return other;
	}
	put_ip(g, ppt_fup, start_of(block));
	if (how == KERNEL) {
		visit_kernel(g, block);
		return block;
	}
	put_ip(g, ppt_tip, start_of(other));
	note_branch(g, start_of(block), other);
	return other;
}

static inline size_t run_return(struct generator *g)
{
	size_t back = g->stack[g->top % 64];

	if (!g->depth)
		return put_tip(g, false);
	g->depth--;
	g->top--;
	if (!g->compresses || !below(g, 50))
		return put_tip(g, false);
	put_bit(g, true);
	return back;
}

/* Returns the next block. */
static inline size_t run_block(struct generator *g, size_t block)
{
	enum ending ending = g->endings[block];
	uint64_t from = start_of(block + 1) - ending_size(ending);
	size_t next = g->targets[block];

	/* A jump back could have the target of an earlier one, which the decoder would take. */
	if (g->has_ranges && ending < SYSCALL && (ending > CALL || next > block) && !below(g, 12))
		return visit_outside(g, from,
				     ending <= CALL ? start_of(next) : OUTSIDE + below(g, 4));
	if (ending == CALL_RAX || (ending == CALL && next != block + 1)) {
		g->stack[++g->top % 64] = block + 1;
		g->depth += g->depth < 64;
	}
	if (ending == SYSCALL) {
		flush(g);
		visit_kernel(g, block + 1);
	}
	if (ending >= SYSCALL || (ending == JCC && !put_bit(g, below(g, 2))))
		return block + 1;
	if (ending == RET)
		next = run_return(g);
	else if (ending > RET)
		next = put_tip(g, g->defers);
	note_branch(g, from, next);
	return next;
}

/* Makes the program, and starts its trace at block 0. */
static inline void generator_begin(struct generator *g, unsigned int seed)
{
	struct pt_config config = { .size = sizeof(config),
				    .begin = g->bytes,
				    .end = g->bytes + TRACE_ROOM };

	memset(g, 0, offsetof(struct generator, bytes));
	g->seed[1] = seed;
	make_program(g);
	g->tnt_room = below(g, 2) ? 6 : 47;
	g->defers = below(g, 2);
	g->compresses = below(g, 4);
	g->has_mtc = !below(g, 4);
	g->has_ranges = seed % 4 == 1;
	g->has_asides = seed % 3 == 0;
	g->psb_period = 256 << below(g, 6);
	g->encoder = pt_alloc_encoder(&config);
	put_psb(g, start_of(0));
}

/* The last PSB proves that execution came to @block. */
static inline void generator_end(struct generator *g, size_t block)
{
	put_psb(g, start_of(block));
	pt_free_encoder(g->encoder);
}

/* The trace has about @size bytes. */
static inline void generate(struct generator *g, unsigned int seed, size_t size, bool overflows)
{
	size_t block = 0;

	generator_begin(g, seed);
	while (g->size < size) {
		size_t chance = below(g, 2000), other = below(g, BLOCKS);

		if (g->size - g->last_psb > g->psb_period)
			put_psb(g, start_of(block));
		if (chance < OVERFLOW || (chance == OVERFLOW && overflows))
			block = interrupt(g, chance, block, other);
		if (g->has_asides && !below(g, 100)) {
			flush(g);
			put_aside(g, start_of(block));
		}
		block = run_block(g, block);
	}
	generator_end(g, block);
}

#endif
