// SPDX-License-Identifier: GPL-2.0
/* Access to the guest's registers, to its memory through its own page tables, and to its APIC. */
#include "guest.h"

#include <stdlib.h>
#include <string.h>

#include "qemu.h"
#include "vcpu.h"

#define PAGE_SHIFT	12
#define PAGE_SIZE	BIT(PAGE_SHIFT)
#define TOP_LEVEL_SHIFT 39
#define DIRECTORY_SHIFT 21
#define LEVEL_BITS	9
#define PAE_CR3_TABLE	0xffffffe0

#define ENTRY_PRESENT  BIT(0)
#define ENTRY_WRITABLE BIT(1)
#define ENTRY_LARGE    BIT(7)
#define ENTRY_FRAME    (LOW_BITS(52) & ~LOW_BITS(PAGE_SHIFT))

/* Linux leaves the first MiB alone. From there on, RAM is one piece of QEMU's memory. */
#define RAM_START BIT(20)

#define APIC_BASE 0xfee00000
#define APIC_ID	  0x20
#define MSI_NMI	  0x400

static __thread struct {
	u8 *host;
	u64 size;
} ram;

/* Finds QEMU's CPU and RAM on first use, since neither exists yet when QEMU loads the plugin. */
static struct qemu_cpu *attached(struct vcpu *cpu)
{
	if (!cpu->qemu) {
		cpu->qemu = qemu_get_cpu(vcpu_index(cpu));
		ram.size = APIC_BASE - RAM_START;
		ram.host = qemu_map_ram(RAM_START, &ram.size);
	}
	return cpu->qemu;
}

enum guest_register guest_encoded_register(unsigned int number)
{
	static const enum guest_register legacy[] = { REG_RAX, REG_RCX, REG_RDX, REG_RBX,
						      REG_RSP, REG_RBP, REG_RSI, REG_RDI };

	return number < REG_R8 ? legacy[number] : number;
}

u64 guest_register(struct vcpu *cpu, enum guest_register number)
{
	u64 value;

	memcpy(&value, qemu_read_register(attached(cpu), number), sizeof(value));
	return number == REG_CS ? (u16)value : value;
}

void guest_xmm(struct vcpu *cpu, unsigned int index, u64 halves[2])
{
	memcpy(halves, qemu_read_register(attached(cpu), REG_XMM0 + index), 2 * sizeof(*halves));
}

void guest_set_register(struct vcpu *cpu, enum guest_register number, u64 value)
{
	qemu_write_register(attached(cpu), number, value);
}

u64 guest_edx_eax(struct vcpu *cpu)
{
	return guest_register(cpu, REG_RDX) << 32 | (u32)guest_register(cpu, REG_RAX);
}

void guest_set_edx_eax(struct vcpu *cpu, u64 value)
{
	guest_set_register(cpu, REG_RAX, (u32)value);
	guest_set_register(cpu, REG_RDX, value >> 32);
}

/* Linux never sets the TSC, so every CPU has QEMU's own count. */
u64 guest_tsc(void)
{
	return cpu_get_ticks();
}

/* Reads a register that QEMU's GDB stub lacks, by parsing the text of "info registers". */
static u64 monitor_field(struct vcpu *cpu, const char *label)
{
	char text[4096] = "";
	FILE *stream = fmemopen(text, sizeof(text) - 1, "w");
	const char *field;

	if (stream) {
		x86_cpu_dump_state(attached(cpu), stream, 0);
		fclose(stream);
	}
	field = strstr(text, label);
	if (!field) {
		fprintf(stderr, "the virtual CPU finds no '%s' in QEMU's register dump\n", label);
		abort();
	}
	return strtoull(field + strlen(label), NULL, 16);
}

u64 guest_rflags(struct vcpu *cpu)
{
	return monitor_field(cpu, "FL="); /* RFL or EFL */
}

u64 guest_idt_base(struct vcpu *cpu)
{
	return monitor_field(cpu, "IDT=");
}

void guest_flush_translations(struct vcpu *cpu)
{
	qemu_flush_translations(attached(cpu));
}

void guest_sync_flags(struct vcpu *cpu, uintptr_t host_pc)
{
	u64 rip = guest_register(cpu, REG_RIP);

	/* This also sets RIP, which the rest of the block adds to. */
	cpu_restore_state(attached(cpu), host_pc);
	guest_set_register(cpu, REG_RIP, rip);
}

void guest_resume_at(struct vcpu *cpu, uintptr_t host_pc, u64 rip)
{
	cpu_restore_state(attached(cpu), host_pc);
	qemu_jump(cpu->qemu, rip);
}

static void *host_address(u64 physical)
{
	return physical - RAM_START < ram.size ? ram.host + (physical - RAM_START) : NULL;
}

void *guest_physical(struct vcpu *cpu, u64 address, u64 size)
{
	attached(cpu);
	return host_address(address + size - 1) ? host_address(address) : NULL;
}

/* The PAE page-directory-pointer entry for @address, or 0. These entries have no access rights. */
static u64 pae_directory(u64 cr3, u64 address)
{
	const u64 *entries = host_address(cr3 & PAE_CR3_TABLE);
	u64 entry;

	if (!entries || address >> 32)
		return 0;
	entry = __atomic_load_n(&entries[address >> (DIRECTORY_SHIFT + LEVEL_BITS)],
				__ATOMIC_RELAXED);
	return entry & ENTRY_PRESENT ? entry : 0;
}

/* Walks the guest's page tables. There is no TLB, so a removed mapping faults at once. */
static void *walk(u64 cr3, u64 address, bool *writable)
{
	u64 entry = kernel_is_32_bit ? pae_directory(cr3, address) : cr3;

	if (!entry || !is_canonical(address))
		return NULL;

	*writable = true;
	for (int shift = kernel_is_32_bit ? DIRECTORY_SHIFT : TOP_LEVEL_SHIFT;;
	     shift -= LEVEL_BITS) {
		const u64 *table = host_address(entry & ENTRY_FRAME);

		if (!table)
			return NULL;
		entry = __atomic_load_n(&table[address >> shift & LOW_BITS(LEVEL_BITS)],
					__ATOMIC_RELAXED);
		if (!(entry & ENTRY_PRESENT))
			return NULL;
		if (!(entry & ENTRY_WRITABLE))
			*writable = false;
		if (shift == PAGE_SHIFT || entry & ENTRY_LARGE)
			return host_address((entry & ENTRY_FRAME & ~LOW_BITS(shift)) |
					    (address & LOW_BITS(shift)));
	}
}

static bool transfer(struct vcpu *cpu, const char *what, u64 address, u8 *data, size_t size,
		     bool write)
{
	u64 cr3 = guest_register(cpu, REG_CR3);

	while (size) {
		size_t rest_of_page = PAGE_SIZE - address % PAGE_SIZE;
		size_t piece = size < rest_of_page ? size : rest_of_page;
		bool writable;
		u8 *host = walk(cr3, address, &writable);

		if (!host || (write && !writable)) {
			if (what)
				violation(cpu, "%s at 0x%llx is %s under CR3 0x%llx", what, address,
					  host ? "read-only" : "unmapped", cr3);
			return false;
		}
		memcpy(write ? host : data, write ? data : host, piece);
		address += piece;
		data += piece;
		size -= piece;
	}
	return true;
}

bool guest_read(struct vcpu *cpu, const char *what, u64 address, void *data, size_t size)
{
	return transfer(cpu, what, address, data, size, false);
}

bool guest_peek(struct vcpu *cpu, u64 address, void *data, size_t size)
{
	return transfer(cpu, NULL, address, data, size, false);
}

bool guest_write(struct vcpu *cpu, const char *what, u64 address, const void *data, size_t size)
{
	return transfer(cpu, what, address, (void *)data, size, true);
}

u32 guest_apic_read(unsigned int offset)
{
	return qemu_read_device(APIC_BASE + offset);
}

void guest_apic_write(unsigned int offset, u32 value)
{
	qemu_write_device(APIC_BASE + offset, value);
}

/* Sent as an MSI, so that the guest's interrupt command register does not change. */
void guest_send_self_nmi(void)
{
	guest_apic_write(guest_apic_read(APIC_ID) >> 24 << PAGE_SHIFT, MSI_NMI);
}
