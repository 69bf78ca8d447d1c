// SPDX-License-Identifier: GPL-2.0
/*
 * Each way in which a watched process's code can change opens a window (code_windows.c):
 *
 *	a store, or a system call's output	the fault of a page that we have protected
 *	a debugger's breakpoint, a uprobe	get_user_pages_remote(), which may need no fault
 *	write() to a memfd			generic_perform_write()
 *	mmap(), mprotect(), mremap()		dstrace_code_mapped()
 *	munmap(), madvise(), swapping		the MMU notifier
 *
 * The probes run for every task on the machine. For one that is not watched they cost a test of the
 * mapping's flags, or a hash look-up.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/uio.h>

#include "core/hooks/code_pages.h"
#include "core/hooks/code_views.h"
#include "core/hooks/code_windows.h"
#include "core/hooks/code_writes.h"

#define ARGUMENT(regs, n)	((void *)regs_get_kernel_argument(regs, n))

static void open_in_address_space(const struct dstrace_change *change)
{
	struct dstrace_watch *watch;

	rcu_read_lock();
	hlist_for_each_entry_rcu(watch, dstrace_watch_bucket(change->mm), node)
		if (watch->mm == change->mm)
			dstrace_open_window(watch, change);
	rcu_read_unlock();
}

/* Turns page numbers in the file into addresses in @view. An empty result lies at its edge. */
static struct dstrace_span span_in_view(const struct dstrace_view *view, pgoff_t first, pgoff_t end)
{
	pgoff_t limit = view->first + ((view->span.end - view->span.start) >> PAGE_SHIFT);

	return (struct dstrace_span) {
		view->span.start + ((clamp(first, view->first, limit) - view->first) << PAGE_SHIFT),
		view->span.start + ((clamp(end, view->first, limit) - view->first) << PAGE_SHIFT),
	};
}

static pgoff_t page_in_file(const struct vm_area_struct *vma, unsigned long address)
{
	return vma->vm_pgoff + ((address - vma->vm_start) >> PAGE_SHIFT);
}

/* @given has the addresses of @vma, through which a file can be written. */
static void open_in_views(struct vm_area_struct *vma, const struct dstrace_change *given)
{
	const struct address_space *file = vma->vm_file->f_mapping;
	struct dstrace_change change = *given;
	struct dstrace_view *view;

	change.remaps = false;
	rcu_read_lock();
	hlist_for_each_entry_rcu(view, dstrace_view_bucket(file), node) {
		change.reach = span_in_view(view, page_in_file(vma, given->reach.start),
					    page_in_file(vma, given->reach.end));
		if (view->file != file || change.reach.start == change.reach.end)
			continue;
		change.core = span_in_view(view, page_in_file(vma, given->core.start),
					   page_in_file(vma, given->core.end));
		change.shift = view->span.start - vma->vm_start +
			       ((vma->vm_pgoff - view->first) << PAGE_SHIFT);
		change.doubted = given->doubted && change.core.start < change.core.end;
		change.store = change.doubted ? given->store : 0;
		dstrace_open_window(view->watch, &change);
	}
	rcu_read_unlock();
}

static bool writes_to_file(struct vm_area_struct *vma)
{
	return (vma->vm_flags & VM_SHARED) && (vma->vm_flags & VM_WRITE) && vma->vm_file &&
	       dstrace_is_plain_memory(vma);
}

/* Any fault may bring in a page that has not been copied, or map one for writing. */
static int on_fault(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = ARGUMENT(regs, 0);
	unsigned long address = regs_get_kernel_argument(regs, 1), page = address & PAGE_MASK;
	unsigned int flags = regs_get_kernel_argument(regs, 2);
	struct dstrace_change change;

	if (!(vma->vm_flags & (VM_EXEC | VM_SHARED)))
		return 0;
	change = (struct dstrace_change) {
		.mm		= vma->vm_mm,
		.core		= { page, page + PAGE_SIZE },
		.reach		= { max(vma->vm_start, address & PMD_MASK),
				    pmd_addr_end(address, vma->vm_end) },
		.doubted	= flags & FAULT_FLAG_WRITE,
	};
	if (change.doubted && (flags & FAULT_FLAG_USER))
		change.store = address;

	if (writes_to_file(vma))
		open_in_views(vma, &change);
	else if ((vma->vm_flags & VM_EXEC) && dstrace_is_plain_memory(vma) &&
		 (change.doubted || vma->anon_vma || dstrace_is_shared_code(vma)))
		open_in_address_space(&change);
	return 0;
}

/* ptrace and /proc/PID/mem write one page at a time. A uprobe first asks for a page to replace. */
static int on_remote_access(struct kprobe *probe, struct pt_regs *regs)
{
	unsigned long page = regs_get_kernel_argument(regs, 1) & PAGE_MASK;
	unsigned int flags = regs_get_kernel_argument(regs, 3);
	struct dstrace_span span = { page, page + PAGE_SIZE };
	struct dstrace_change change = { ARGUMENT(regs, 0), 0, span, span, .doubted = true };
	struct vm_area_struct *vma;

	change.by_debugger = true;
	if (!(flags & FOLL_FORCE) || !(flags & (FOLL_WRITE | FOLL_SPLIT_PMD)))
		return 0;
	/* The caller holds the mmap lock. */
	vma = vma_lookup(change.mm, page);
	if (vma && (vma->vm_flags & VM_EXEC) && !(vma->vm_flags & VM_SHARED))
		open_in_address_space(&change);
	return 0;
}

static int on_file_write(struct kprobe *probe, struct pt_regs *regs)
{
	const struct kiocb *request = ARGUMENT(regs, 0);
	const struct address_space *file = request->ki_filp->f_mapping;
	loff_t end = request->ki_pos + iov_iter_count(ARGUMENT(regs, 1));
	struct dstrace_view *view;

	rcu_read_lock();
	hlist_for_each_entry_rcu(view, dstrace_view_bucket(file), node) {
		struct dstrace_span span = span_in_view(view, request->ki_pos >> PAGE_SHIFT,
							(end + PAGE_SIZE - 1) >> PAGE_SHIFT);
		struct dstrace_change change = { view->watch->mm, 0, span, span, .doubted = true };

		if (view->file == file && span.start < span.end)
			dstrace_open_window(view->watch, &change);
	}
	rcu_read_unlock();
	return 0;
}

/**
 * dstrace_code_mapped() - have a new mapping's code copied, before the task can run it
 * @vma: a mapping of any kind, whose address space is locked
 *
 * The kernel reports a whole VMA, of which other threads may be running the old part.
 * So nothing is doubted, and the reader distrusts only the pages that turn out to have changed.
 */
void dstrace_code_mapped(struct vm_area_struct *vma)
{
	struct dstrace_span span = { vma->vm_start, vma->vm_end };
	struct dstrace_change change = { vma->vm_mm, 0, span, span, .remaps = true };

	if (vma->vm_flags & VM_EXEC)
		open_in_address_space(&change);
	if (writes_to_file(vma))
		open_in_views(vma, &change);
	/* No fault will tell of a write to huge pages, so their copies end here. */
	change.doubted = true;
	if ((vma->vm_flags & VM_HUGETLB) && (vma->vm_flags & VM_SHARED) &&
	    (vma->vm_flags & VM_WRITE))
		open_in_views(vma, &change);
}

static int on_invalidate(struct mmu_notifier *notifier, const struct mmu_notifier_range *range)
{
	struct dstrace_watch *watch = container_of(notifier, struct dstrace_watch, notifier);
	struct dstrace_change change = { watch->mm, .doubted = true, .brief = true };
	unsigned long first = range->start >> PAGE_SHIFT;

	if ((range->event != MMU_NOTIFY_UNMAP && range->event != MMU_NOTIFY_CLEAR) ||
	    range->start >= range->end ||
	    !xa_find(&watch->hashes, &first, (range->end - 1) >> PAGE_SHIFT, XA_PRESENT))
		return 0;
	change.core.start = first << PAGE_SHIFT;
	change.core.end = PAGE_ALIGN(min(range->end, TASK_SIZE_MAX));
	/* khugepaged makes all of its range present and writable. */
	change.reach = (struct dstrace_span) { range->start & PAGE_MASK, change.core.end };
	change.remaps = range->event == MMU_NOTIFY_UNMAP;
	dstrace_open_window(watch, &change);
	return 0;
}

static void on_release(struct mmu_notifier *notifier, struct mm_struct *mm)
{
	dstrace_watch_end(container_of(notifier, struct dstrace_watch, notifier));
}

const struct mmu_notifier_ops dstrace_code_notifier_ops = {
	.release		= on_release,
	.invalidate_range_start	= on_invalidate,
};

#define FOR_CODE	"PT, which must see code change"

static struct dstrace_probe probes[] = {
	{ "handle_mm_fault", FOR_CODE, .on_entry = on_fault },
	{ "get_user_pages_remote", FOR_CODE, .on_entry = on_remote_access },
	{ "generic_perform_write", FOR_CODE, .on_entry = on_file_write },
};

const struct dstrace_hook_group dstrace_code_write_hooks = {
	.probes	= probes,
	.count	= ARRAY_SIZE(probes),
};
