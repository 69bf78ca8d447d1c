/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the plugin uses of qemu-user 7.2, for which Debian ships no header. The
 * library starts no other series, and a missing symbol fails the load by name.
 */
#ifndef EMU_QEMU_H
#define EMU_QEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For the parameters that a callback must have. */
#define UNUSED __attribute__((unused))

#pragma GCC visibility push(default)

/* The plugin API. */

#define QEMU_PLUGIN_API 1

struct qemu_info {
	const char *target_name;
};

struct qemu_block;
struct qemu_insn;

typedef void qemu_cpu_callback(uint64_t id, unsigned int cpu);
typedef void qemu_call_callback(uint64_t id, unsigned int cpu, int64_t number, uint64_t a0,
				uint64_t a1, uint64_t a2, uint64_t a3, uint64_t a4);
typedef void qemu_return_callback(uint64_t id, unsigned int cpu, int64_t number, int64_t result);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct qemu_block *));
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, qemu_call_callback *callback);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id, qemu_return_callback *callback);
void qemu_plugin_register_vcpu_init_cb(uint64_t id, qemu_cpu_callback *callback);
void qemu_plugin_register_vcpu_exit_cb(uint64_t id, qemu_cpu_callback *callback);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*)(uint64_t, void *), void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
size_t qemu_plugin_insn_size(const struct qemu_insn *insn);
const uint8_t *qemu_plugin_insn_data(const struct qemu_insn *insn);

/* Internals that the executable happens to export: the process. */

#define QEMU_ERESTARTSYS 512
#define QEMU_PAGE_EXEC	 4 /* the three lowest flags are those of mmap() */

struct qemu_cpu;

extern __thread struct qemu_cpu *thread_cpu;
extern uintptr_t guest_base;
extern char *exec_path;

struct qemu_cpu *qemu_get_cpu(int index);
void qemu_plugin_vcpu_exit_hook(struct qemu_cpu *cpu);
int page_get_flags(uint64_t address);
int copy_from_user(void *to, uint64_t address, size_t size);
char *lock_user_string(uint64_t address);
int block_signals(void); /* not 0 if QEMU has taken one that it has yet to deliver */

/* And the code generator. */

#define TCG_TYPE_I32 0
#define TCG_TYPE_I64 1
#define TCG_COND_LTU 4

struct tcg_temp {
	uint64_t flags;
	int64_t value;
	struct tcg_temp *base;
	intptr_t offset; /* of a global, from its base */
	const char *name;
	uintptr_t state[2];
};

struct tcg_link {
	struct tcg_op *next;
	struct tcg_link *previous;
};

struct tcg_op {
	uint8_t code;
	uint8_t counts; /* of a call: its inputs, and in the upper half its outputs */
	struct tcg_link link;
	uintptr_t args[];
};

/* The arguments of a call are its outputs, its inputs, the function, and this. */
struct tcg_helper {
	void (*function)(void *state);
	const char *name;
	unsigned int flags;
	unsigned int types;
};

struct tcg_op_definition {
	const char *name;
	uintptr_t rest[2];
};

extern char tcg_init_ctx[];
extern uintptr_t cpu_env; /* a handle: the offset of a temp in the context */
extern const struct tcg_op_definition tcg_op_defs[];
extern const size_t tcg_op_defs_max;

struct tcg_op *tcg_emit_op(int code);
void tcg_op_remove(void *context, struct tcg_op *op);
struct tcg_temp *tcg_temp_new_internal(int type, bool local);
struct tcg_temp *tcg_constant_internal(int type, int64_t value);
void *gen_new_label(void);
void tcg_gen_op1(int code, void *a0);
void tcg_gen_op2(int code, void *a0, void *a1);
void tcg_gen_op3(int code, void *a0, void *a1, uintptr_t a2);
void tcg_gen_brcond_i64(int condition, uintptr_t first, uintptr_t second, void *label);

#pragma GCC visibility pop

#endif
