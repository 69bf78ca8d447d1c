/* SPDX-License-Identifier: GPL-2.0 */
/* What the plugin uses of QEMU 7.2, for which Debian ships no header. */
#ifndef VM_QEMU_H
#define VM_QEMU_H

#include <stdio.h>

#include "types.h"

#pragma GCC visibility push(default)

/* The plugin API. */

#define QEMU_PLUGIN_API			1
#define QEMU_CALLBACK_IGNORES_REGISTERS 0
#define QEMU_CALLBACK_WRITES_REGISTERS	2

/* The kinds of memory access, which are also in the upper half of a callback's @info. */
#define QEMU_LOAD	       BIT(0)
#define QEMU_STORE	       BIT(1)
#define QEMU_ACCESS_KIND_SHIFT 16

struct qemu_block;
struct qemu_insn;

typedef void qemu_exec_callback(unsigned int cpu_index, void *cookie);
typedef void qemu_access_callback(unsigned int cpu_index, u32 info, u64 address, void *cookie);

extern int qemu_plugin_version;
int qemu_plugin_install(u64 id, const void *info, int argc, char **argv);

void qemu_plugin_register_atexit_cb(u64 id, void (*callback)(u64 id, void *data), void *data);
void qemu_plugin_register_flush_cb(u64 id, void (*callback)(u64 id));
void qemu_plugin_register_vcpu_tb_trans_cb(u64 id, void (*callback)(u64 id, struct qemu_block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_block *block, qemu_exec_callback *callback,
					  int flags, void *cookie);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn, qemu_exec_callback *callback,
					    int flags, void *cookie);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn, qemu_access_callback *callback,
				      int flags, int kinds, void *cookie);
int qemu_plugin_n_max_vcpus(void);
u64 qemu_plugin_tb_vaddr(const struct qemu_block *block);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
u64 qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_insn *insn);
const u8 *qemu_plugin_insn_data(const struct qemu_insn *insn);

/*
 * Internals that the executable happens to export. The plugin is linked with
 * "-z now", so a QEMU that lacks one refuses to load it and names the symbol.
 */

struct qemu_cpu;

struct glib_bytes {
	u8 *data;
	unsigned int length;
};

extern int singlestep; /* if not zero, a block is one instruction */

struct glib_bytes *g_byte_array_new(void);
struct qemu_cpu *qemu_get_cpu(int index);
int x86_cpu_gdb_read_register(struct qemu_cpu *cpu, struct glib_bytes *out, int number);
int x86_cpu_gdb_write_register(struct qemu_cpu *cpu, void *value, int number);
void x86_cpu_dump_state(struct qemu_cpu *cpu, FILE *out, int flags);
void *cpu_physical_memory_map(u64 address, u64 *size, bool write);
void cpu_physical_memory_rw(u64 address, void *data, u64 size, bool write);
void cpu_outl(u32 port, u32 value);
void cpu_outb(u32 port, u8 value);
u8 cpu_inb(u32 port);
int64_t cpu_get_ticks(void);
void tb_flush(struct qemu_cpu *cpu);
void qemu_plugin_disable_mem_helpers(struct qemu_cpu *cpu);
bool cpu_restore_state(struct qemu_cpu *cpu, uintptr_t host_pc);
_Noreturn void cpu_loop_exit(struct qemu_cpu *cpu);

#pragma GCC visibility pop

#endif
