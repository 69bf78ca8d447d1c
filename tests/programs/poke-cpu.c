// SPDX-License-Identifier: GPL-2.0
/*
 * Drives CPU 0 of the virtual machine through msr.ko, with no driver in between.
 *
 *   poke-cpu rdmsr NUMBER
 *   poke-cpu wrmsr NUMBER VALUE
 *   poke-cpu rdpmc COUNTER
 *   poke-cpu bts DEBUGCTL SLOTS [unmapped|read-only|misaligned]
 *   poke-cpu pebs SLOTS [unmapped|read-only|misaligned]
 *
 * "bts" traces a loop into a buffer of its own, and prints how many slots are in use, which
 * one the index is at, how many records enter and leave the kernel, and whether the bytes
 * after the buffer are intact. "pebs" samples the loop in format 0 while BTS traces it, and
 * prints how many records each has stored.
 */
#include <x86intrin.h>

#include "poke.h"

#define MSR_PMC0	0xc1
#define MSR_SELECT0	0x186
#define MSR_GLOBAL_CTRL 0x38f
#define MSR_PEBS_ENABLE 0x3f1
#define MSR_DEBUGCTL	0x1d9
#define MSR_DS_AREA	0x600
#define MAX_SLOTS	1000
#define LOOP_BRANCHES	100

#define USER_BTS	  0x2c0
#define USER_INSTRUCTIONS 0x4100c0
#define PEBS_RECORD_SIZE  144
#define PEBS_PERIOD	  10

struct ds_buffer {
	uintptr_t base, index, maximum, threshold;
};

struct record {
	int64_t from, to, flags;
};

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

static struct ds_buffer without_interrupt(const char *buffer, size_t size)
{
	uintptr_t base = (uintptr_t)buffer;

	return (struct ds_buffer){ base, base, base + size, UINTPTR_MAX };
}

static void run_loop(uint64_t debugctl)
{
	write_msr(MSR_DEBUGCTL, debugctl);
	for (int i = 0; i < LOOP_BRANCHES; i++)
		__asm__ volatile("");
	write_msr(MSR_DEBUGCTL, 0);
}

static void trace_loop(uint64_t debugctl, size_t slots, const char *defect)
{
	char *buffer = make_buffer(defect);
	uint64_t previous_area = read_msr(MSR_DS_AREA);
	volatile struct ds_buffer area = without_interrupt(buffer, slots * sizeof(struct record));

	if (slots > MAX_SLOTS)
		errx(2, "at most %d slots", MAX_SLOTS);
	write_msr(MSR_DS_AREA, (uintptr_t)&area);
	run_loop(debugctl);
	write_msr(MSR_DS_AREA, previous_area);

	if (!*defect)
		describe((struct record *)buffer, slots,
			 (area.index - area.base) / sizeof(struct record));
}

static void sample_loop(size_t slots, const char *defect)
{
	char *branches = make_buffer(""), *samples = make_buffer(defect);
	uint64_t previous_area = read_msr(MSR_DS_AREA);
	size_t size = slots * PEBS_RECORD_SIZE;
	volatile struct {
		struct ds_buffer bts, pebs;
		int64_t reset;
	} area = { without_interrupt(branches, MAX_SLOTS * sizeof(struct record)),
		   without_interrupt(samples, size), -PEBS_PERIOD };

	if (slots > MAX_SLOTS * sizeof(struct record) / PEBS_RECORD_SIZE)
		errx(2, "too many slots");
	write_msr(MSR_DS_AREA, (uintptr_t)&area);
	write_msr(MSR_PMC0, area.reset);
	write_msr(MSR_PEBS_ENABLE, 1);
	write_msr(MSR_GLOBAL_CTRL, 1);
	write_msr(MSR_SELECT0, USER_INSTRUCTIONS);
	run_loop(USER_BTS);
	write_msr(MSR_SELECT0, 0);
	write_msr(MSR_PEBS_ENABLE, 0);
	write_msr(MSR_DS_AREA, previous_area);

	if (!*defect)
		printf("pebs=%zu bts=%zu guard=%s\n",
		       (area.pebs.index - area.pebs.base) / PEBS_RECORD_SIZE,
		       (area.bts.index - area.bts.base) / sizeof(struct record),
		       samples[size] ? "overwritten" : "intact");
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
	else if ((argc == 3 || argc == 4) && !strcmp(argv[1], "pebs"))
		sample_loop(number(argv[2]), argc == 4 ? argv[3] : "");
	else
		errx(2,
		     "usage: poke-cpu rdmsr N | wrmsr N VALUE | rdpmc N | bts DEBUGCTL SLOTS [DEFECT]"
		     " | pebs SLOTS [DEFECT]");
	return 0;
}
