// SPDX-License-Identifier: GPL-2.0
/*
 * A block that ends in a branch gets operations that store the BTS record, on
 * the way out that the taken branch leaves by. By then nothing in the branch can
 * fault, and its target has not been looked at. So the record is exact, and is in
 * shared memory whatever happens next. The plugin API could only call out at the
 * start of the next block, which is slower, and which a crash may never reach.
 */
#include <err.h>
#include <string.h>

#include "guest.h"
#include "guest_process.h"
#include "instrument.h"
#include "startup.h"
#include "stop_ranges.h"
#include "thread.h"

#define HEAD offsetof(struct emu_tracer, control.data.head)

enum operation {
	MARKER,
	INSN,
	LABEL,
	CALL,
	CHAIN,
	LEAVE,
	LOAD,
	STORE,
	ADD,
	WIDEN,
	MOVE,
	OPERATIONS
};

static int code_of(enum operation operation)
{
	static const char *const names[OPERATIONS] = {
		[MARKER] = "mb",	  [INSN] = "insn_start", [LABEL] = "set_label",
		[CALL] = "call",	  [CHAIN] = "goto_tb",	 [LEAVE] = "exit_tb",
		[LOAD] = "ld_i64",	  [STORE] = "st_i64",	 [ADD] = "add_i64",
		[WIDEN] = "extu_i32_i64", [MOVE] = "mov_i32",
	};
	static int codes[OPERATIONS];

	for (size_t i = 0; !codes[operation]; i++) {
		if (i == tcg_op_defs_max)
			errx(EXIT_OWN_FAILURE,
			     "dstrace cannot use this QEMU: it has no operation %s",
			     names[operation]);
		if (!strcmp(tcg_op_defs[i].name, names[operation]))
			codes[operation] = i;
	}
	return codes[operation];
}

static bool is_prefix(uint8_t byte)
{
	static const uint8_t legacy[] = {
		0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf2, 0xf3
	};

	return memchr(legacy, byte, sizeof(legacy)) || (guest_is_64 && (byte & 0xf0) == 0x40);
}

static bool is_branch(const uint8_t *bytes, size_t size)
{
	for (; size && is_prefix(bytes[0]); size--)
		bytes++;
	if (!size)
		return false;

	switch (bytes[0]) {
	case 0x70 ... 0x7f: /* Jcc */
	case 0xe0 ... 0xe3: /* LOOP, JCXZ */
	case 0xe8 ... 0xeb: /* CALL, JMP */
	case 0xc2 ... 0xc3: /* RET */
	case 0xca ... 0xcb: /* far RET */
	case 0x9a:	    /* far CALL */
	case 0xcf:	    /* IRET */
		return true;
	case 0x0f: /* the long Jcc */
		return size > 1 && (bytes[1] & 0xf0) == 0x80;
	case 0xff: /* indirect CALL and JMP are /2 to /5 */
		return size > 1 && (bytes[1] >> 3 & 7) >= 2 && (bytes[1] >> 3 & 7) <= 5;
	default:
		return false;
	}
}

/* Not for the first operation of a block. */
static struct tcg_op *before(const struct tcg_op *op)
{
	return op->link.previous->previous->next;
}

static struct tcg_op *last_before(struct tcg_op *op, enum operation operation)
{
	do {
		op = before(op);
	} while (op->code != code_of(operation));
	return op;
}

/* Whether @op calls a helper whose name begins with @prefix. */
static bool calls(const struct tcg_op *op, const char *prefix)
{
	size_t operands = (op->counts & 15) + (op->counts >> 4);

	return op->code == code_of(CALL) &&
	       !strncmp(((const struct tcg_helper *)op->args[operands + 1])->name, prefix,
			strlen(prefix));
}

/*
 * Where the instruction before @end leaves the block for the last time. For a
 * conditional branch that is where it is taken. NULL if it only raises an exception.
 */
static struct tcg_op *find_way_out(struct tcg_op *end)
{
	struct tcg_op *found = NULL;

	for (struct tcg_op *op = before(end);
	     op->code != code_of(INSN) && op->code != code_of(LABEL); op = before(op)) {
		if (op->code == code_of(CHAIN) || op->code == code_of(LEAVE) ||
		    calls(op, "lookup_tb_ptr") || calls(op, "single_step"))
			found = op;
	}
	return found;
}

/* A block that is chained to the next one sets the IP only afterwards, from a constant. */
static struct tcg_temp *target_at(const struct tcg_op *way_out)
{
	if (way_out->code == code_of(CHAIN))
		return (struct tcg_temp *)way_out->link.next->args[1];
	return guest_register_temp(GUEST_IP);
}

/* Moves all that was emitted after @marker to stand before @place. */
static void move_emitted(struct tcg_op *marker, struct tcg_op *place)
{
	struct tcg_op *end = tcg_emit_op(code_of(MARKER));
	struct tcg_op *first = marker->link.next, *last = before(end);

	marker->link.next = end;
	end->link.previous = &marker->link;

	first->link.previous = place->link.previous;
	place->link.previous->next = first;
	last->link.next = place;
	place->link.previous = &last->link;
	tcg_op_remove(tcg_init_ctx, end);
}

static void emit_call(const struct tcg_helper *helper)
{
	struct tcg_op *call = tcg_emit_op(code_of(CALL));

	call->counts = 1;
	call->args[0] = (uintptr_t)guest_state_temp();
	call->args[1] = (uintptr_t)helper->function;
	call->args[2] = (uintptr_t)helper;
}

static struct tcg_temp *new_temp(void)
{
	return tcg_temp_new_internal(TCG_TYPE_I64, false);
}

static struct tcg_temp *emit_load(struct tcg_temp *base, size_t offset)
{
	struct tcg_temp *value = new_temp();

	tcg_gen_op3(code_of(LOAD), value, base, offset);
	return value;
}

static struct tcg_temp *emit_tracer(void)
{
	return emit_load(guest_state_temp(), guest_register_temp(GUEST_SPARE)->offset);
}

static void make_room(void *state UNUSED)
{
	thread_make_room();
}

static void emit_room_check(void)
{
	static const struct tcg_helper helper = { .function = make_room, .name = "make_room" };
	struct tcg_temp *tracer = emit_tracer(), *head = emit_load(tracer, HEAD);
	struct tcg_temp *limit = emit_load(tracer, offsetof(struct emu_tracer, limit));
	void *has_room = gen_new_label();

	tcg_gen_brcond_i64(TCG_COND_LTU, (char *)head - tcg_init_ctx, (char *)limit - tcg_init_ctx,
			   has_room);
	emit_call(&helper);
	tcg_gen_op1(code_of(LABEL), has_room);
}

/* The same as thread_resumes_at() does in C. A record's flags stay 0, as the ring began. */
static void emit_record(uint64_t from, struct tcg_temp *to)
{
	struct tcg_temp *tracer = emit_tracer(), *head = emit_load(tracer, HEAD);
	struct tcg_temp *record = emit_load(tracer, offsetof(struct emu_tracer, origin));
	struct tcg_temp *size =
		tcg_constant_internal(TCG_TYPE_I64, sizeof(struct dstrace_bts_record));

	if (!guest_is_64) {
		struct tcg_temp *narrow = to;

		to = new_temp();
		tcg_gen_op2(code_of(WIDEN), to, narrow);
	}
	tcg_gen_op3(code_of(ADD), record, record, (uintptr_t)head);
	tcg_gen_op3(code_of(STORE), tcg_constant_internal(TCG_TYPE_I64, from), record,
		    offsetof(struct dstrace_bts_record, from));
	tcg_gen_op3(code_of(STORE), to, record, offsetof(struct dstrace_bts_record, to));
	tcg_gen_op3(code_of(ADD), head, head, (uintptr_t)size);
	tcg_gen_op3(code_of(STORE), head, tracer, HEAD);
}

static void record_branch(const struct qemu_insn *insn, struct tcg_op *marker)
{
	uint64_t from = qemu_plugin_insn_vaddr(insn);
	struct tcg_op *way_out;

	/* An instruction that crosses into the next page is listed, but left for the next block. */
	if (guest_word(last_before(marker, INSN)->args[0]) != from)
		return;
	/* After the last label comes only the exit of a block that was told not to start. */
	way_out = find_way_out(last_before(marker, LABEL));
	if (!way_out)
		return;
	emit_room_check();
	emit_record(from, target_at(way_out));
	move_emitted(marker, way_out);
}

/* Operands can have these bytes too, which only costs a needless look at the operations. */
static bool may_have_wide_swap(const struct qemu_block *block)
{
	for (size_t i = qemu_plugin_tb_n_insns(block); i--;) {
		const struct qemu_insn *insn = qemu_plugin_tb_get_insn(block, i);

		if (memmem(qemu_plugin_insn_data(insn), qemu_plugin_insn_size(insn), "\x0f\xc7", 2))
			return true;
	}
	return false;
}

/*
 * QEMU 7.2 derives the flags of CMPXCHG8B and CMPXCHG16B by the rule of an earlier block, which
 * can even set TF. An instruction's start has the right rule, or 0 if the stored one is right.
 */
static void settle_flags_of_wide_swaps(struct tcg_op *first, struct tcg_op *marker)
{
	for (struct tcg_op *op = first; op != marker; op = op->link.next) {
		int rule = calls(op, "cmpxchg") ? last_before(op, INSN)->args[1] : 0;

		if (!rule)
			continue;
		tcg_gen_op2(code_of(MOVE), guest_register_temp(GUEST_FLAG_RULE),
			    tcg_constant_internal(TCG_TYPE_I32, rule));
		move_emitted(marker, op);
	}
}

static void start(void *state)
{
	if (process.started)
		return;
	guest_found_state(state);
	process_start();
}

static void stop(void *state UNUSED)
{
	thread_stop();
}

/* Where the block's first instruction, which is at @entry, starts. */
static struct tcg_op *find_first(uint64_t entry, struct tcg_op *marker)
{
	struct tcg_op *first = marker;

	do {
		first = last_before(first, INSN);
	} while (guest_word(first->args[0]) != entry);
	return first;
}

static void call_first(const struct tcg_helper *helper, uint64_t entry, struct tcg_op *marker)
{
	emit_call(helper);
	move_emitted(marker, find_first(entry, marker)->link.next);
}

void instrument_block(const struct qemu_block *block)
{
	static const struct tcg_helper starter = { .function = start, .name = "start" };
	static const struct tcg_helper stopper = { .function = stop, .name = "stop" };
	uint64_t entry = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(block, 0));
	struct qemu_insn *last = qemu_plugin_tb_get_insn(block, qemu_plugin_tb_n_insns(block) - 1);
	struct tcg_op *marker = tcg_emit_op(code_of(MARKER));

	if (may_have_wide_swap(block))
		settle_flags_of_wide_swaps(find_first(entry, marker), marker);
	if (is_branch(qemu_plugin_insn_data(last), qemu_plugin_insn_size(last)))
		record_branch(last, marker);
	if (!process.started)
		call_first(&starter, entry, marker);
	else if (stops_hold(entry))
		call_first(&stopper, entry, marker);
	tcg_op_remove(tcg_init_ctx, marker);
}
