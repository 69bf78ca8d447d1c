// SPDX-License-Identifier: GPL-2.0
/* Tracks ContextEn, FilterEn and PacketEn, and chooses the packets for each transfer of control. */
#include "pt.h"

#include "config.h"
#include "guest.h"
#include "vcpu.h"

#define CR3_COMPARED (~LOW_BITS(12))

#define GUEST_ROUNDS 20

#define OVERFLOW_EVERY	  30011 /* traced branches */
#define OVERFLOW_LOSES	  20
#define OVERFLOW_LOSES_UP 200

static bool in_range(const struct pt_registers *registers, enum range_use use, u64 ip)
{
	for (int i = 0; i < MAX_PT_RANGES; i++)
		if (pt_range_use(registers->control, i) == use && ip >= registers->ranges[i][0] &&
		    ip <= registers->ranges[i][1])
			return true;
	return false;
}

static bool passes_filter(const struct pt_registers *registers, u64 ip)
{
	return !(registers->control & CTL_ANY_FILTER_RANGE) ||
	       in_range(registers, RANGE_FILTER, ip);
}

static void update_context(struct pt *pt, enum ring ring)
{
	u64 control = pt->registers.control;

	pt->context_enabled =
		control & (ring == RING_KERNEL ? CTL_OS : CTL_USER) &&
		!(control & CTL_CR3_FILTER && (pt->cr3 ^ pt->registers.cr3_match) & CR3_COMPARED);
}

/* Sends TIP.PGE or TIP.PGD if PacketEn changes. A TIP.PGD has no IP if ContextEn is now clear. */
static void set_packets_enabled(struct vcpu *cpu, bool enabled, u64 ip)
{
	struct pt *pt = &cpu->pt;

	if (enabled == pt->packets_enabled)
		return;
	pt->packets_enabled = enabled;
	pt->nr_returns = 0;
	if (enabled)
		send_far_target(cpu, PACKET_TIP_PGE, ip);
	else if (pt->context_enabled)
		send_ip(cpu, PACKET_TIP_PGD, ip);
	else
		send_pgd_without_ip(cpu);
}

static void synchronize(struct vcpu *cpu, u64 ip)
{
	cpu->pt.nr_returns = 0;
	send_psb_group(cpu, ip);
}

void pt_start(struct vcpu *cpu, struct insn wrmsr)
{
	struct pt *pt = &cpu->pt;

	if (pt->registers.status & (PT_STATUS_ERROR | PT_STATUS_STOPPED) || !pt_output_open(cpu) ||
	    config.has[FAULT_DEAD])
		return;

	vcpu_set_job(cpu, JOB_PT, true);
	pt->cr3 = guest_register(cpu, REG_CR3);
	pt->in_32_bit_code = kernel_is_32_bit;
	pt->packets_enabled = false;
	pt->filter_enabled = passes_filter(&pt->registers, insn_end(wrmsr));
	update_context(pt, RING_KERNEL);

	pt_packets_reset(cpu);
	if (pt->registers.byte_count && pt_abilities(cpu)->features & PT_HAS_PSB_AND_CYC &&
	    !config.has[QUIRK_REAL_PT])
		send_clocks(cpu);
	else
		synchronize(cpu, insn_end(wrmsr));
	set_packets_enabled(cpu, pt_wants_packets(pt), insn_end(wrmsr));
}

static void end_overflow(struct vcpu *cpu, u64 ip)
{
	cpu->pt.branches_to_lose = 0;
	cpu->pt.nr_returns = 0;
	send_overflow(cpu, ip);
}

void pt_stop(struct vcpu *cpu, struct insn wrmsr)
{
	struct pt *pt = &cpu->pt;

	if (cpu->jobs & JOB_PT) {
		if (pt->packets_enabled) {
			send_ip(cpu, PACKET_FUP, wrmsr.address);
			send_pgd_without_ip(cpu);
		}
		pt->packets_enabled = false;
		if (pt->branches_to_lose)
			end_overflow(cpu, 0);
		send_padding(cpu);
	}
	vcpu_set_job(cpu, JOB_PT, false);
	pt->context_enabled = pt->filter_enabled = false;
	pt->branches_to_lose = 0;
	pt_output_close(cpu);
}

void pt_halt(struct vcpu *cpu, u64 status_bit)
{
	cpu->pt.registers.status |= status_bit;
	vcpu_set_job(cpu, JOB_PT, false);
}

static void push_return(struct pt *pt, u64 address)
{
	pt->returns[++pt->returns_top % RETURN_STACK_DEPTH] = address;
	if (pt->nr_returns < RETURN_STACK_DEPTH)
		pt->nr_returns++;
}

/*
 * After a return that does not match its call, perf pops that call from its stack and libipt keeps
 * it. So empty the stack: with no return compressed against an older call, both decode correctly.
 */
static bool pop_return(struct pt *pt, u64 target)
{
	bool matches =
		pt->nr_returns && pt->returns[pt->returns_top-- % RETURN_STACK_DEPTH] == target;

	pt->nr_returns = matches ? pt->nr_returns - 1 : 0;
	return matches;
}

/* For a transfer that begins and ends with packets enabled. */
static void describe(struct vcpu *cpu, const struct transfer *transfer)
{
	struct pt *pt = &cpu->pt;
	u64 next = insn_end(transfer->insn);

	switch (transfer->insn.kind) {
	case INSN_JUMP:
		break;
	case INSN_CALL:
		if (transfer->to != next)
			push_return(pt, next);
		break;
	case INSN_CONDITIONAL:
	case INSN_CONDITIONAL_TO_NEXT:
		send_tnt(cpu, true);
		break;
	case INSN_INDIRECT_CALL:
		push_return(pt, next);
		send_deferrable_tip(cpu, transfer->to);
		break;
	case INSN_INDIRECT_JUMP:
		send_deferrable_tip(cpu, transfer->to);
		break;
	case INSN_RETURN:
		if (pop_return(pt, transfer->to) &&
		    !(pt->registers.control & CTL_NO_RET_COMPRESSION))
			send_tnt(cpu, true);
		else
			send_ip(cpu, PACKET_TIP, transfer->to);
		break;
	default:
		send_far_target(cpu, PACKET_TIP, transfer->to);
		break;
	}
}

static void take(struct vcpu *cpu, const struct transfer *transfer)
{
	struct pt *pt = &cpu->pt;
	bool stops, enabled;

	/* Also for a software interrupt, with the address of that instruction. */
	if (pt->packets_enabled && transfer->is_event)
		send_ip(cpu, PACKET_FUP, transfer->from);

	if (transfer->is_event || insn_is_far(transfer->insn)) {
		pt->in_32_bit_code = transfer->to_32_bit_code;
		update_context(pt, transfer->to_ring);
	}
	pt->filter_enabled = passes_filter(&pt->registers, transfer->to);
	stops = pt->registers.control & CTL_ANY_STOP_RANGE && pt->context_enabled &&
		in_range(&pt->registers, RANGE_STOP, transfer->to);
	enabled = pt_wants_packets(pt) && !stops;

	if (enabled && pt->packets_enabled)
		describe(cpu, transfer);
	else
		set_packets_enabled(cpu, enabled, transfer->to);

	if (stops) {
		if (pt->branches_to_lose)
			end_overflow(cpu, transfer->to);
		send_trace_stop(cpu);
		pt_halt(cpu, PT_STATUS_STOPPED);
	}
}

static void inject_overflows(struct vcpu *cpu, u64 ip)
{
	struct pt *pt = &cpu->pt;

	if (pt->branches_to_lose) {
		if (!--pt->branches_to_lose)
			end_overflow(cpu, ip);
	} else if (pt->packets_enabled && ++pt->branches_since_overflow == OVERFLOW_EVERY) {
		pt->branches_since_overflow = 0;
		pt->branches_to_lose = OVERFLOW_LOSES + pt_random(cpu, OVERFLOW_LOSES_UP);
	}
}

void pt_transfer(struct vcpu *cpu, const struct transfer *transfer)
{
	struct pt *pt = &cpu->pt;

	if (!transfer->falls_through)
		take(cpu, transfer);
	else if (pt->packets_enabled)
		send_tnt(cpu, false);

	if (config.has[FAULT_PT_OVERFLOW])
		inject_overflows(cpu, transfer->to);
	if (pt->registers.byte_count >= pt_psb_period(pt->registers.control) &&
	    !pt->branches_to_lose)
		synchronize(cpu, transfer->to);
}

void pt_cr3_written(struct vcpu *cpu, u64 next_ip)
{
	struct pt *pt = &cpu->pt;

	pt->cr3 = guest_register(cpu, REG_CR3);
	update_context(pt, RING_KERNEL);
	if (pt->context_enabled)
		send_pip(cpu);
	set_packets_enabled(cpu, pt_wants_packets(pt), next_ip);
}

/*
 * Writes the packets of a loop in a KVM guest. It does so only in a trace of user mode alone,
 * which has no PIP to tell the guest's packets from the host's.
 */
void pt_run_guest(struct vcpu *cpu, u64 ip)
{
	if ((cpu->pt.registers.control & (CTL_OS | CTL_USER | CTL_CR3_FILTER)) != CTL_USER)
		return;
	send_far_target(cpu, PACKET_TIP_PGE, ip);
	for (int i = 0; i < GUEST_ROUNDS; i++)
		send_tnt(cpu, true);
	send_ip(cpu, PACKET_FUP, ip);
	send_pgd_without_ip(cpu);
}

void pt_ptwrite(struct vcpu *cpu, u64 ip, u64 payload, unsigned int size)
{
	const struct pt *pt = &cpu->pt;

	if (pt->registers.control & CTL_PTWRITE && pt->context_enabled && pt->filter_enabled)
		send_ptw(cpu, ip, payload, size);
}
