// SPDX-License-Identifier: GPL-2.0
#include "cache/exits.h"
#include "base/notes.h"
#include "cache/assemble.h"

static uint8_t *gate, *shared[EXIT_LOOKUP + 1];

struct exit *exit_numbered(uint32_t number)
{
	return (struct exit *)zones[ZONE_EXITS].base + number;
}

uint8_t *exit_add(struct exit exit)
{
	struct exit *added = zone_take(&zones[ZONE_EXITS], sizeof(exit));
	uint8_t *code = COLD->next;

	*added = exit;
	put_slot_op(COLD, false, 0xc7, 0, SLOT_EXIT);
	put(COLD, added - exit_numbered(0), 4);
	put_jump(COLD, gate);
	return code;
}

uint8_t *exit_shared(enum exit_kind kind)
{
	return shared[kind];
}

static void add_shared(enum exit_kind kind, uint16_t state)
{
	shared[kind] = exit_add((struct exit){
		.point = { .tag = pass_tag(0), .state = STOLEN_SAVED | state },
		.kind = kind,
	});
}

void exits_begin(void)
{
	/* The gate's address is aligned, since the program may have the CPU check that. */
	put(COLD, (uintptr_t)(space.wide ? gate_with_gs : gate_with_fs), 8);
	gate = COLD->next;
	/* JMP FAR to the next instruction, which is 64-bit code. */
	if (!space.wide)
		put(COLD, 0xea | (uintptr_t)(gate + 7) << 8 | (uint64_t)CODE_64_SELECTOR << 40, 7);
	put(COLD, 0x25ff, 2); /* JMP [RIP + ...] */
	put_displacement(COLD, COLD->base);

	add_shared(EXIT_FULL, RCX_SWAPPED | PC_IN_JOURNAL);
	add_shared(EXIT_LOOKUP, RCX_SAVED | SCRATCH(TARGET) | PC_IN_SCRATCH);
}
