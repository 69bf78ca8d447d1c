// SPDX-License-Identifier: GPL-2.0
/* exec_emulator() starts QEMU with the arguments pool=FD and tracer=INDEX for the plugin. */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/exec.h"
#include "guest.h"
#include "guest_process.h"
#include "imports.h"
#include "instrument.h"
#include "maps.h"
#include "plugin.h"
#include "signals.h"
#include "syscalls.h"
#include "thread.h"
#include "vcpus.h"

int qemu_plugin_version = QEMU_PLUGIN_API;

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
	qemu_plugin_register_vcpu_init_cb(id, vcpus_on_new);
	qemu_plugin_register_vcpu_exit_cb(id, vcpus_on_exit);
	qemu_plugin_register_atexit_cb(id, on_process_exit, NULL);
	return 0;
}
