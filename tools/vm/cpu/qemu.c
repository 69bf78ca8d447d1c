// SPDX-License-Identifier: GPL-2.0
/*
 * The differences between QEMU 7.2, 10.0 and 11.1. One plugin serves them all: a function that
 * only some versions export is a weak symbol. Where the plugin API has a function for a job, that
 * is used in preference to QEMU's internals.
 */
#include "qemu.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define API_OF_7_2  1
#define API_OF_10_0 4
#define API_OF_11_1 7

#define NR_REGISTERS (REG_XMM0 + 16)

struct glib_array {
	void *data;
	unsigned int length;
};

struct register_description {
	void *handle;
	const char *name, *feature;
};

#define WEAK __attribute__((weak))

#pragma GCC visibility push(default)

struct glib_array *g_byte_array_new(void);
unsigned int g_array_get_element_size(struct glib_array *array);
void g_array_unref(struct glib_array *array);

/* From API 7 on, a callback gets the @data and no longer the plugin's id. */
void qemu_plugin_register_vcpu_tb_trans_cb(u64 id, void *callback, void *data);
void qemu_plugin_register_atexit_cb(u64 id, void (*callback)(void), void *data);
void qemu_plugin_register_flush_cb(u64 id, void (*callback)(void), void *data);
/* In API 1 it takes only the first argument, and returns the bytes. */
const u8 *qemu_plugin_insn_data(const struct qemu_insn *insn, u8 *copy, size_t size);

/* From 10.0 on. */
WEAK struct glib_array *qemu_plugin_get_registers(void);
WEAK void qemu_plugin_read_register(void *handle, struct glib_array *out);
WEAK extern bool one_insn_per_tb;

/* In 11.1. */
WEAK void qemu_plugin_write_register(void *handle, struct glib_array *value);
WEAK void qemu_plugin_set_pc(u64 address);
WEAK void qemu_plugin_read_memory_hwaddr(u64 address, struct glib_array *out, size_t size);
WEAK void qemu_plugin_write_memory_hwaddr(u64 address, struct glib_array *bytes);
WEAK void *physical_memory_map(u64 address, u64 *size, bool write);
WEAK void queue_tb_flush(struct qemu_cpu *cpu);

/* The internals that are used where the functions above are missing. */
WEAK extern int singlestep;
WEAK void x86_cpu_gdb_read_register(struct qemu_cpu *cpu, struct glib_array *out, int number);
WEAK void x86_cpu_gdb_write_register(struct qemu_cpu *cpu, void *value, int number);
WEAK void *cpu_physical_memory_map(u64 address, u64 *size, bool write);
WEAK void cpu_physical_memory_rw(u64 address, void *data, u64 size, bool write);
WEAK void cpu_loop_exit(struct qemu_cpu *cpu);
WEAK void tb_flush(struct qemu_cpu *cpu);
WEAK void qemu_plugin_disable_mem_helpers(struct qemu_cpu *cpu);

#pragma GCC visibility pop

int qemu_plugin_version;
bool qemu_shares_blocks;

static void (*translate_block)(struct qemu_block *block);

static __thread struct glib_array *buffer;
static __thread void *handles[NR_REGISTERS];

/* QEMU reads qemu_plugin_version before it calls the plugin, and no one value suits all three. */
static __attribute__((constructor)) void choose_api(void)
{
	if (qemu_plugin_set_pc)
		qemu_plugin_version = API_OF_11_1;
	else
		qemu_plugin_version = qemu_plugin_get_registers ? API_OF_10_0 : API_OF_7_2;
}

static void translate_with_id(u64 id __attribute__((unused)), struct qemu_block *block)
{
	translate_block(block);
}

/*
 * A flush of QEMU 7.2's translations frees the memory-access callbacks of every block, but each
 * CPU still points at those of the last block that it ran. Clear those pointers before the next
 * access uses them. No CPU runs until this returns.
 */
static void after_flush(void)
{
	for (int i = 0; qemu_get_cpu(i); i++)
		qemu_plugin_disable_mem_helpers(qemu_get_cpu(i));
}

bool qemu_begin(u64 id, const struct qemu_info *info, void (*translate)(struct qemu_block *),
		void (*at_exit)(void))
{
	if (info->api != qemu_plugin_version) {
		fprintf(stderr,
			"the virtual CPU runs on QEMU 7.2, 10.0 and 11.1, not on this one\n");
		return false;
	}
	qemu_shares_blocks = info->api > API_OF_7_2;
	translate_block = translate;
	qemu_plugin_register_vcpu_tb_trans_cb(
		id, info->api >= API_OF_11_1 ? (void *)translate : (void *)translate_with_id, NULL);
	qemu_plugin_register_atexit_cb(id, at_exit, NULL);
	if (info->api == API_OF_7_2)
		qemu_plugin_register_flush_cb(id, after_flush, NULL);
	return true;
}

bool qemu_has_cmpxchg8b_bug(void)
{
	return qemu_plugin_version == API_OF_7_2;
}

size_t qemu_copy_insn(const struct qemu_insn *insn, u8 bytes[QEMU_MAX_INSN_SIZE])
{
	const u8 *own = qemu_plugin_insn_data(insn, bytes, QEMU_MAX_INSN_SIZE);
	size_t size = qemu_plugin_insn_size(insn);

	if (size > QEMU_MAX_INSN_SIZE)
		size = QEMU_MAX_INSN_SIZE;
	if (qemu_plugin_version == API_OF_7_2)
		memcpy(bytes, own, size);
	return size;
}

static struct glib_array *empty_buffer(void)
{
	if (!buffer)
		buffer = g_byte_array_new();
	buffer->length = 0;
	return buffer;
}

static const char *register_name(enum guest_register number, char room[static 8])
{
	static const char *const names[NR_REGISTERS] = {
		[REG_RAX] = "rax", [REG_RBX] = "rbx",	      [REG_RCX] = "rcx",
		[REG_RDX] = "rdx", [REG_RSI] = "rsi",	      [REG_RDI] = "rdi",
		[REG_RBP] = "rbp", [REG_RSP] = "rsp",	      [REG_RIP] = "rip",
		[REG_CS] = "cs",   [REG_FS_BASE] = "fs_base", [REG_GS_BASE] = "gs_base",
		[REG_CR0] = "cr0", [REG_CR3] = "cr3",	      [REG_CR4] = "cr4",
	};

	if (names[number])
		return names[number];
	if (number >= REG_XMM0)
		snprintf(room, 8, "xmm%u", (u8)(number - REG_XMM0));
	else
		snprintf(room, 8, "r%u", number);
	return room;
}

static __attribute__((noinline)) void *find_register(enum guest_register number)
{
	struct glib_array *all = qemu_plugin_get_registers();
	/* Later versions have more fields. */
	size_t size = g_array_get_element_size(all);
	char room[8];
	const char *name = register_name(number, room);

	for (size_t i = 0; i < all->length; i++) {
		const struct register_description *description = all->data + i * size;

		if (!strcmp(description->name, name))
			handles[number] = description->handle;
	}
	g_array_unref(all);
	if (!handles[number]) {
		fprintf(stderr, "the virtual CPU finds no register %s in QEMU\n", name);
		abort();
	}
	return handles[number];
}

static void *handle_of(enum guest_register number)
{
	return handles[number] ?: find_register(number);
}

const u8 *qemu_read_register(struct qemu_cpu *cpu, enum guest_register number)
{
	struct glib_array *out = empty_buffer();

	if (qemu_plugin_read_register)
		qemu_plugin_read_register(handle_of(number), out);
	else
		x86_cpu_gdb_read_register(cpu, out, number);
	return out->data;
}

void qemu_write_register(struct qemu_cpu *cpu, enum guest_register number, u64 value)
{
	if (qemu_plugin_write_register)
		qemu_plugin_write_register(handle_of(number),
					   &(struct glib_array){ &value, sizeof(value) });
	else
		x86_cpu_gdb_write_register(cpu, &value, number);
}

void qemu_jump(struct qemu_cpu *cpu, u64 rip)
{
	if (qemu_plugin_set_pc) {
		qemu_plugin_set_pc(rip);
	} else {
		qemu_write_register(cpu, REG_RIP, rip);
		cpu_loop_exit(cpu);
	}
	abort();
}

/* Returns a pointer into RAM. The API only copies, which is too slow for a page walk per branch. */
void *qemu_map_ram(u64 address, u64 *size)
{
	return (physical_memory_map ?: cpu_physical_memory_map)(address, size, true);
}

u32 qemu_read_device(u64 address)
{
	u32 value;

	if (qemu_plugin_read_memory_hwaddr) {
		qemu_plugin_read_memory_hwaddr(address, empty_buffer(), sizeof(value));
		memcpy(&value, buffer->data, sizeof(value));
	} else {
		cpu_physical_memory_rw(address, &value, sizeof(value), false);
	}
	return value;
}

void qemu_write_device(u64 address, u32 value)
{
	if (qemu_plugin_write_memory_hwaddr)
		qemu_plugin_write_memory_hwaddr(address,
						&(struct glib_array){ &value, sizeof(value) });
	else
		cpu_physical_memory_rw(address, &value, sizeof(value), true);
}

void qemu_flush_translations(struct qemu_cpu *cpu)
{
	(queue_tb_flush ?: tb_flush)(cpu);
}

void qemu_want_single_insns(bool wanted)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static int callers;

	pthread_mutex_lock(&mutex);
	callers += wanted ? 1 : -1;
	if (&one_insn_per_tb)
		__atomic_store_n(&one_insn_per_tb, callers, __ATOMIC_SEQ_CST);
	else
		__atomic_store_n(&singlestep, callers, __ATOMIC_SEQ_CST);
	pthread_mutex_unlock(&mutex);
}
