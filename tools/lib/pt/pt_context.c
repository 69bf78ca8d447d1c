// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "pt/pt_context.h"

#define TMA_CTC_BITS 16
#define MTC_BITS     8

static uint64_t low_bits(uint64_t value, unsigned int bits)
{
	return value & ((1ULL << bits) - 1);
}

static uint64_t sign_extend(uint64_t value, unsigned int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static uint64_t expand_ip(uint64_t last, const struct pt_packet_ip *packet)
{
	switch (packet->ipc) {
	case pt_ipc_update_16:
		return last >> 16 << 16 | packet->ip;
	case pt_ipc_update_32:
		return last >> 32 << 32 | packet->ip;
	case pt_ipc_update_48:
		return last >> 48 << 48 | packet->ip;
	case pt_ipc_sext_48:
		return sign_extend(packet->ip, 48);
	case pt_ipc_full:
		return packet->ip;
	default:
		return last;
	}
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
		       const struct pt_packet *packet)
{
	switch (packet->type) {
	case ppt_psb:
	case ppt_ovf:
		context->last_ip = 0;
		break;
	case ppt_fup:
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
		context->last_ip = expand_ip(context->last_ip, &packet->payload.ip);
		break;
	case ppt_tsc:
		context->tsc = packet->payload.tsc.tsc;
		context->ctc_bits = 0;
		break;
	case ppt_tma:
		context->ctc = packet->payload.tma.ctc;
		context->ctc_tsc = context->tsc - packet->payload.tma.fc;
		context->ctc_bits = TMA_CTC_BITS;
		break;
	case ppt_mtc:
		count_mtc(context, hardware, packet->payload.mtc.ctc);
		break;
	case ppt_cbr:
		context->core_ratio = packet->payload.cbr.ratio;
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
