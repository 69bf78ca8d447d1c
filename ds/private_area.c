// SPDX-License-Identifier: GPL-2.0
/*
 * A private Debug Store area, for the CPUs for which perf sets up none.
 *
 * Linux reserves the same room in the entry area on every Intel CPU: a page for the area, and empty
 * page table entries for the buffers. PTI shares that table with user mode. We fill the BTS entries
 * as perf would. The rest of the area's page is no alternative: it holds fewer 24-byte records than
 * an interrupt skids.
 */
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/percpu.h>

#include "core/base/compat.h"
#include "ds/area.h"
#include "ds/private_area.h"

#define BUFFER_PAGES	(BTS_BUFFER_SIZE / PAGE_SIZE)

struct buffer {
	struct page *pages[BUFFER_PAGES];
};

static DEFINE_PER_CPU(struct buffer, buffer);

static unsigned long page_of(int cpu, unsigned int index)
{
	return (unsigned long)dstrace_ds_bts_buffer(cpu) + index * PAGE_SIZE;
}

/* NULL if there is no page table. */
static pte_t *entry_of(int cpu, unsigned int index)
{
	unsigned int level;
	pte_t *entry = lookup_address(page_of(cpu, index), &level);

	return level == PG_LEVEL_4K ? entry : NULL;
}

static int map_buffer(int cpu, struct dstrace_refusal *why)
{
	unsigned int i;

	for (i = 0; i < BUFFER_PAGES; i++) {
		pte_t *entry = entry_of(cpu, i);
		struct page *page;

		if (!entry || (pte_flags(*entry) & _PAGE_PRESENT))
			return dstrace_refuse(why, -EBUSY,
					      "the place of CPU %d's BTS buffer is taken; unload any other tracing driver",
					      cpu);
		page = alloc_pages_node(cpu_to_node(cpu), GFP_KERNEL | __GFP_ZERO, 0);
		if (!page)
			return dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
		per_cpu(buffer, cpu).pages[i] = page;
		/* Accessed and dirty, as the hardware requires; global, as the whole entry area. */
		set_pte(entry, pte_set_flags(mk_pte(page, PAGE_KERNEL), _PAGE_GLOBAL));
	}
	return 0;
}

/* Linux exports no flush to us. INVLPG drops a global entry whatever its PCID. */
static void flush_tlb(void *unused)
{
	unsigned int i;
	int cpu;

	for_each_possible_cpu(cpu)
		for (i = 0; i < BUFFER_PAGES; i++)
			asm volatile("invlpg (%0)" : : "r" (page_of(cpu, i)) : "memory");
}

static void unmap_buffers(void)
{
	unsigned int i;
	int cpu;

	for_each_possible_cpu(cpu)
		for (i = 0; i < BUFFER_PAGES && per_cpu(buffer, cpu).pages[i]; i++)
			set_pte(entry_of(cpu, i), pfn_pte(0, PAGE_NONE));
	on_each_cpu(flush_tlb, NULL, 1);

	for_each_possible_cpu(cpu) {
		struct page **pages = per_cpu(buffer, cpu).pages;

		for (i = 0; i < BUFFER_PAGES && pages[i]; i++) {
			__free_page(pages[i]);
			pages[i] = NULL;
		}
	}
}

int dstrace_private_ds_create(struct dstrace_refusal *why)
{
	int cpu, err;

	for_each_possible_cpu(cpu) {
		err = map_buffer(cpu, why);
		if (err) {
			unmap_buffers();
			return err;
		}
	}
	return 0;
}

/* A CPU that is offline was unloaded on its way down. */
void dstrace_private_ds_destroy(void)
{
	on_each_cpu(dstrace_private_ds_unload, NULL, 1);
	unmap_buffers();
}

/* At every start, since hotplug and sleep lose it, and a task can be traced across a sleep. */
void dstrace_private_ds_load(void)
{
	wrmsrq(MSR_IA32_DS_AREA, (unsigned long)dstrace_ds_area());
}

void dstrace_private_ds_unload(void *unused)
{
	wrmsrq(MSR_IA32_DS_AREA, 0);
}
