// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "base/array.h"
#include "guest_process.h"
#include "qemu.h"
#include "thread.h"
#include "vcpus.h"

/* QEMU makes and unmakes them under a lock of its own. */
static ARRAY(struct qemu_cpu *) cpus;

void vcpus_on_new(uint64_t id UNUSED, unsigned int index)
{
	if (!array_add(&cpus, qemu_get_cpu(index)))
		errx(EXIT_OWN_FAILURE, "dstrace is out of memory");
}

static bool forgetting;

void vcpus_on_exit(uint64_t id UNUSED, unsigned int index UNUSED)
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
void vcpus_after_fork(void)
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
