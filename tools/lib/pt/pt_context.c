// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "pt/pt_context.h"

#define TMA_CTC_BITS   16
#define TMA_FAST_SHIFT 24
#define MTC_BITS       8

static uint64_t low_bits(uint64_t value, unsigned int bits)
{
	return value & ((1ULL << bits) - 1);
}

static uint64_t sign_extend(uint64_t value, unsigned int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static void count_mtc(struct pt_context *context, const struct pt_hardware *hardware, uint8_t mtc)
{
	unsigned int bits = hardware->mtc_period + MTC_BITS;
	uint64_t ctc = (uint64_t)mtc << hardware->mtc_period, ticks;

	if (!context->ctc_bits || !hardware->cpuid_15_eax)
		return;
	ticks = low_bits(ctc - context->ctc, bits < context->ctc_bits ? bits : context->ctc_bits);
	context->ctc_tsc += ticks * hardware->cpuid_15_ebx / hardware->cpuid_15_eax;
	context->tsc = context->ctc_tsc;
	context->ctc = ctc;
	context->ctc_bits = bits;
}

void pt_context_update(struct pt_context *context, const struct pt_hardware *hardware,
		       const struct packet *packet)
{
	context->item_size = packet_item_size(packet, context->item_size);
	switch (packet->kind) {
	case PKT_PSB:
	case PKT_OVF:
		context->last_ip = 0;
		break;
	case PKT_FUP:
	case PKT_TIP:
	case PKT_PGE:
	case PKT_PGD:
		context->last_ip = packet_address(packet, context->last_ip);
		break;
	case PKT_TSC:
		context->tsc = packet->payload;
		context->ctc_bits = 0;
		break;
	case PKT_TMA:
		context->ctc = low_bits(packet->payload, TMA_CTC_BITS);
		context->ctc_tsc = context->tsc - (packet->payload >> TMA_FAST_SHIFT);
		context->ctc_bits = TMA_CTC_BITS;
		break;
	case PKT_MTC:
		count_mtc(context, hardware, packet->payload);
		break;
	case PKT_CBR:
		context->core_ratio = packet->payload;
		break;
	default:
		break;
	}
}

uint64_t pt_time(const struct pt_hardware *hardware, uint64_t tsc)
{
	if (!tsc || !hardware->clock.mult)
		return 0;
	return tsc_to_ns(&hardware->clock,
			 hardware->tsc + sign_extend(tsc - hardware->tsc, TSC_BITS));
}
