// SPDX-License-Identifier: GPL-2.0
/*
 * The plugin's entry point, and the life of the process. exec_emulator() starts
 * QEMU with the arguments pool=FD and tracer=INDEX for it.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "emu/exec.h"
#include "guest.h"
#include "guest_process.h"
#include "imports.h"
#include "instrument.h"
#include "maps.h"
#include "signals.h"
#include "stop_ranges.h"
#include "syscalls.h"
#include "thread.h"

int qemu_plugin_version = QEMU_PLUGIN_API;
struct guest_process process;

/* QEMU makes and unmakes them under a lock of its own. */
static ARRAY(struct qemu_cpu *) cpus;

static void on_new_cpu(uint64_t id UNUSED, unsigned int index)
{
	if (!array_add(&cpus, qemu_get_cpu(index)))
		errx(EXIT_OWN_FAILURE, "dstrace is out of memory");
}

static bool forgetting;

static void on_cpu_exit(uint64_t id UNUSED, unsigned int index UNUSED)
{
	if (forgetting)
		return;
	for (size_t i = 0; i < cpus.count; i++) {
		if (cpus.at[i] == thread_cpu)
			cpus.at[i] = cpus.at[--cpus.count];
	}
	thread_end();
}

/* QEMU leaves the other threads in its plugins' table, and aborts when it reuses an index. */
void process_forked(void)
{
	forgetting = true;
	for (size_t i = 0; i < cpus.count; i++) {
		if (cpus.at[i] != thread_cpu)
			qemu_plugin_vcpu_exit_hook(cpus.at[i]);
	}
	forgetting = false;
	cpus.at[0] = thread_cpu;
	cpus.count = 1;
}

/* QEMU keeps what it knows of the program in main()'s frame, which unwinding would destroy. */
static void on_pthread_exit(void *result)
{
	if (gettid() == getpid())
		syscall(SYS_exit, 0);
	pthread_exit(result);
}

/* The recorder reaps the other threads. */
static void on_process_exit(uint64_t id UNUSED, void *data UNUSED)
{
	if (process.started && thread_cpu)
		thread_end();
}

static void on_block(uint64_t id UNUSED, struct qemu_block *block)
{
	instrument_block(block);
}

/* QEMU has laid the variables out backwards, and some are in disguise. */
static void restore_environment(void)
{
	uint64_t stack = guest_read(GUEST_SP), argc = 0, list;
	size_t word = guest_word_size(), count = 0, size = 0;
	char **variables, *copy, *text;

	copy_from_user(&argc, stack, word);
	list = stack + (argc + 2) * word;
	variables = guest_strings(list);
	for (; variables && variables[count]; count++)
		size += strlen(variables[count]) + 1;
	copy = size ? malloc(size) : NULL;
	if (copy) {
		text = variables[0];
		memcpy(copy, text, size);
		for (size_t i = 0; i < count; i++) {
			uint64_t address = (uintptr_t)text - guest_base;
			char *variable = copy + (variables[count - 1 - i] - variables[0]);

			exec_reveal_variable(variable);
			memcpy((char *)guest_base + list + i * word, &address, word);
			text = stpcpy(text, variable) + 1;
		}
	}
	free(copy);
	free(variables);
}

void process_start(void)
{
	struct emu_tracer *tracer = process.first_tracer;

	process.started = true;
	restore_environment();
	signals_start();
	thread_begin(tracer_resume(process.pool, tracer) ? tracer : NULL);
	maps_log(0, UINT64_MAX);
	thread_resumes_at(guest_read(GUEST_IP));
	/* The first block was translated before any mapping was known. */
	if (stops_hold(guest_read(GUEST_IP)))
		thread_stop();
}

static long number_argument(int argc, char **argv, const char *prefix)
{
	for (int i = 0; i < argc; i++) {
		if (!strncmp(argv[i], prefix, strlen(prefix)))
			return strtol(argv[i] + strlen(prefix), NULL, 10);
	}
	errx(EXIT_OWN_FAILURE, "this plugin is for 'dstrace run -b emu' to load");
}

int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv)
{
	int fd = number_argument(argc, argv, "pool=");

	guest_is_64 = !strcmp(info->target_name, "x86_64");
	process.pool = pool_map(fd);
	if (!process.pool)
		err(EXIT_OWN_FAILURE, "dstrace cannot map its trace buffers; raise 'ulimit -v'");
	close(fd);
	process.first_tracer = pool_tracer(process.pool, number_argument(argc, argv, "tracer="));

	/* For those who look in /proc. QEMU has read what it wanted. */
	prctl(PR_SET_NAME, process.first_tracer->name);
	for (char **variable = environ; *variable; variable++)
		exec_reveal_variable(*variable);

	signals_install(&process.first_tracer->blocked);
	maps_install();
	imports_replace("pthread_exit", on_pthread_exit);
	syscalls_install(id);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_block);
	qemu_plugin_register_vcpu_init_cb(id, on_new_cpu);
	qemu_plugin_register_vcpu_exit_cb(id, on_cpu_exit);
	qemu_plugin_register_atexit_cb(id, on_process_exit, NULL);
	return 0;
}
