// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "pt/pt_binder.h"
#include "pt/pt_errata.h"

/* No CPU writes so many before it says where they apply. */
#define WAITING_MODES_MAX 6

#define EXEC_64_BIT 1
#define EXEC_32_BIT 2

enum verdict {
	PENDING,
	STATED,
	DAMAGED,
};

/* A packet that is whole by itself. Those that wait go on waiting. */
static enum verdict say(const struct binder *binder, enum statement_kind kind,
			struct statement *statement)
{
	*statement = (struct statement){ .kind = kind, .payload = binder->packets.packet.payload };
	return STATED;
}

static void forget_waiting(struct binder *binder)
{
	binder->next = (struct statement){ 0 };
	binder->owner = FUP_FREE;
	binder->modes = 0;
}

/* The last packet of a statement, with all that waited for it. */
static enum verdict conclude(struct binder *binder, enum statement_kind kind, enum binder_flow flow,
			     struct statement *statement)
{
	*statement = binder->next;
	statement->kind = kind;
	/* With Event Trace, a MODE.Exec mostly tells of the interrupt flag alone. */
	if (statement->bits == binder->bits || kind == SAYS_DISABLE)
		statement->bits = 0;
	if (statement->bits)
		binder->bits = statement->bits;
	binder->flow = flow;
	forget_waiting(binder);
	return STATED;
}

/* False if the packet has none. */
static bool read_address(struct binder *binder, uint64_t *address)
{
	const struct packet *packet = &binder->packets.packet;

	binder->last_ip = packet_address(packet, binder->last_ip);
	*address = packet->compression ? binder->last_ip : 0;
	return packet->compression;
}

static bool is_foreign(const struct binder *binder)
{
	return (binder->packets.packet.payload & PIP_NON_ROOT) != binder->hardware->of_guest;
}

/* Whether a TIP.PGE comes before any other packet about the path. */
static bool enable_is_next(struct packets packets)
{
	while (packets_next(&packets)) {
		switch (packets.packet.kind) {
		case PKT_PGE:
			return true;
		case PKT_PSB:
		case PKT_TNT:
		case PKT_TIP:
		case PKT_PGD:
		case PKT_FUP:
		case PKT_PTW:
		case PKT_STOP:
		case PKT_OVF:
			return false;
		default:
			break;
		}
	}
	return false;
}

static enum verdict end_header(struct binder *binder, struct statement *statement)
{
	/* Decoding can start here, so what is missing must not come from before. */
	binder->next.pages |= binder->next.has_source;
	if (binder->next.has_source && !binder->next.bits)
		binder->next.bits = 64;
	conclude(binder, SAYS_STATUS, binder->next.has_source ? FLOW_ON : FLOW_OFF, statement);
	statement->bits = binder->bits;
	return STATED;
}

static enum verdict bind_in_header(struct binder *binder, struct statement *statement)
{
	switch (binder->packets.packet.kind) {
	case PKT_FUP:
		binder->looked_ahead = pt_errata_of(&binder->hardware->cpu) & ERRATUM_BDM70;
		if (!binder->looked_ahead || !enable_is_next(binder->packets))
			binder->next.has_source = read_address(binder, &binder->next.source);
		return PENDING;
	case PKT_PIP:
		binder->next.pages = true;
		binder->next.foreign = is_foreign(binder);
		return PENDING;
	case PKT_TSX:
		return PENDING;
	case PKT_OVF:
		/* It stands in for the PSBEND, and is then read again. */
		binder->packets.end -= binder->packets.packet.size;
		return end_header(binder, statement);
	case PKT_PSBEND:
		return end_header(binder, statement);
	default:
		return DAMAGED;
	}
}

static enum verdict say_at(const struct binder *binder, enum statement_kind kind,
			   struct statement *statement)
{
	*statement = (struct statement){ .kind = kind,
					 .has_source = true,
					 .source = binder->last_ip,
					 .payload = binder->next.payload };
	return STATED;
}

static enum verdict resume(struct binder *binder, struct statement *statement)
{
	binder->flow = FLOW_ON;
	forget_waiting(binder);
	return say_at(binder, SAYS_RESUME, statement);
}

static enum verdict bind_fup(struct binder *binder, struct statement *statement)
{
	enum fup_owner owner = binder->owner;
	uint64_t address;

	if (!read_address(binder, &address))
		return DAMAGED;
	if (binder->flow == FLOW_OVERFLOWED && owner <= FUP_OF_MODE)
		return resume(binder, statement);
	binder->owner = FUP_FREE;
	binder->modes = 0;
	if (owner == FUP_OF_PTW) {
		binder->flow = binder->flow == FLOW_ON ? FLOW_ON : FLOW_OFF;
		return say_at(binder, SAYS_PTWRITE, statement);
	}
	if (binder->flow != FLOW_ON)
		return PENDING;
	if (binder->next.has_source)
		return owner ? PENDING : DAMAGED;
	if (owner && !binder->next.aborts) {
		forget_waiting(binder);
		return PENDING;
	}
	binder->next.has_source = true;
	binder->next.source = address;
	return PENDING;
}

static enum verdict bind_target(struct binder *binder, struct statement *statement)
{
	enum packet_kind kind = binder->packets.packet.kind;
	struct statement *next = &binder->next;

	next->has_target = read_address(binder, &next->target);
	if (kind == PKT_PGD && binder->flow == FLOW_ON)
		return conclude(binder, SAYS_DISABLE, FLOW_OFF, statement);
	/* By errata APL11 and SKD010, a TIP.PGD may follow an overflow. */
	if (kind == PKT_PGD) {
		binder->flow = FLOW_OFF;
		forget_waiting(binder);
		return PENDING;
	}
	if (!next->has_target)
		return DAMAGED;
	/* Packets may seem to flow already: by erratum APL12, an overflow has a needless FUP. */
	if (kind == PKT_PGE)
		return next->has_source ? DAMAGED
					: conclude(binder, SAYS_ENABLE, FLOW_ON, statement);
	/* By SKD010, it may lack the FUP that it needs. */
	if (binder->flow == FLOW_OVERFLOWED)
		return resume(binder, statement);
	return binder->flow == FLOW_ON ? conclude(binder, SAYS_BRANCH, FLOW_ON, statement)
				       : DAMAGED;
}

static void claim_fup(struct binder *binder, enum fup_owner owner)
{
	if (owner > binder->owner)
		binder->owner = owner;
}

/* A packet that can come whether or not packets flow, but not within an interrupt. */
static enum verdict say_alone(struct binder *binder, enum statement_kind kind,
			      struct statement *statement)
{
	if (binder->next.has_source)
		return DAMAGED;
	if (binder->flow == FLOW_OVERFLOWED)
		binder->flow = FLOW_OFF;
	return say(binder, kind, statement);
}

static enum verdict bind_pip(struct binder *binder, struct statement *statement)
{
	struct statement *paged = binder->next.has_source ? &binder->next : statement;
	enum verdict verdict =
		paged == statement ? say_alone(binder, SAYS_PAGING, statement) : PENDING;

	paged->pages = true;
	paged->foreign = is_foreign(binder);
	return verdict;
}

static enum verdict bind_path(struct binder *binder, struct statement *statement)
{
	const struct packet *packet = &binder->packets.packet;

	switch (packet->kind) {
	case PKT_TNT:
		if (binder->flow != FLOW_ON || binder->next.has_source)
			return DAMAGED;
		forget_waiting(binder);
		return say(binder, SAYS_BITS, statement);
	case PKT_TIP:
	case PKT_PGE:
	case PKT_PGD:
		return bind_target(binder, statement);
	case PKT_FUP:
		return bind_fup(binder, statement);
	case PKT_PIP:
		return bind_pip(binder, statement);
	case PKT_TSX:
		/* While no packets flow it has no FUP. That of an abort begins an interrupt. */
		if (binder->flow == FLOW_ON && (packet->payload & TSX_ABORTS))
			binder->next.aborts = true;
		else if (binder->flow == FLOW_ON)
			claim_fup(binder, FUP_OF_ASIDE);
		return PENDING;
	case PKT_PTW:
		if (!packet->owns_fup || binder->next.has_source)
			return say_alone(binder, SAYS_PTWRITE, statement);
		binder->next.payload = packet->payload;
		claim_fup(binder, FUP_OF_PTW);
		return PENDING;
	case PKT_STOP:
		return say_alone(binder, SAYS_STOP, statement);
	case PKT_OVF:
		binder->flow = FLOW_OVERFLOWED;
		binder->last_ip = 0;
		forget_waiting(binder);
		return say(binder, SAYS_OVERFLOW, statement);
	case PKT_PSB:
		binder->flow = FLOW_HEADER;
		binder->last_ip = 0;
		binder->has_ratio = false;
		forget_waiting(binder);
		return say(binder, SAYS_PSB, statement);
	default:
		return DAMAGED;
	}
}

static enum verdict bind_time(struct binder *binder, struct statement *statement)
{
	const struct packet *packet = &binder->packets.packet;

	if (packet->kind == PKT_TMA && !binder->may_align)
		return PENDING;
	if (packet->kind == PKT_TSC || packet->kind == PKT_TMA)
		binder->may_align = packet->kind == PKT_TSC;
	if (packet->kind == PKT_CBR) {
		if (!(uint8_t)packet->payload || (binder->flow == FLOW_HEADER && binder->has_ratio))
			return PENDING;
		binder->has_ratio = true;
	}
	return say(binder, SAYS_TIME, statement);
}

static enum verdict bind_mode(struct binder *binder)
{
	uint64_t mode = binder->packets.packet.payload & (EXEC_64_BIT | EXEC_32_BIT);

	if (mode == (EXEC_64_BIT | EXEC_32_BIT) || ++binder->modes > WAITING_MODES_MAX)
		return DAMAGED;
	binder->next.bits = mode == EXEC_64_BIT ? 64 : mode == EXEC_32_BIT ? 32 : 16;
	/* A FUP follows if the interrupt flag has changed without a branch. */
	if (!binder->next.has_source)
		claim_fup(binder, FUP_OF_MODE);
	return PENDING;
}

static enum verdict bind_packet(struct binder *binder, struct statement *statement)
{
	switch (binder->packets.packet.kind) {
	case PKT_TSC:
	case PKT_TMA:
	case PKT_MTC:
	case PKT_CYC:
	case PKT_CBR:
		return bind_time(binder, statement);
	case PKT_CORRUPT_TMA:
		return pt_errata_of(&binder->hardware->cpu) & ERRATUM_SKZ84 ? PENDING : DAMAGED;
	case PKT_EXEC:
		return bind_mode(binder);
	case PKT_PAD:
	case PKT_VMCS:
	case PKT_MNT:
	case PKT_EXSTOP:
	case PKT_MWAIT:
	case PKT_PWRE:
	case PKT_PWRX:
	case PKT_BBP:
	case PKT_BIP:
	case PKT_BEP:
	case PKT_CFE:
	case PKT_EVD:
	case PKT_TRIG:
		if (binder->packets.packet.owns_fup)
			claim_fup(binder, FUP_OF_ASIDE);
		return PENDING;
	default:
		return binder->flow == FLOW_HEADER ? bind_in_header(binder, statement)
						   : bind_path(binder, statement);
	}
}

bool binder_next(struct binder *binder, struct statement *statement)
{
	enum verdict verdict = PENDING;

	while (verdict == PENDING) {
		packets_skip_pads(&binder->packets);
		if (!packets_next(&binder->packets))
			break;
		verdict = bind_packet(binder, statement);
	}
	binder->packets.bad |= verdict == DAMAGED;
	return verdict == STATED;
}

void binder_begin(struct binder *binder, const struct pt_hardware *hardware,
		  const struct pt_piece *segment, bool enabled, unsigned int bits)
{
	/* Field by field, since segments can be so short that clearing it all would show. */
	binder->packets = packets_in(segment->bytes, segment->size);
	binder->hardware = hardware;
	binder->last_ip = segment->context.last_ip;
	binder->flow = enabled ? FLOW_ON : FLOW_OFF;
	binder->bits = bits;
	binder->may_align = binder->has_ratio = binder->looked_ahead = false;
	forget_waiting(binder);
}
