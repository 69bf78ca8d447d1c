// SPDX-License-Identifier: GPL-2.0
/*
 * poke-pt CTL POINTERS ROUNDS [ENTRY...]: runs a loop under Processor Trace, with no driver.
 *
 * CTL and POINTERS go to IA32_RTIT_CTL and IA32_RTIT_OUTPUT_MASK_PTRS. An ENTRY gives the low
 * bits of a ToPA entry, which gets a page of its own. After an END entry a new table begins,
 * and the last END leads back to the first table. With no entry, the output is one page.
 * If CTL filters by CR3 and IA32_RTIT_CR3_MATCH is zero, this program's own CR3 is put there.
 *
 * Prints the status and the output's position at the end, and the position read while tracing.
 */
#include "poke.h"

#define MSR_OUTPUT_BASE 0x560
#define MSR_POINTERS	0x561
#define MSR_CTL		0x570
#define MSR_STATUS	0x571
#define MSR_CR3_MATCH	0x572

#define CTL_TRACE_KERNEL 0x2005
#define CTL_CR3_FILTER	 0x80
#define ENTRY_END	 1
#define PAGE		 4096
#define PAGE_POINTERS	 (PAGE - 1)

static uint64_t *new_page(void)
{
	uint64_t *page = aligned_alloc(PAGE, PAGE);

	if (!page)
		err(1, "cannot allocate a page");
	return memset(page, 0, PAGE);
}

static uint64_t physical(const void *page)
{
	int pagemap = open("/proc/self/pagemap", O_RDONLY);
	uint64_t entry;

	if (pread(pagemap, &entry, sizeof(entry), (uintptr_t)page / PAGE * sizeof(entry)) < 0)
		err(1, "cannot read /proc/self/pagemap");
	close(pagemap);
	return (entry & ((1ULL << 55) - 1)) * PAGE;
}

static uint64_t build_tables(char **entries)
{
	uint64_t *first = new_page(), *slot = first;

	for (; *entries; entries++) {
		uint64_t bits = number(*entries);
		uint64_t *page = bits & ENTRY_END && !entries[1] ? first : new_page();

		*slot = physical(page) | bits;
		slot = bits & ENTRY_END ? page : slot + 1;
	}
	return physical(first);
}

/* Returns the output pointers as they read before the stop. */
static uint64_t trace(uint64_t control, uint64_t base, uint64_t pointers, uint64_t rounds)
{
	write_msr(MSR_OUTPUT_BASE, base);
	write_msr(MSR_POINTERS, pointers);
	write_msr(MSR_STATUS, 0);
	write_msr(MSR_CTL, control);
	while (rounds--)
		__asm__ volatile("");
	pointers = read_msr(MSR_POINTERS);
	write_msr(MSR_CTL, 0);
	return pointers;
}

/* From the first PIP packet of a trace of the kernel. */
static uint64_t own_cr3(void)
{
	uint64_t *page = new_page(), payload = 0;
	const char *pip;

	trace(CTL_TRACE_KERNEL, physical(page), PAGE_POINTERS, 0);
	pip = memmem(page, PAGE - sizeof(payload), "\x02\x43", 2);
	if (!pip)
		errx(1, "a trace of the kernel has no PIP");
	memcpy(&payload, pip + 2, 6);
	return payload >> 1 << 5;
}

int main(int argc, char **argv)
{
	uint64_t base, during, after;

	if (argc < 4)
		errx(2, "usage: poke-pt CTL POINTERS ROUNDS [ENTRY...]");
	take_cpu();
	if (number(argv[1]) & CTL_CR3_FILTER && !read_msr(MSR_CR3_MATCH))
		write_msr(MSR_CR3_MATCH, own_cr3());

	base = build_tables(argv + 4);
	during = trace(number(argv[1]), base, number(argv[2]), number(argv[3]));
	after = read_msr(MSR_POINTERS);
	printf("status=%#x table=%s entry=%u offset=%u while-tracing=%u\n",
	       (uint32_t)read_msr(MSR_STATUS),
	       read_msr(MSR_OUTPUT_BASE) == base ? "first" : "later", (uint32_t)after >> 7,
	       (uint32_t)(after >> 32), (uint32_t)(during >> 32));
	return 0;
}
