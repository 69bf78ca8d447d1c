/* SPDX-License-Identifier: GPL-2.0 */
/* For programs that drive CPU 0 of the virtual machine through msr.ko. */
#ifndef POKE_H
#define POKE_H

#include <cpuid.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../../tools/vm/stats.h"

static int msr_device;

static uint64_t number(const char *text)
{
	char *end;
	uint64_t value = strtoull(text, &end, 0);

	if (end == text || *end)
		errx(2, "'%s' is not a number", text);
	return value;
}

static inline uint64_t read_msr(uint32_t msr)
{
	uint64_t value;

	if (pread(msr_device, &value, sizeof(value), msr) != sizeof(value))
		err(1, "cannot read MSR %#x", msr);
	return value;
}

static void write_msr(uint32_t msr, uint64_t value)
{
	if (pwrite(msr_device, &value, sizeof(value), msr) != sizeof(value))
		err(1, "cannot write MSR %#x", msr);
}

/* The buffer is in this address space only, so no other program may run on the CPU. */
static void take_cpu(void)
{
	struct sched_param priority = { .sched_priority = 1 };
	uint32_t eax, ebx, ecx, edx;
	cpu_set_t cpus;

	__cpuid_count(STATS_CPUID_LEAF, 0, eax, ebx, ecx, edx);
	if (ebx != STATS_CPUID_LEAF)
		errx(1, "this would crash a real machine; run it under dstrace-vm");

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus) ||
	    sched_setscheduler(0, SCHED_FIFO, &priority) || mlockall(MCL_CURRENT | MCL_FUTURE))
		err(1, "cannot take over CPU 0");
	msr_device = open("/dev/cpu/0/msr", O_RDWR);
	if (msr_device < 0)
		err(1, "cannot open /dev/cpu/0/msr; load msr.ko");
}

#endif
