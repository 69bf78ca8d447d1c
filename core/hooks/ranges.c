// SPDX-License-Identifier: GPL-2.0
/*
 * Address ranges that are given as part of a file, for code whose address is
 * not known until it is mapped. A tracer's range lies where its process last
 * mapped that part for execution, and nowhere before that or after an exec.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>

#include "core/hooks/ranges.h"
#include "core/hooks/task.h"

static bool maps_code_of_file(const struct vm_area_struct *vma)
{
	return vma->vm_file && (vma->vm_flags & VM_EXEC);
}

/* Files are compared by number, since some filesystems make a new inode for each look-up. */
static void locate_ranges(struct dstrace_tracer *tracer, const struct vm_area_struct *vma)
{
	const struct inode *inode = file_inode(vma->vm_file);
	u64 offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	unsigned int i;

	for (i = 0; i < tracer->config.range_count; i++) {
		const struct dstrace_range *range = &tracer->config.ranges[i];

		if (range->in_file && range->inode == inode->i_ino &&
		    range->device == inode->i_sb->s_dev &&
		    range->start - offset < vma->vm_end - vma->vm_start)
			WRITE_ONCE(tracer->range_addresses[i],
				   vma->vm_start + (range->start - offset));
	}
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
