// SPDX-License-Identifier: GPL-2.0
/*
 * The page table entries of a process's code.
 *
 * A read-only entry in a writable mapping is an ordinary state, which fork() and soft-dirty
 * tracking also leave behind: the next write faults, and the kernel makes the entry writable again.
 * So a process cannot tell that its pages are protected, and nothing has to be undone.
 */
#include <linux/fs.h>
#include <linux/highmem.h>
#include <linux/magic.h>
#include <linux/mm_inline.h>
#include <asm/invpcid.h>
#include <asm/special_insns.h>

#include "core/base/compat.h"
#include "core/hooks/code_pages.h"

struct walk {
	struct dstrace_chunk *chunk;
	struct vm_area_struct *vma;
	unsigned long first;	/* the address of the chunk's first page, in this address space */
};

/* Whether @vma has ordinary pages, and faults that we see. */
bool dstrace_is_plain_memory(struct vm_area_struct *vma)
{
	return !(vma->vm_flags & (VM_IO | VM_PFNMAP | VM_MIXEDMAP | VM_HUGETLB)) &&
	       (!vma->vm_file || !(vma->vm_flags & VM_MAYSHARE) ||
		S_ISREG(file_inode(vma->vm_file)->i_mode));
}

/*
 * Whether @vma runs the very pages of a file that is being used as memory, so that they can be
 * written through other mappings. A JIT that maps its code twice does that, mostly with a memfd.
 */
bool dstrace_is_shared_code(struct vm_area_struct *vma)
{
	struct inode *inode;

	if (!vma->vm_file || !(vma->vm_flags & VM_EXEC) || !dstrace_is_plain_memory(vma))
		return false;
	inode = file_inode(vma->vm_file);
	if (vma->vm_flags & VM_SHARED)
		return true;
	return !inode->i_nlink &&
	       ((vma->vm_flags & VM_MAYSHARE) || inode->i_sb->s_magic == TMPFS_MAGIC);
}

/* We do not protect the pages of hugetlbfs, so they are copied only while they are read-only. */
bool dstrace_is_huge_code(struct vm_area_struct *vma)
{
	return (vma->vm_flags & (VM_HUGETLB | VM_EXEC | VM_WRITE)) == (VM_HUGETLB | VM_EXEC);
}

/* A private mapping has an anon_vma once it has had a page of its own. */
static bool may_have_own_code(struct vm_area_struct *vma)
{
	return dstrace_is_shared_code(vma) || dstrace_is_huge_code(vma) ||
	       ((vma->vm_flags & VM_EXEC) && vma->anon_vma && dstrace_is_plain_memory(vma));
}

static bool may_write_code(struct vm_area_struct *vma)
{
	return (vma->vm_flags & VM_WRITE) && (vma->vm_flags & (VM_EXEC | VM_SHARED)) &&
	       dstrace_is_plain_memory(vma);
}

/* Sets @next to the end of what the entry covers, or of the hole if there is none. */
static pmd_t *find_pmd(struct mm_struct *mm, unsigned long address, unsigned long end,
		       unsigned long *next)
{
	pgd_t *pgd = pgd_offset(mm, address);
	p4d_t *p4d;
	pud_t *pud;

	*next = pgd_addr_end(address, end);
	if (pgd_none(*pgd))
		return NULL;
	p4d = p4d_offset(pgd, address);
	*next = p4d_addr_end(address, *next);
	if (p4d_none(*p4d))
		return NULL;
	pud = pud_offset(p4d, address);
	*next = pud_addr_end(address, *next);
	if (!pud_present(*pud) || pud_leaf(*pud))
		return NULL;
	*next = pmd_addr_end(address, *next);
	return pmd_offset(pud, address);
}

/*
 * The kernel exports no walk that leaves a missing table alone. The mmap lock does not keep a table
 * in its place, but one that has been taken out is freed only after a grace period.
 */
static void walk_table(struct walk *walk, pmd_t *entry, unsigned long address, unsigned long end,
		       pte_fn_t visit)
{
	spinlock_t *lock;	/* of the table */
	unsigned long flags;
	pte_t *table;
	pmd_t pmd;

	rcu_read_lock();
	/* Under PAE, only this keeps the two halves of the entry from being of two tables. */
	local_irq_save(flags);
	pmd = pmdp_get_lockless(entry);
	local_irq_restore(flags);
	if (pmd_present(pmd) && !pmd_leaf(pmd)) {
		lock = pte_lockptr(walk->vma->vm_mm, &pmd);
		spin_lock(lock);
		if (pmd_pfn(pmd) == pmd_pfn(pmdp_get_lockless(entry))) {
			table = kmap_local_page(pmd_page(pmd));
			for (; address < end; address += PAGE_SIZE)
				visit(table + pte_index(address), address, walk);
			kunmap_local(table);
		}
		spin_unlock(lock);
	}
	rcu_read_unlock();
}

/* One write makes all of a huge entry writable, so it is split into small ones. */
static void walk_vma(struct walk *walk, unsigned long start, unsigned long end, pte_fn_t visit)
{
	struct mm_struct *mm = walk->vma->vm_mm;
	unsigned long address, next;
	struct page *page;
	pmd_t *entry;

	end = min(end, walk->vma->vm_end);
	for (address = max(start, walk->vma->vm_start); address < end; address = next) {
		entry = find_pmd(mm, address, end, &next);
		if (!entry)
			continue;
		if (pmd_leaf(pmdp_get_lockless(entry)) &&
		    get_user_pages_remote(mm, address, 1, FOLL_SPLIT_PMD, &page, NULL) == 1)
			put_page(page);
		walk_table(walk, entry, address, next, visit);
	}
}

static int protect_entry(pte_t *entry, unsigned long address, void *argument)
{
	struct walk *walk = argument;
	unsigned int index = (address - walk->first) >> PAGE_SHIFT;
	pte_t pte = ptep_get(entry);

	if (pte_present(pte) && pte_write(pte) && !test_bit(index, walk->chunk->spared)) {
		ptep_set_wrprotect(walk->vma->vm_mm, address, entry);
		__set_bit(index, walk->chunk->written);
	}
	return 0;
}

/* With interrupts off. Under PTI a process has two PCIDs, so this flushes those of all. */
static void flush_here(void *unused)
{
	unsigned long cr4;

	if (cpu_feature_enabled(X86_FEATURE_INVPCID)) {
		invpcid_flush_all_nonglobals();
		return;
	}
	cr4 = native_read_cr4();
	asm volatile("mov %0, %%cr4; mov %1, %%cr4"
		     : : "r"(cr4 ^ X86_CR4_PGE), "r"(cr4) : "memory");
}

/* The kernel exports no flush. A CPU that comes to @mm later finds the new generation. */
static void flush_address_space(struct mm_struct *mm)
{
	atomic64_inc_return(&mm->context.tlb_gen);
	on_each_cpu_mask(mm_cpumask(mm), flush_here, NULL, true);
}

/**
 * dstrace_protect_chunk() - make the next write to each page of a chunk fault
 * @chunk: the pages; this fills in its @written
 * @mm: the address space of the writer
 * @shift: the chunk's addresses less the writer's
 *
 * Return: 0 or -EINTR.
 */
int dstrace_protect_chunk(struct dstrace_chunk *chunk, struct mm_struct *mm, unsigned long shift)
{
	struct walk walk = { .chunk = chunk, .first = chunk->start - shift };
	unsigned long end = chunk->end - shift;
	struct vma_iterator vmi;

	if (mmap_read_lock_killable(mm))
		return -EINTR;
	/* So that userfaultfd does not take an entry that we have protected to be flushed. */
	inc_tlb_flush_pending(mm);
	vma_iter_init(&vmi, mm, walk.first);
	for_each_vma_range(vmi, walk.vma, end)
		if (may_write_code(walk.vma))
			walk_vma(&walk, walk.first, end, protect_entry);
	if (chunk->must_flush || !bitmap_empty(chunk->written, DSTRACE_CHUNK_PAGES))
		flush_address_space(mm);
	dec_tlb_flush_pending(mm);
	mmap_read_unlock(mm);
	return 0;
}

static int get_entry(pte_t *entry, unsigned long address, void *argument)
{
	struct walk *walk = argument;
	unsigned int index = (address - walk->first) >> PAGE_SHIFT;
	bool shared = dstrace_is_shared_code(walk->vma);
	struct dstrace_chunk *chunk = walk->chunk;
	pte_t pte = ptep_get(entry);
	struct page *page;

	if (!pte_present(pte)) {
		if (!pte_none(pte))
			__set_bit(index, chunk->absent);
		return 0;
	}
	/* The zero page is special. */
	if (pte_special(pte) || !pfn_valid(pte_pfn(pte)))
		return 0;
	page = pte_page(pte);
	if (!shared && !folio_test_anon(page_folio(page)))
		return 0;
	get_page(page);
	chunk->pages[index] = page;
	if (!vma_is_anonymous(walk->vma))
		__set_bit(index, chunk->over_file);
	return 0;
}

static bool has_writer(struct address_space *file)
{
	const struct vm_area_struct *vma;
	struct rb_node *node;
	bool found = false;

	i_mmap_lock_read(file);
	for (node = rb_first_cached(&file->i_mmap); node && !found; node = rb_next(node)) {
		vma = rb_entry(node, struct vm_area_struct, shared.rb);
		found = (vma->vm_flags & VM_SHARED) && (vma->vm_flags & VM_WRITE);
	}
	i_mmap_unlock_read(file);
	return found;
}

/* FOLL_DUMP takes the pages that exist, and makes none. */
static void get_huge_pages(struct walk *walk, unsigned long start, unsigned long end)
{
	bool written = has_writer(walk->vma->vm_file->f_mapping);
	struct dstrace_chunk *chunk = walk->chunk;
	struct page *page;
	unsigned int index;

	for (; start < end; start += PAGE_SIZE) {
		index = (start - walk->first) >> PAGE_SHIFT;
		if (get_user_pages_remote(walk->vma->vm_mm, start, 1, FOLL_DUMP, &page, NULL) != 1)
			continue;
		if (folio_test_anon(page_folio(page))) {
			chunk->pages[index] = page;
		} else if (!written) {
			chunk->pages[index] = page;
			__set_bit(index, chunk->shared);
		} else {
			put_page(page);
		}
	}
}

/* Fills in the chunk's @pages, @absent, @shared and @over_file. */
int dstrace_get_chunk(struct dstrace_chunk *chunk, struct mm_struct *mm)
{
	struct walk walk = { .chunk = chunk, .first = chunk->start };
	struct vma_iterator vmi;

	if (mmap_read_lock_killable(mm))
		return -EINTR;
	vma_iter_init(&vmi, mm, chunk->start);
	for_each_vma_range(vmi, walk.vma, chunk->end) {
		unsigned long start = max(chunk->start, walk.vma->vm_start);
		unsigned long end = min(chunk->end, walk.vma->vm_end);

		if (dstrace_is_shared_code(walk.vma))
			bitmap_set(chunk->shared, (start - chunk->start) >> PAGE_SHIFT,
				   (end - start) >> PAGE_SHIFT);
		if (dstrace_is_huge_code(walk.vma))
			get_huge_pages(&walk, start, end);
		else if (may_have_own_code(walk.vma))
			walk_vma(&walk, start, end, get_entry);
	}
	mmap_read_unlock(mm);
	return 0;
}

void dstrace_put_chunk(struct dstrace_chunk *chunk)
{
	unsigned int i;

	for (i = 0; i < DSTRACE_CHUNK_PAGES; i++)
		if (chunk->pages[i])
			put_page(chunk->pages[i]);
}

/* Skips what cannot have code of its own, or with @writer write to any. JITs reserve much. */
unsigned long dstrace_next_code(struct mm_struct *mm, unsigned long start, unsigned long end,
				bool writer)
{
	unsigned long address, next, found = end;
	struct vm_area_struct *vma;
	struct vma_iterator vmi;

	if (mmap_read_lock_killable(mm))
		return start;
	vma_iter_init(&vmi, mm, start);
	for_each_vma_range(vmi, vma, end) {
		unsigned long limit = min(end, vma->vm_end);

		if (!(writer ? may_write_code(vma) : may_have_own_code(vma)))
			continue;
		for (address = max(start, vma->vm_start); address < limit; address = next) {
			pmd_t *entry = find_pmd(mm, address, limit, &next);

			if (dstrace_is_huge_code(vma) ||
			    (entry && !pmd_none(pmdp_get_lockless(entry)))) {
				found = address;
				goto unlock;
			}
		}
	}
unlock:
	mmap_read_unlock(mm);
	return found;
}
