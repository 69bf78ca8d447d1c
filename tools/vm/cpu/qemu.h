/* SPDX-License-Identifier: GPL-2.0 */
/* What the plugin uses of QEMU, for which Debian ships no header. */
#ifndef VM_QEMU_H
#define VM_QEMU_H

#include <stdio.h>

#include "guest.h"
#include "types.h"

#define QEMU_CALLBACK_IGNORES_REGISTERS 0
#define QEMU_CALLBACK_WRITES_REGISTERS	2

/* The kinds of memory access, which are also in the upper half of a callback's @info. */
#define QEMU_LOAD	       BIT(0)
#define QEMU_STORE	       BIT(1)
#define QEMU_ACCESS_KIND_SHIFT 16

#define QEMU_MAX_INSN_SIZE 15

struct qemu_block;
struct qemu_cpu;
struct qemu_insn;

/* The start of what qemu_plugin_install() is told. */
struct qemu_info {
	const char *target;
	int oldest_api, api;
	bool is_system;
	int cpus, max_cpus;
};

typedef void qemu_exec_callback(unsigned int cpu_index, void *cookie);
typedef void qemu_access_callback(unsigned int cpu_index, u32 info, u64 address, void *cookie);

#pragma GCC visibility push(default)

/* The plugin API, as far as it is the same in each version. */

extern int qemu_plugin_version;
int qemu_plugin_install(u64 id, const struct qemu_info *info, int argc, char **argv);

void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_exec_callback *callback,
					  int flags, void *cookie);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn, qemu_exec_callback *callback,
					    int flags, void *cookie);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn, qemu_access_callback *callback,
				      int flags, int kinds, void *cookie);
u64 qemu_plugin_tb_vaddr(const struct qemu_block *block);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
u64 qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_insn *insn);

/*
 * Internals that each version happens to export, for what no API offers. The plugin is linked
 * with "-z now", so a QEMU that lacks one refuses to load it and names the symbol.
 */

struct qemu_cpu *qemu_get_cpu(int index);
void x86_cpu_dump_state(struct qemu_cpu *cpu, FILE *out, int flags);
void cpu_outl(u32 port, u32 value);
void cpu_outb(u32 port, u8 value);
u8 cpu_inb(u32 port);
int64_t cpu_get_ticks(void);
bool cpu_restore_state(struct qemu_cpu *cpu, uintptr_t host_pc);

#pragma GCC visibility pop

/* qemu.c: what differs between versions. A @cpu is always the calling thread's own. */

/* False, with a message, for a version that the plugin does not know. */
bool qemu_begin(u64 id, const struct qemu_info *info, void (*translate)(struct qemu_block *),
		void (*at_exit)(void));

/* QEMU 7.2 computes the flags of CMPXCHG8B and CMPXCHG16B from an earlier block's stale state. */
bool qemu_has_cmpxchg8b_bug(void);

/*
 * From 10.0 on, QEMU shares a translated block between all mappings of its page, and tells the
 * plugin only the address at which it was translated. RIP is always in the page of the running
 * block, so that gives the real address.
 */
extern bool qemu_shares_blocks;

/* Returns the instruction's size. */
size_t qemu_copy_insn(const struct qemu_insn *insn, u8 bytes[QEMU_MAX_INSN_SIZE]);

/* The bytes last until the next call. */
const u8 *qemu_read_register(struct qemu_cpu *cpu, enum guest_register number);
void qemu_write_register(struct qemu_cpu *cpu, enum guest_register number, u64 value);
_Noreturn void qemu_jump(struct qemu_cpu *cpu, u64 rip);

void *qemu_map_ram(u64 address, u64 *size);
u32 qemu_read_device(u64 address);
void qemu_write_device(u64 address, u32 value);

void qemu_flush_translations(struct qemu_cpu *cpu);

/* While any caller wants it, each block is one instruction. */
void qemu_want_single_insns(bool wanted);

#endif
