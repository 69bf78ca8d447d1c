// SPDX-License-Identifier: GPL-2.0
/*
 * poke-bts DEBUGCTL FIELD_BYTES SLOTS THRESHOLD PROGRAM ADDRESS
 *
 * Traces a workload on a CPU where the kernel has no BTS driver. It loads the bare PROGRAM
 * into itself, and calls run() at ADDRESS with a buffer of SLOTS records, which interrupts
 * after THRESHOLD of them. It prints the slot of the index, then "0xFROM 0xTO" for each
 * slot in use, and for the one past the end if that has been written.
 */
#include <link.h>

#include "poke.h"

#define MSR_DEBUGCTL 0x1d9
#define MSR_DS_AREA  0x600
#define PAGE	     4096

enum {
	BASE,
	INDEX,
	MAXIMUM,
	THRESHOLD,
	NR_AREA_FIELDS
};

enum {
	FROM,
	TO,
	FLAGS,
	NR_RECORD_FIELDS
};

static size_t field_size;

static unsigned long long get(const char *fields, size_t index)
{
	unsigned long long value = 0;

	memcpy(&value, fields + index * field_size, field_size);
	return value;
}

static void put(char *fields, size_t index, unsigned long long value)
{
	memcpy(fields + index * field_size, &value, field_size);
}

static char *map(uintptr_t address, size_t size)
{
	char *memory =
		mmap((void *)address, size, PROT_READ | PROT_WRITE | PROT_EXEC,
		     MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED_NOREPLACE : 0), -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void read_exactly(int file, void *to, size_t size, size_t offset)
{
	if (pread(file, to, size, (off_t)offset) != (ssize_t)size)
		errx(1, "cannot read the program");
}

static void load(const char *program)
{
	int file = open(program, O_RDONLY);
	ElfW(Ehdr) header;
	ElfW(Phdr) segment;

	read_exactly(file, &header, sizeof(header), 0);
	for (size_t i = 0; i < header.e_phnum; i++) {
		size_t skip;

		read_exactly(file, &segment, sizeof(segment), header.e_phoff + i * sizeof(segment));
		if (segment.p_type != PT_LOAD)
			continue;
		skip = segment.p_vaddr % PAGE;
		read_exactly(file, map(segment.p_vaddr - skip, skip + segment.p_memsz) + skip,
			     segment.p_filesz, segment.p_offset);
	}
	close(file);
}

int main(int argc, char **argv)
{
	size_t record_size, slots;
	int (*run)(int, char **);
	char *area, *buffer;

	if (argc != 7 || (number(argv[2]) != 4 && number(argv[2]) != 8))
		errx(2, "usage: poke-bts DEBUGCTL 4|8 SLOTS THRESHOLD PROGRAM ADDRESS");
	field_size = number(argv[2]);
	record_size = NR_RECORD_FIELDS * field_size;
	slots = number(argv[3]);
	run = (int (*)(int, char **))(uintptr_t)number(argv[6]);
	load(argv[5]);

	area = map(0, PAGE);
	buffer = map(0, (slots + 1) * record_size);
	put(area, BASE, (uintptr_t)buffer);
	put(area, INDEX, (uintptr_t)buffer);
	put(area, MAXIMUM, (uintptr_t)buffer + slots * record_size);
	put(area, THRESHOLD, (uintptr_t)buffer + number(argv[4]) * record_size);

	take_cpu();
	write_msr(MSR_DS_AREA, (uintptr_t)area);
	write_msr(MSR_DEBUGCTL, number(argv[1]));
	run(1, argv + argc - 1);
	write_msr(MSR_DEBUGCTL, 0);
	write_msr(MSR_DS_AREA, 0);

	printf("index %llu\n", (get(area, INDEX) - get(area, BASE)) / record_size);
	for (const char *record = buffer; record <= buffer + slots * record_size;
	     record += record_size) {
		if (get(record, FROM) || get(record, TO))
			printf("0x%llx 0x%llx\n", get(record, FROM), get(record, TO));
	}
	return 0;
}
