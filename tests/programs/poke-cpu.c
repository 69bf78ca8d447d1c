// SPDX-License-Identifier: GPL-2.0
/*
 * Drives CPU 0 of the virtual machine through msr.ko, with no driver in between.
 *
 *   poke-cpu rdmsr NUMBER
 *   poke-cpu wrmsr NUMBER VALUE
 *   poke-cpu rdpmc COUNTER
 *   poke-cpu bts DEBUGCTL SLOTS [unmapped|read-only|misaligned]
 *
 * "bts" traces a loop into a buffer of its own, and prints how many slots are in use, which
 * one the index is at, how many records enter and leave the kernel, and whether the bytes
 * after the buffer are intact.
 */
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
#include <x86intrin.h>

#include "../../tools/vm/stats.h"

#define MSR_DEBUGCTL  0x1d9
#define MSR_DS_AREA   0x600
#define MAX_SLOTS     1000
#define LOOP_BRANCHES 100

struct record {
	int64_t from, to, flags;
};

static int msr_device;

static uint64_t number(const char *text)
{
	char *end;
	uint64_t value = strtoull(text, &end, 0);

	if (end == text || *end)
		errx(2, "'%s' is not a number", text);
	return value;
}

static uint64_t read_msr(uint32_t msr)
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

static char *make_buffer(const char *defect)
{
	size_t size = (MAX_SLOTS + 1) * sizeof(struct record);
	char *buffer =
		mmap(NULL, size, strcmp(defect, "read-only") ? PROT_READ | PROT_WRITE : PROT_READ,
		     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (buffer == MAP_FAILED)
		err(1, "mmap");
	if (!strcmp(defect, "unmapped"))
		munmap(buffer, size);
	else if (!strcmp(defect, "misaligned"))
		buffer++;
	else if (*defect && strcmp(defect, "read-only") != 0)
		errx(2, "'%s' is none of unmapped, read-only and misaligned", defect);
	return buffer;
}

static void describe(const struct record *records, size_t slots, size_t index)
{
	size_t used = 0, entries = 0, exits = 0;

	for (size_t i = 0; i < slots; i++) {
		used += records[i].from != 0;
		entries += records[i].from > 0 && records[i].to < 0;
		exits += records[i].from < 0 && records[i].to > 0;
	}
	printf("used=%zu index=%zu entries=%zu exits=%zu guard=%s\n", used, index, entries, exits,
	       records[slots].from ? "overwritten" : "intact");
}

static void trace_loop(uint64_t debugctl, size_t slots, const char *defect)
{
	char *buffer = make_buffer(defect);
	uint64_t previous_area = read_msr(MSR_DS_AREA);
	volatile struct {
		uintptr_t base, index, maximum, threshold;
	} area = { (uintptr_t)buffer, (uintptr_t)buffer,
		   (uintptr_t)buffer + slots * sizeof(struct record), UINTPTR_MAX };

	if (slots > MAX_SLOTS)
		errx(2, "at most %d slots", MAX_SLOTS);
	write_msr(MSR_DS_AREA, (uintptr_t)&area);
	write_msr(MSR_DEBUGCTL, debugctl);
	for (int i = 0; i < LOOP_BRANCHES; i++)
		__asm__ volatile("");
	write_msr(MSR_DEBUGCTL, 0);
	write_msr(MSR_DS_AREA, previous_area);

	if (!*defect)
		describe((struct record *)buffer, slots,
			 (area.index - area.base) / sizeof(struct record));
}

int main(int argc, char **argv)
{
	take_cpu();
	if (argc == 3 && !strcmp(argv[1], "rdmsr"))
		printf("0x%llx\n", (unsigned long long)read_msr(number(argv[2])));
	else if (argc == 4 && !strcmp(argv[1], "wrmsr"))
		write_msr(number(argv[2]), number(argv[3]));
	else if (argc == 3 && !strcmp(argv[1], "rdpmc"))
		printf("0x%llx\n", __rdpmc(number(argv[2])));
	else if ((argc == 4 || argc == 5) && !strcmp(argv[1], "bts"))
		trace_loop(number(argv[2]), number(argv[3]), argc == 5 ? argv[4] : "");
	else
		errx(2,
		     "usage: poke-cpu rdmsr N | wrmsr N VALUE | rdpmc N | bts DEBUGCTL SLOTS [DEFECT]");
	return 0;
}
