// SPDX-License-Identifier: GPL-2.0
/*
 * Encodes PT packets. A put_ function writes one packet. A send_ function first writes what must
 * precede it: the pending TNT bits, the deferred TIPs and the timing packets. The core runs at the
 * TSC's rate, so a cycle in a CYC packet is a tick of the TSC.
 *
 * Where the architecture leaves a choice, it is made at random. With QUIRK_REAL_PT it is made as in
 * traces from Skylake and Ice Lake, which are laid out in words of eight bytes.
 */
#include "pt-packets.h"

#include "config.h"
#include "guest.h"
#include "vcpu.h"

/* Little-endian, so an extended opcode ends in 02. */
#define OPCODE_PAD	  0x00
#define OPCODE_CYC	  0x03
#define OPCODE_TSC	  0x19
#define OPCODE_MTC	  0x59
#define OPCODE_MODE	  0x99
#define OPCODE_CBR	  0x0302
#define OPCODE_PTW	  0x1202
#define OPCODE_PSBEND	  0x2302
#define OPCODE_PIP	  0x4302
#define OPCODE_TMA	  0x7302
#define OPCODE_PSB	  0x8202
#define OPCODE_TRACE_STOP 0x8302
#define OPCODE_LONG_TNT	  0xa302
#define OPCODE_VMCS	  0xc802
#define OPCODE_OVF	  0xf302

#define PTW_8_BYTES	0x2000
#define PTW_FUP_FOLLOWS 0x8000
#define PSB_REPEATS	8

#define MODE_UNSENT	    0
#define MODE_64_BIT	    1
#define MODE_32_BIT	    2
#define MODE_NO_TRANSACTION 0x20

#define SHORT_TNT_BITS 6
#define LONG_TNT_BITS  47

/* An MTC has eight bits, so a longer time without one would be ambiguous. */
#define MAX_MTC_GAP 128

#define LONG_TNT_ONE_IN 8
#define LONG_IP_ONE_IN	16
#define PAD_ONE_IN	32
#define DEFER_ONE_IN	2
#define MAX_PADS	4

#define WORD	       8
#define LONG_PACKET    7 /* bytes, from which a packet begins at the end of a word */
#define MODE_SIZE      2
#define STOP_ALIGNMENT 16
#define VMCS_PAGE      0x12345 /* any will do */

enum ip_form {
	IP_LOW_16 = 1,
	IP_LOW_32,
	IP_SIGN_EXTENDED,
	IP_LOW_48,
	IP_WHOLE = 6,
};

unsigned int pt_random(struct vcpu *cpu, unsigned int limit)
{
	u32 *state = &cpu->pt.packets.random_state;

	*state = *state * 1664525 + 1013904223;
	return (u64)*state * limit >> 32;
}

static bool is_on(const struct vcpu *cpu, u64 control_bit)
{
	return cpu->pt.registers.control & control_bit;
}

static bool is_real(void)
{
	return config.has[QUIRK_REAL_PT];
}

static void put_bytes(struct vcpu *cpu, unsigned __int128 bytes, size_t size)
{
	if (!cpu->pt.branches_to_lose)
		pt_output_write(cpu, &bytes, size);
}

/* Pads until the next multiple of @alignment is @room bytes away. */
static void leave_room(struct vcpu *cpu, size_t room, size_t alignment)
{
	if (is_real())
		put_bytes(cpu, OPCODE_PAD, -(cpu->pt.output.offset + room) % alignment);
}

/*
 * In a real trace no short packet crosses into the next word. A long one has its opcode at the
 * end of one word, and the next to itself. So has TSC, but with one more byte in the first.
 */
static void put(struct vcpu *cpu, unsigned int opcode, u64 payload, size_t payload_size)
{
	size_t opcode_size = opcode > 0xff ? 2 : 1, size = opcode_size + payload_size;

	if (size >= LONG_PACKET)
		leave_room(cpu, opcode_size + (opcode == OPCODE_TSC), WORD);
	else if (cpu->pt.output.offset % WORD + size > WORD)
		leave_room(cpu, 0, WORD);
	put_bytes(cpu, (unsigned __int128)payload << 8 * opcode_size | opcode, size);
	if (size >= LONG_PACKET)
		leave_room(cpu, 0, WORD);
}

/* Writes the CYC for a packet that is sent at @time, if the cycle threshold has passed. */
static void put_cyc(struct vcpu *cpu, u64 time)
{
	unsigned int threshold = pt_field(cpu->pt.registers.control, CTL_CYC_THRESHOLD);
	struct pt_packets *packets = &cpu->pt.packets;
	u64 cycles = time - packets->cyc_time, more = 0;
	size_t size = 0;

	if (!is_on(cpu, CTL_CYC) || time <= packets->cyc_time || cycles < BIT(threshold) / 2)
		return;
	packets->cyc_time = time;
	for (u64 rest = cycles >> 5; rest; rest >>= 7)
		more |= ((rest & 0x7f) << 1 | (rest > 0x7f)) << 8 * size++;
	put(cpu, OPCODE_CYC | (size ? BIT(2) : 0) | (cycles & 0x1f) << 3, more, size);
}

static u64 ticks_per_mtc(const struct vcpu *cpu)
{
	return (u64)config.model->ticks_per_crystal
	       << pt_field(cpu->pt.registers.control, CTL_MTC_PERIOD);
}

static void put_clocks(struct vcpu *cpu)
{
	unsigned int ratio = config.model->ticks_per_crystal;
	struct pt_packets *packets = &cpu->pt.packets;
	u64 now = packets->now;

	if (is_on(cpu, CTL_TSC)) {
		put_cyc(cpu, now);
		put(cpu, OPCODE_TSC, now, 7);
	}
	if (is_on(cpu, CTL_TSC) && is_on(cpu, CTL_MTC)) {
		put(cpu, OPCODE_TMA, (u16)(now / ratio) | now % ratio << 24, 5);
		packets->mtc_count = now / ticks_per_mtc(cpu);
	}
	put(cpu, OPCODE_CBR, config.model->bus_ratio, 2);
}

/*
 * Emulation is slow, so most MTCs would have no other packet between them, and only the last of
 * such a series is sent. After more than MAX_MTC_GAP periods a new TSC is sent instead, as a real
 * CPU does after a sleep.
 */
static void update_time(struct vcpu *cpu)
{
	struct pt_packets *packets = &cpu->pt.packets;
	u64 count;

	if (!is_on(cpu, CTL_MTC | CTL_CYC))
		return;
	packets->now = guest_tsc();
	if (!is_on(cpu, CTL_MTC))
		return;

	count = packets->now / ticks_per_mtc(cpu);
	if (count - packets->mtc_count > MAX_MTC_GAP && is_on(cpu, CTL_TSC)) {
		put_clocks(cpu);
	} else if (count != packets->mtc_count) {
		put_cyc(cpu, count * ticks_per_mtc(cpu));
		put(cpu, OPCODE_MTC, count, 1);
		packets->mtc_count = count;
	}
}

static enum ip_form choose_real_form(enum ip_packet type, u64 ip, u64 change)
{
	if (!(change >> 32) && type != PACKET_FUP)
		return change >> 16 ? IP_LOW_32 : IP_LOW_16;
	return is_canonical(ip) && !config.model->pt_sends_whole_ips ? IP_SIGN_EXTENDED : IP_WHOLE;
}

static enum ip_form choose_form(struct vcpu *cpu, enum ip_packet type, u64 ip)
{
	const struct pt_packets *packets = &cpu->pt.packets;
	u64 change = packets->knows_last_ip ? ip ^ packets->last_ip : ~0ULL;

	if (is_real())
		return choose_real_form(type, ip, change);
	if (!(change >> 32) && pt_random(cpu, LONG_IP_ONE_IN))
		return change >> 16 ? IP_LOW_32 : IP_LOW_16;
	if (!(change >> 48) && pt_random(cpu, 2))
		return IP_LOW_48;
	return is_canonical(ip) && pt_random(cpu, 4) ? IP_SIGN_EXTENDED : IP_WHOLE;
}

static void put_ip(struct vcpu *cpu, enum ip_packet type, u64 ip)
{
	static const u8 sizes[] = {
		[IP_LOW_16] = 2, [IP_LOW_32] = 4, [IP_SIGN_EXTENDED] = 6,
		[IP_LOW_48] = 6, [IP_WHOLE] = 8,
	};
	struct pt_packets *packets = &cpu->pt.packets;
	enum ip_form form = choose_form(cpu, type, ip);

	put(cpu, form << 5 | type, ip, sizes[form]);
	packets->last_ip = ip;
	packets->knows_last_ip = true;
}

static void put_mode_if_new(struct vcpu *cpu)
{
	u8 mode = cpu->pt.in_32_bit_code ? MODE_32_BIT : MODE_64_BIT;

	if (mode == cpu->pt.packets.mode)
		return;
	/* In a real trace it shares a word with the opcode of the IP packet that follows. */
	leave_room(cpu, MODE_SIZE + 1, WORD);
	put(cpu, OPCODE_MODE, mode, 1);
	cpu->pt.packets.mode = mode;
}

static void put_pip(struct vcpu *cpu)
{
	put(cpu, OPCODE_PIP, cpu->pt.cr3 >> 5 << 1, 6);
}

void send_padding(struct vcpu *cpu)
{
	if (is_real())
		leave_room(cpu, 0, STOP_ALIGNMENT);
	else
		put(cpu, OPCODE_PAD, 0, pt_random(cpu, MAX_PADS));
}

static void flush(struct vcpu *cpu)
{
	struct pt_packets *packets = &cpu->pt.packets;
	u64 bits = BIT(packets->tnt_count) | packets->tnt;

	update_time(cpu);
	if (!is_real() && !pt_random(cpu, PAD_ONE_IN))
		send_padding(cpu);
	if (!packets->tnt_count)
		return;

	put_cyc(cpu, packets->now);
	if (packets->tnt_capacity == LONG_TNT_BITS)
		put(cpu, OPCODE_LONG_TNT, bits, 6);
	else
		put(cpu, bits << 1, 0, 0);
	for (unsigned int i = 0; i < packets->nr_deferred; i++)
		put_ip(cpu, PACKET_TIP, packets->deferred[i]);
	packets->tnt = packets->tnt_count = packets->nr_deferred = 0;
}

static void flush_and_count_cycles(struct vcpu *cpu)
{
	flush(cpu);
	put_cyc(cpu, cpu->pt.packets.now);
}

void pt_packets_reset(struct vcpu *cpu)
{
	struct pt_packets *packets = &cpu->pt.packets;
	u64 now = guest_tsc();

	*packets = (struct pt_packets){ .random_state = packets->random_state,
					.cyc_time = now,
					.now = now };
	if (is_on(cpu, CTL_MTC))
		packets->mtc_count = now / ticks_per_mtc(cpu);
}

/* Long TNTs and deferred TIPs. */
static bool may_hold_back(const struct vcpu *cpu)
{
	return !is_real() && !is_on(cpu, CTL_CYC);
}

void send_tnt(struct vcpu *cpu, bool taken)
{
	struct pt_packets *packets = &cpu->pt.packets;

	if (!packets->tnt_count)
		packets->tnt_capacity = !may_hold_back(cpu) || pt_random(cpu, LONG_TNT_ONE_IN)
						? SHORT_TNT_BITS
						: LONG_TNT_BITS;
	packets->tnt = packets->tnt << 1 | taken;
	if (++packets->tnt_count == packets->tnt_capacity)
		flush(cpu);
}

void send_deferrable_tip(struct vcpu *cpu, u64 ip)
{
	struct pt_packets *packets = &cpu->pt.packets;

	if (packets->tnt_count && packets->nr_deferred < MAX_DEFERRED_TIPS && may_hold_back(cpu) &&
	    !pt_random(cpu, DEFER_ONE_IN))
		packets->deferred[packets->nr_deferred++] = ip;
	else
		send_ip(cpu, PACKET_TIP, ip);
}

void send_ip(struct vcpu *cpu, enum ip_packet type, u64 ip)
{
	if (type == PACKET_FUP)
		flush(cpu);
	else
		flush_and_count_cycles(cpu);
	put_ip(cpu, type, ip);
}

void send_far_target(struct vcpu *cpu, enum ip_packet type, u64 ip)
{
	flush_and_count_cycles(cpu);
	put_mode_if_new(cpu);
	put_ip(cpu, type, ip);
}

void send_pgd_without_ip(struct vcpu *cpu)
{
	flush_and_count_cycles(cpu);
	put(cpu, PACKET_TIP_PGD, 0, 0);
}

void send_pip(struct vcpu *cpu)
{
	flush_and_count_cycles(cpu);
	put_pip(cpu);
}

void send_ptw(struct vcpu *cpu, u64 ip, u64 payload, unsigned int size)
{
	bool with_ip = is_on(cpu, CTL_FUP_ON_PTWRITE);

	flush_and_count_cycles(cpu);
	put(cpu, OPCODE_PTW | (size == 8 ? PTW_8_BYTES : 0) | (with_ip ? PTW_FUP_FOLLOWS : 0),
	    payload, size);
	if (with_ip)
		put_ip(cpu, PACKET_FUP, ip);
}

void send_trace_stop(struct vcpu *cpu)
{
	put(cpu, OPCODE_TRACE_STOP, 0, 0);
}

void send_clocks(struct vcpu *cpu)
{
	put_clocks(cpu);
}

static void put_status(struct vcpu *cpu, u64 ip)
{
	const struct pt *pt = &cpu->pt;

	put_clocks(cpu);
	if (is_on(cpu, CTL_OS) && pt->context_enabled)
		put_pip(cpu);
	if (pt->packets_enabled) {
		put(cpu, OPCODE_MODE, MODE_NO_TRANSACTION, 1);
		put_mode_if_new(cpu);
		put_ip(cpu, PACKET_FUP, ip);
	}
}

/*
 * As on a host that runs a hypervisor, which adds VMCS. The FUP comes even if packets are only
 * about to be enabled: that is erratum BDM70.
 */
static void put_real_status(struct vcpu *cpu, u64 ip)
{
	struct pt *pt = &cpu->pt;

	if (pt_wants_packets(pt)) {
		leave_room(cpu, 2 * MODE_SIZE + 1, WORD);
		put(cpu, OPCODE_MODE, MODE_NO_TRANSACTION, 1);
		put_mode_if_new(cpu);
		put_ip(cpu, PACKET_FUP, ip);
	} else if (pt->context_enabled && is_on(cpu, CTL_BRANCH)) {
		put(cpu, OPCODE_MODE, MODE_NO_TRANSACTION, 1);
	}
	if (is_on(cpu, CTL_OS) && pt->context_enabled)
		put_pip(cpu);
	put(cpu, OPCODE_VMCS, VMCS_PAGE, 5);
	put_clocks(cpu);
	pt->packets.knows_last_ip = false;
}

void send_psb_group(struct vcpu *cpu, u64 ip)
{
	struct pt *pt = &cpu->pt;

	if (pt->packets.tnt_count)
		flush(cpu);
	leave_room(cpu, 0, WORD);
	pt->registers.byte_count = 0;
	for (int i = 0; i < PSB_REPEATS; i++)
		put(cpu, OPCODE_PSB, 0, 0);
	pt->packets.last_ip = 0;
	pt->packets.knows_last_ip = true;
	pt->packets.mode = MODE_UNSENT;

	pt->packets.now = guest_tsc();
	if (is_real())
		put_real_status(cpu, ip);
	else
		put_status(cpu, ip);
	put(cpu, OPCODE_PSBEND, 0, 0);
}

void send_overflow(struct vcpu *cpu, u64 ip)
{
	struct pt_packets *packets = &cpu->pt.packets;

	packets->tnt = packets->tnt_count = packets->nr_deferred = 0;
	packets->knows_last_ip = false;
	packets->mode = MODE_UNSENT;
	packets->mtc_count = 0;
	put(cpu, OPCODE_OVF, 0, 0);
	if (cpu->pt.packets_enabled)
		put_ip(cpu, PACKET_FUP, ip);
}
