/* SPDX-License-Identifier: GPL-2.0 */
/* Reading and write-protecting the page table entries of a process's code. */
#ifndef DSTRACE_HOOKS_CODE_PAGES_H
#define DSTRACE_HOOKS_CODE_PAGES_H

#include <linux/mm.h>

#define DSTRACE_CHUNK_PAGES	512
#define DSTRACE_CHUNK_SIZE	(DSTRACE_CHUNK_PAGES * PAGE_SIZE)

/**
 * struct dstrace_chunk - a few pages of an address space; the bitmaps start empty
 * @start: the first
 * @end: at most DSTRACE_CHUNK_SIZE later
 * @must_flush: even if no page was writable, since another watch may not have flushed yet
 * @spared: pages to leave writable
 * @written: pages that were writable
 * @absent: pages that are swapped out, or being moved
 * @shared: pages of shared code, whether or not they are mapped
 * @over_file: pages that stand in the place of a file's
 * @pages: those that have code of their own, with a reference; NULL for the rest
 */
struct dstrace_chunk {
	unsigned long start, end;
	bool must_flush;
	DECLARE_BITMAP(spared, DSTRACE_CHUNK_PAGES);
	DECLARE_BITMAP(written, DSTRACE_CHUNK_PAGES);
	DECLARE_BITMAP(absent, DSTRACE_CHUNK_PAGES);
	DECLARE_BITMAP(shared, DSTRACE_CHUNK_PAGES);
	DECLARE_BITMAP(over_file, DSTRACE_CHUNK_PAGES);
	struct page *pages[DSTRACE_CHUNK_PAGES];
};

bool dstrace_is_plain_memory(struct vm_area_struct *vma);
bool dstrace_is_shared_code(struct vm_area_struct *vma);
bool dstrace_is_huge_code(struct vm_area_struct *vma);

/* These may sleep. The first two return 0, or -EINTR if the caller is killed. */
int dstrace_protect_chunk(struct dstrace_chunk *chunk, struct mm_struct *mm, unsigned long shift);
int dstrace_get_chunk(struct dstrace_chunk *chunk, struct mm_struct *mm);
void dstrace_put_chunk(struct dstrace_chunk *chunk);
unsigned long dstrace_next_code(struct mm_struct *mm, unsigned long start, unsigned long end,
				bool writer);

#endif /* DSTRACE_HOOKS_CODE_PAGES_H */
