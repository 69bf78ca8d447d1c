// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "pt/pt_query.h"

#define PROLOGUE_MAX 64

static void put(struct pt_encoder *encoder, struct pt_packet packet)
{
	pt_enc_next(encoder, &packet);
}

/* libipt starts only at a PSB, so one is made up that restores the context. Returns its size. */
static size_t make_prologue(uint8_t *bytes, const struct pt_context *context, bool enabled)
{
	struct pt_config config = { .size = sizeof(config),
				    .begin = bytes,
				    .end = bytes + PROLOGUE_MAX };
	struct pt_encoder *encoder = pt_alloc_encoder(&config);
	struct pt_packet_tma tma = { context->ctc, context->tsc - context->ctc_tsc };
	uint64_t size = 0;

	if (!encoder)
		return 0;
	put(encoder, (struct pt_packet){ .type = ppt_psb });
	if (context->tsc)
		put(encoder,
		    (struct pt_packet){ .type = ppt_tsc, .payload.tsc = { context->tsc } });
	if (context->tsc && context->ctc_bits)
		put(encoder, (struct pt_packet){ .type = ppt_tma, .payload.tma = tma });
	if (context->core_ratio)
		put(encoder,
		    (struct pt_packet){ .type = ppt_cbr, .payload.cbr = { context->core_ratio } });
	put(encoder,
	    (struct pt_packet){ .type = ppt_fup, .payload.ip = { pt_ipc_full, context->last_ip } });
	put(encoder, (struct pt_packet){ .type = ppt_psbend });
	if (!enabled)
		put(encoder, (struct pt_packet){ .type = ppt_tip_pgd });
	pt_enc_get_offset(encoder, &size);
	pt_free_encoder(encoder);
	return size;
}

bool query_open(struct query *query, const struct pt_hardware *hardware,
		const struct pt_piece *piece, bool resume, bool enabled)
{
	struct pt_config config = {
		.size = sizeof(config),
		.cpu = hardware->cpu,
		.cpuid_0x15_eax = hardware->cpuid_15_eax,
		.cpuid_0x15_ebx = hardware->cpuid_15_ebx,
		.mtc_freq = hardware->mtc_period,
		.nom_freq = hardware->nonturbo_ratio,
	};

	query_close(query);
	query->bytes = malloc(PROLOGUE_MAX + piece->size);
	if (!query->bytes)
		return false;
	query->size = resume ? make_prologue(query->bytes, &piece->context, enabled) : 0;
	if (resume && !query->size)
		return false;
	memcpy(query->bytes + query->size, piece->bytes, piece->size);
	query->size += piece->size;
	config.begin = query->bytes;
	config.end = query->bytes + query->size;
	/* A CPU that libipt does not know gets no workarounds, and loses nothing else. */
	pt_cpu_errata(&config.errata, &config.cpu);
	query->decoder = pt_qry_alloc_decoder(&config);
	return query->decoder && (!resume || query_sync(query));
}

bool query_sync(struct query *query)
{
	uint64_t offset = 0, ip;

	if (!pt_qry_get_offset(query->decoder, &offset) && offset > query->unsearched)
		query->unsearched = offset < query->size ? offset : query->size;
	offset = query->unsearched +
		 psb_first(query->bytes + query->unsearched, query->size - query->unsearched);
	if (offset == query->size)
		return false;
	query->unsearched = offset + PSB_SIZE;
	query->status = pt_qry_sync_set(query->decoder, &ip, offset);
	return true;
}

void query_close(struct query *query)
{
	pt_qry_free_decoder(query->decoder);
	free(query->bytes);
	*query = (struct query){ 0 };
}
