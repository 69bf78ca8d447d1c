/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A fuzzer's input as a script for the generator. Random bytes would hardly ever fit the code,
 * and the fast decoder leaves all that does not to libipt. So most steps keep the trace true.
 *
 * A step is an action and its argument, and some take more bytes. An action with the top bit
 * set runs a few blocks, and its argument decides their branches.
 */
#ifndef PT_SCRIPT_H
#define PT_SCRIPT_H

#include "../unit/pt_generator.h"
#include "base/array.h"

#define RUNS_BLOCKS 0x80
#define MOST_BLOCKS 64
#define MOST_BYTES  16

#define KERNEL_CODE 0xffffffff81000000

enum action {
	PUT_PSB,
	PUT_TIME,
	PUT_STATUS,
	GO_TO_KERNEL,
	GO_ELSEWHERE,

	/* After these, only libipt can say what the trace means. */
	LOSE_PACKETS,
	PUT_ADDRESS,
	PUT_RARITY,
	PUT_BYTES,
	CHANGE_BYTE,
	TAKE_BACK_BYTES,
	CHANGE_ENDING,
	CHANGE_INSTRUCTION,
	CHANGE_CODE,
	ACTIONS,
};

struct script {
	const uint8_t *at;
	const uint8_t *end;
	struct generator *g;
	size_t block;
	bool spoilt; /* the generator's digest does not hold */
};

/* 0 past the end. */
static uint8_t next_byte(struct script *script)
{
	return script->at < script->end ? *script->at++ : 0;
}

static void move_end(struct generator *g, uint64_t size)
{
	g->size = size;
	pt_enc_sync_set(g->encoder, size);
}

static void put_time(struct generator *g, uint8_t value)
{
	struct pt_packet_tma tma = { value << 8, value };

	if (value % 4 == 0)
		put(g, (struct pt_packet){ .type = ppt_mtc, .payload.mtc = { value } });
	else if (value % 4 == 1)
		put(g,
		    (struct pt_packet){ .type = ppt_cyc, .payload.cyc = { 64ULL << value / 8 } });
	else
		put_tsc(g);
	if (value % 4 == 3)
		put(g, (struct pt_packet){ .type = ppt_tma, .payload.tma = tma });
}

static void put_address(struct script *script, uint8_t how)
{
	static const enum pt_packet_type types[] = { ppt_tip, ppt_tip_pge, ppt_tip_pgd, ppt_fup };
	uint64_t ips[] = { start_of(script->block), start_of(next_byte(script)), KERNEL_CODE, 0 };
	uint64_t ip = ips[how / 4 % 4];

	flush(script->g);
	if (ip)
		put_ip(script->g, types[how % 4], ip + (how & 0x80 ? how / 16 : 0));
	else
		put(script->g, (struct pt_packet){ .type = types[how % 4] });
	if (ip == ips[1])
		script->block = (ip - CODE_BASE) / BLOCK_SIZE;
}

static void put_rarity(struct generator *g, uint8_t value)
{
	const bool one = value & 0x10, two = value & 0x20;
	const struct pt_packet packets[] = {
		{ .type = ppt_psb },
		{ .type = ppt_psbend },
		{ .type = ppt_ovf },
		{ .type = ppt_stop },
		{ .type = ppt_vmcs },
		{ .type = ppt_mnt },
		{ .type = ppt_tma },
		{ .type = ppt_pwre },
		{ .type = ppt_mwait },
		{ .type = ppt_tsc, .payload.tsc = { (uint64_t)value >> 4 << 19 } },
		{ .type = ppt_exstop, .payload.exstop = { one } },
		{ .type = ppt_ptw, .payload.ptw = { value, one, two } },
		{ .type = ppt_mode, .payload.mode = { pt_mol_exec, .bits.exec = { one, two } } },
		{ .type = ppt_mode, .payload.mode = { pt_mol_tsx, .bits.tsx = { one, two } } },
	};

	flush(g);
	put(g, packets[value % 16 % ARRAY_SIZE(packets)]);
}

static void put_bytes(struct script *script, size_t count)
{
	struct generator *g = script->g;

	flush(g);
	for (size_t i = 0; i < count; i++)
		g->bytes[g->size + i] = next_byte(script);
	move_end(g, g->size + count);
}

/* The code is the same for the whole trace, so the packets so far may no longer fit it. */
static void change_code(struct script *script, enum action action, uint8_t value)
{
	/* PTWRITE, a write of CR3, XEND and a far return. */
	static const char *const instructions[] = { "\xf3\x0f\xae\xe0", "\x0f\x22\xd8",
						    "\x0f\x01\xd5", "\xcb" };
	const char *instruction = instructions[value % ARRAY_SIZE(instructions)];
	uint8_t *code = script->g->code + script->block * BLOCK_SIZE;

	if (action == CHANGE_ENDING)
		make_block(script->g, script->block, value % (NOTHING + 1), next_byte(script));
	else if (action == CHANGE_INSTRUCTION)
		memcpy(code, instruction, strlen(instruction));
	else
		code[value % BLOCK_SIZE] = next_byte(script);
}

static void act(struct script *script, enum action action, uint8_t value)
{
	struct generator *g = script->g;

	script->spoilt |= action >= LOSE_PACKETS;
	switch (action) {
	case PUT_PSB:
		put_psb(g, start_of(script->block));
		break;
	case PUT_TIME:
		put_time(g, value);
		break;
	case PUT_STATUS:
		flush(g);
		put(g, value % 2 ? (struct pt_packet){ .type = ppt_cbr, .payload.cbr = { value } }
				 : (struct pt_packet){ .type = ppt_pip });
		break;
	case GO_TO_KERNEL:
		script->block = interrupt(g, KERNEL, script->block, value);
		break;
	case GO_ELSEWHERE:
		script->block = interrupt(g, ELSEWHERE, script->block, value);
		break;
	case LOSE_PACKETS:
		script->block = interrupt(g, OVERFLOW, script->block, value);
		break;
	case PUT_ADDRESS:
		put_address(script, value);
		break;
	case PUT_RARITY:
		put_rarity(g, value);
		break;
	case PUT_BYTES:
		put_bytes(script, 1 + value % MOST_BYTES);
		break;
	case CHANGE_BYTE:
		g->bytes[value < g->size ? g->size - 1 - value : 0] ^= next_byte(script);
		break;
	case TAKE_BACK_BYTES:
		move_end(g, g->size - value % MOST_BYTES % (g->size + 1));
		break;
	default:
		change_code(script, action, value);
	}
}

/* Makes the trace of the program with @seed. */
static void play(struct script *script, uint8_t seed)
{
	struct generator *g = script->g;

	generator_begin(g, seed);
	while (script->at < script->end && g->size < TRACE_ROOM / 2) {
		uint8_t action = next_byte(script), value = next_byte(script);

		/* So that a step does much the same when those before it change. */
		g->seed[0] = g->seed[2] = action;
		g->seed[1] = value;
		if (!(action & RUNS_BLOCKS)) {
			act(script, action % ACTIONS, value);
			continue;
		}
		/* Only damage can lead past the last block. */
		for (size_t count = 1 + action % MOST_BLOCKS; count--;)
			script->block = run_block(g, script->block) % BLOCKS;
	}
	generator_end(g, script->block);
}

#endif
