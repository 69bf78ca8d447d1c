// SPDX-License-Identifier: GPL-2.0
/*
 * Address ranges that are given as part of a file, for code whose address is
 * not known until it is mapped. A tracer's range lies where its process last
 * mapped that part for execution, and nowhere before that or after an exec.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "core/hooks/ranges.h"
#include "core/hooks/task.h"
#include "core/percpu/visit.h"

static bool maps_code_of_file(const struct vm_area_struct *vma)
{
	return vma->vm_file && (vma->vm_flags & VM_EXEC);
}

/* Makes @range an offset in the file that the current task has open as @fd. */
int dstrace_range_set_file(struct dstrace_range *range, int fd, struct dstrace_refusal *why)
{
	struct file *file = fget_raw(fd);
	struct inode *inode;

	if (!file)
		return dstrace_refuse(why, -EBADF, "a range's file is not open");
	/* On overlayfs a mapping refers to the underlying file, so use that file's inode. */
	inode = d_real_inode(file->f_path.dentry);
	range->in_file = true;
	range->device = inode->i_sb->s_dev;
	range->inode = inode->i_ino;
	fput(file);
	return 0;
}

/* Files are compared by number, since some filesystems make a new inode for each look-up. */
static unsigned long address_in(const struct vm_area_struct *vma, const struct dstrace_range *range)
{
	const struct inode *inode = file_inode(vma->vm_file);
	u64 within = range->start - ((u64)vma->vm_pgoff << PAGE_SHIFT);

	if (range->in_file && range->inode == inode->i_ino && range->device == inode->i_sb->s_dev &&
	    within < vma->vm_end - vma->vm_start)
		return vma->vm_start + within;
	return 0;
}

static void locate_ranges(struct dstrace_tracer *tracer, const struct vm_area_struct *vma)
{
	unsigned int i;

	for (i = 0; i < tracer->config.range_count; i++) {
		unsigned long address = address_in(vma, &tracer->config.ranges[i]);

		if (address)
			WRITE_ONCE(tracer->range_addresses[i], address);
	}
}

/* Where @range begins in @mm, or 0. The caller holds the mmap lock. */
unsigned long dstrace_range_search(const struct dstrace_range *range, struct mm_struct *mm)
{
	struct vm_area_struct *vma;
	struct vma_iterator vmi;

	if (!range->in_file)
		return range->start;
	vma_iter_init(&vmi, mm, 0);
	for_each_vma(vmi, vma)
		if (maps_code_of_file(vma) && address_in(vma, range))
			return address_in(vma, range);
	return 0;
}

static void tell_of_new_code(struct dstrace_tracer *tracer, void *unused)
{
	if (tracer->config.new_code)
		tracer->config.new_code(tracer->sink);
}

static bool has_ranges_in_files(const struct dstrace_config *config)
{
	unsigned int i;

	for (i = 0; i < config->range_count; i++)
		if (config->ranges[i].in_file)
			return true;
	return false;
}

/* Searches the existing mappings. Call it after binding, so that no later mapping is missed. */
void dstrace_ranges_find(struct dstrace_tracer *tracer)
{
	struct vm_area_struct *vma;
	struct vma_iterator vmi;
	struct mm_struct *mm;

	if (!has_ranges_in_files(&tracer->config))
		return;
	mm = get_task_mm(tracer->config.task);
	if (!mm)
		return;
	mmap_read_lock(mm);
	vma_iter_init(&vmi, mm, 0);
	for_each_vma(vmi, vma)
		if (maps_code_of_file(vma))
			locate_ranges(tracer, vma);
	mmap_read_unlock(mm);
	mmput(mm);
}

/*
 * The current task has made this mapping. Each thread's unit learns of it at its next start.
 * An ended tracer is still bound, and must not learn where a privileged program lies.
 */
void dstrace_ranges_mapped(const struct vm_area_struct *vma)
{
	struct dstrace_tracer *tracer;
	struct task_struct *thread;

	if (vma->vm_flags & VM_EXEC)
		dstrace_visit_residents(tell_of_new_code, NULL);
	if (!maps_code_of_file(vma))
		return;
	rcu_read_lock();
	for_each_thread(current, thread)
		hlist_for_each_entry_rcu(tracer, dstrace_task_bucket(thread), binding)
			if (tracer->config.task == thread && !READ_ONCE(tracer->ended))
				locate_ranges(tracer, vma);
	rcu_read_unlock();
}

void dstrace_ranges_forget(struct dstrace_tracer *tracer)
{
	memset(tracer->range_addresses, 0, sizeof(tracer->range_addresses));
}
