/* SPDX-License-Identifier: GPL-2.0 */
/* The guest's registers, memory and local APIC, as the calling CPU sees them. */
#ifndef VM_GUEST_H
#define VM_GUEST_H

#include "types.h"

struct vcpu;

/* As QEMU's GDB stub numbers them. */
enum guest_register {
	REG_RAX,
	REG_RBX,
	REG_RCX,
	REG_RDX,
	REG_RSI,
	REG_RDI,
	REG_RBP,
	REG_RSP,
	REG_R8,
	REG_RIP = 16,
	REG_CS = 18,
	REG_FS_BASE = 24,
	REG_GS_BASE,
	REG_CR0 = 27,
	REG_CR3 = 29,
	REG_CR4,
	REG_XMM0 = 49,
};

/* The register that instructions encode as @number. */
enum guest_register guest_encoded_register(unsigned int number);

/* Exact at the start of a block, and around an instruction that QEMU does in a helper. */
u64 guest_register(struct vcpu *cpu, enum guest_register number);
void guest_xmm(struct vcpu *cpu, unsigned int index, u64 halves[2]);
void guest_set_register(struct vcpu *cpu, enum guest_register number, u64 value);
u64 guest_edx_eax(struct vcpu *cpu);
void guest_set_edx_eax(struct vcpu *cpu, u64 value);

u64 guest_tsc(void);

/* Slow, and exact only at the start of a block. */
u64 guest_rflags(struct vcpu *cpu);
u64 guest_idt_base(struct vcpu *cpu);

/* Discards QEMU's translated code on every CPU, once this CPU has left its current block. */
void guest_flush_translations(struct vcpu *cpu);

/*
 * QEMU computes the flags lazily, from the kind of the last operation that set them. This stores
 * that kind in the CPU's state. @host_pc is the return address of the calling callback.
 */
void guest_sync_flags(struct vcpu *cpu, uintptr_t host_pc);

/* Leaves the current block and resumes at @rip. @host_pc is the callback's return address. */
_Noreturn void guest_resume_at(struct vcpu *cpu, uintptr_t host_pc, u64 rip);

/* These go through the live CR3. A failure is a violation, reported as an access to @what. */
bool guest_read(struct vcpu *cpu, const char *what, u64 address, void *data, size_t size);
bool guest_write(struct vcpu *cpu, const char *what, u64 address, const void *data, size_t size);

/* The same, where a failure is no violation. */
bool guest_peek(struct vcpu *cpu, u64 address, void *data, size_t size);

/* NULL unless all of it is RAM. */
void *guest_physical(struct vcpu *cpu, u64 address, u64 size);

u32 guest_apic_read(unsigned int offset);
void guest_apic_write(unsigned int offset, u32 value);
void guest_send_self_nmi(void);

#endif
