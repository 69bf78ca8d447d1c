// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "pt/pt_query.h"

#define PROLOGUE_MAX 64

/* The most that a statement grows by, from 3 bytes of a TIP to 9. */
#define GROWTH 3

/* Opcodes, with the first byte lowest. */
#define PSBEND 0x2302
#define PIP    0x4302
#define TMA    0x7302
#define CBR    0x0302
#define PTW    0x3202
#define PTW_IP 0xb202
#define EXEC   0x0099
#define TSX    0x2099

/* It writes 8 bytes, and keeps @size. */
static uint8_t *put(uint8_t *to, uint64_t bytes, size_t size)
{
	memcpy(to, &bytes, sizeof(bytes));
	return to + size;
}

static uint8_t *put_ip(uint8_t *to, enum ip_packet packet, bool known, uint64_t address)
{
	return known ? put(put(to, pt_ipc_full << 5 | packet, 1), address, 8) : put(to, packet, 1);
}

/* libipt starts only at a PSB, so one is made up that restores the context. */
static uint8_t *put_prologue(uint8_t *to, const struct pt_context *context, bool enabled)
{
	uint64_t fast = (context->tsc - context->ctc_tsc) & 0x1ff;

	to = mempcpy(to, PSB_BYTES, PSB_SIZE);
	if (context->tsc)
		to = put(to, TSC_OPCODE | context->tsc << 8, 8);
	if (context->tsc && context->ctc_bits)
		to = put(to, TMA | (context->ctc & 0xffff) << 16 | fast << 40, 7);
	if (context->core_ratio)
		to = put(to, CBR | (uint64_t)context->core_ratio << 16, 4);
	if (enabled)
		to = put_ip(to, PACKET_FUP, true, context->last_ip);
	return put(to, PSBEND, 2);
}

/* What comes before the last packet of a statement. */
static uint8_t *put_lead(uint8_t *to, const struct statement *statement)
{
	if (statement->aborts && statement->has_source)
		to = put(to, TSX | TSX_ABORTS << 8, 2);
	if (statement->has_source)
		to = put_ip(to, PACKET_FUP, true, statement->source);
	if (statement->pages)
		to = put(to, PIP | (uint64_t)statement->foreign << 16, 8);
	if (statement->bits)
		to = put(to,
			 EXEC | (statement->bits == 64	 ? 1
				 : statement->bits == 32 ? 2
							 : 0)
					 << 8,
			 2);
	return to;
}

static uint8_t *put_target(uint8_t *to, enum ip_packet packet, const struct statement *statement)
{
	return put_ip(put_lead(to, statement), packet, statement->has_target, statement->target);
}

static uint8_t *put_statement(uint8_t *to, const struct statement *statement,
			      const struct packets *packets)
{
	size_t size = packets->packet.size;

	switch (statement->kind) {
	case SAYS_STATUS:
		return put(put_lead(to, statement), PSBEND, 2);
	case SAYS_BRANCH:
		return put_target(to, PACKET_TIP, statement);
	case SAYS_DISABLE:
		return put_target(to, PACKET_TIP_PGD, statement);
	case SAYS_ENABLE:
		return put_target(to, PACKET_TIP_PGE, statement);
	case SAYS_PTWRITE:
		to = put(put(to, statement->has_source ? PTW_IP : PTW, 2), statement->payload, 8);
		return put_lead(to, statement);
	case SAYS_PAGING:
	case SAYS_RESUME:
		return put_lead(to, statement);
	default:
		return mempcpy(to, packets->bytes + packets->end - size, size);
	}
}

/* False if there is no memory. */
static bool put_statements(struct query *query, struct binder *binder, uint8_t **end)
{
	struct statement statement;
	uint32_t bits = 0, floor = 0;

	while (binder_next(binder, &statement)) {
		*end = put_statement(*end, &statement, &binder->packets);
		if (statement.kind == SAYS_BITS) {
			floor = bits;
			bits += tnt_count(statement.payload);
		} else if (statement.kind == SAYS_BRANCH && !statement.has_source &&
			   !array_add(&query->floors, floor)) {
			return false;
		}
	}
	query->damaged = binder->packets.bad;
	return array_add(&query->floors, floor);
}

bool query_open(struct query *query, const struct pt_hardware *hardware,
		const struct pt_piece *segment, const struct pt_state *state)
{
	struct pt_config config = {
		.size = sizeof(config),
		.cpuid_0x15_eax = hardware->cpuid_15_eax,
		.cpuid_0x15_ebx = hardware->cpuid_15_ebx,
		.mtc_freq = hardware->mtc_period,
		.nom_freq = hardware->nonturbo_ratio,
	};
	struct binder binder;
	uint64_t ip;

	pt_qry_free_decoder(query->decoder);
	free(query->bytes);
	*query = (struct query){ .floors = { query->floors.at, 0, query->floors.room } };
	query->bytes = malloc(PROLOGUE_MAX + GROWTH * segment->size);
	if (!query->bytes)
		return false;
	config.begin = config.end = query->bytes;
	if (!psb_begins(segment->bytes, segment->size))
		config.end = put_prologue(config.end, &segment->context, state->enabled);
	binder_begin(&binder, hardware, segment, state->enabled, pt_state_bits(state));
	if (!put_statements(query, &binder, &config.end))
		return false;
	query->decoder = pt_qry_alloc_decoder(&config);
	if (query->decoder)
		query->status = pt_qry_sync_set(query->decoder, &ip, 0);
	return query->decoder;
}

int query_taken(struct query *query, int *taken)
{
	int status = pt_qry_cond_branch(query->decoder, taken);

	query->bits_given += status >= 0;
	return status;
}

/* No CPU defers a TIP past two TNT packets, but libipt 2.1 would let it. */
int query_target(struct query *query, uint64_t *target)
{
	int status;

	if (query->bits_given < query->floors.at[query->targets_given])
		return -pte_bad_query;
	status = pt_qry_indirect_branch(query->decoder, target);
	query->targets_given += status >= 0 && query->targets_given + 1 < query->floors.count;
	return status;
}

void query_close(struct query *query)
{
	pt_qry_free_decoder(query->decoder);
	free(query->bytes);
	free(query->floors.at);
	*query = (struct query){ 0 };
}
