// SPDX-License-Identifier: GPL-2.0
/*
 * Seeing every change to a task's mappings. Each probe runs in the task that makes the change.
 *
 *	perf_event_mmap()	a mapping is made or grows, or its protection changes
 *	vm_area_free()		one is gone, or has merged with its neighbor
 *	mremap()		one is about to move or grow, which the kernel reports nowhere
 *
 * A probe cannot sleep, and under PREEMPT_RT d_path() can. There the probe only records each
 * mapping, and task work logs them, in order, before the task returns to user mode. On any kernel,
 * task work also looks at what an mremap() has done.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <asm/syscall.h>

#include "core/base/task_work.h"
#include "core/hooks/code_writes.h"
#include "core/hooks/mapping_log.h"
#include "core/hooks/mappings.h"
#include "core/hooks/ranges.h"

#define FOR_DEVICE	"tracing through /dev/dstrace"

/* An exec makes about ten mappings, but mprotect() makes one for each VMA that it covers. */
#define MAX_POSTPONED_BY_TASK	256
#define MAX_POSTPONED		((IS_ENABLED(CONFIG_PREEMPT_RT) ? 8 : 1) * MAX_POSTPONED_BY_TASK)

enum change {
	MAPPED,
	REMAPPED,		/* to the mapping's addresses */
	REMAPPED_ANYWHERE,	/* to as many addresses, from the one that the call returns */
};

struct postponed {
	struct dstrace_mapping mapping;
	enum change change;
	struct task_struct *task;
	unsigned int rank;		/* among those of its task */
	struct list_head node;
	struct dstrace_task_work work;	/* in use if the rank is 0 */
};

static struct dstrace_log_map __percpu *map_records;

static struct postponed postponed[MAX_POSTPONED];
static DECLARE_BITMAP(postponed_in_use, MAX_POSTPONED);
static LIST_HEAD(unlogged);	/* oldest first */
static DEFINE_RAW_SPINLOCK(unlogged_lock);

static const char *name_of(struct vm_area_struct *vma)
{
	const struct mm_struct *mm = vma->vm_mm;

	if (vma->vm_file)
		return NULL;
	if (vma->vm_ops && vma->vm_ops->name)
		return vma->vm_ops->name(vma) ?: "";
	if (vma->vm_start <= mm->brk && vma->vm_end > mm->start_brk)
		return "[heap]";
	return vma->vm_start <= mm->start_stack && vma->vm_end >= mm->start_stack ? "[stack]" : "";
}

static enum dstrace_audience audience_of(const struct vm_area_struct *vma)
{
	return vma->vm_flags & VM_EXEC ? DSTRACE_FOR_ALL_MAPS : DSTRACE_FOR_DATA_MAPS;
}

static struct dstrace_mapping mapping_of(struct vm_area_struct *vma)
{
	return (struct dstrace_mapping) {
		.start		= vma->vm_start,
		.end		= vma->vm_end,
		.pgoff		= vma->vm_pgoff,
		.flags		= vma->vm_flags,
		.file		= vma->vm_file,
		.name		= name_of(vma),
		.audience	= audience_of(vma),
	};
}

/* With the lock held, what is logged is true now, whatever other threads have done meanwhile. */
static void log_remapped(const struct postponed *entry, struct dstrace_log_map *record)
{
	unsigned long start = entry->mapping.start, end = entry->mapping.end;
	struct vm_area_struct *vma;
	struct vma_iterator vmi;

	if (entry->change == REMAPPED_ANYWHERE) {
		start = syscall_get_return_value(current, current_pt_regs());
		end += start;
	}
	if (IS_ERR_VALUE(start) || start >= end)
		return;
	mmap_read_lock(current->mm);
	vma_iter_init(&vmi, current->mm, start);
	for_each_vma_range(vmi, vma, end) {
		struct dstrace_mapping mapping = mapping_of(vma);

		dstrace_ranges_mapped(vma);
		if (dstrace_has_audience(mapping.audience))
			dstrace_log_mapping(&mapping, record);
		dstrace_code_mapped(vma);
	}
	mmap_read_unlock(current->mm);
}

static struct postponed *take_oldest_of_current(void)
{
	struct postponed *entry, *found = NULL;

	raw_spin_lock(&unlogged_lock);
	list_for_each_entry(entry, &unlogged, node) {
		if (entry->task == current) {
			list_del(&entry->node);
			found = entry;
			break;
		}
	}
	raw_spin_unlock(&unlogged_lock);
	return found;
}

static void free_entry(struct postponed *entry)
{
	clear_bit_unlock(entry - postponed, postponed_in_use);
}

static void log_postponed(const struct postponed *entry, struct dstrace_log_map *record)
{
	if (!record)
		dstrace_log_lost_mapping(entry->mapping.audience);
	else if (entry->change == REMAPPED || entry->change == REMAPPED_ANYWHERE)
		log_remapped(entry, record);
	else
		dstrace_log_mapping(&entry->mapping, record);
}

/*
 * Call from task work. Work that may wait for long calls this first, so that it does not keep
 * entries of the shared array from other tasks.
 */
void dstrace_log_postponed_mappings(void)
{
	struct dstrace_log_map *record = NULL;
	struct postponed *entry;

	while ((entry = take_oldest_of_current())) {
		record = record ?: kmalloc(DSTRACE_MAP_RECORD_MAX, GFP_KERNEL);
		/* If the task is exiting, it has no address space any more. */
		if (current->mm)
			log_postponed(entry, record);
		if (entry->mapping.file)
			fput(entry->mapping.file);
		if (entry->rank)
			free_entry(entry);
	}
	kfree(record);
}

static void log_in_task(struct dstrace_task_work *work)
{
	dstrace_log_postponed_mappings();
	free_entry(container_of(work, struct postponed, work));
}

/* With unlogged_lock held, like the next. */
static const struct postponed *newest_of_current(void)
{
	struct postponed *entry;

	list_for_each_entry_reverse(entry, &unlogged, node)
		if (entry->task == current)
			return entry;
	return NULL;
}

static unsigned int next_rank(void)
{
	const struct postponed *newest = newest_of_current();

	return newest ? newest->rank + 1 : 0;
}

/* An mremap() in progress does not count: what it maps comes after what it unmaps. */
static bool has_postponed(void)
{
	const struct postponed *newest;
	bool has;

	raw_spin_lock(&unlogged_lock);
	newest = newest_of_current();
	has = newest && newest->change != REMAPPED && newest->change != REMAPPED_ANYWHERE;
	raw_spin_unlock(&unlogged_lock);
	return has;
}

static void postpone(const struct dstrace_mapping *mapping, enum change change)
{
	unsigned int index, rank;
	struct postponed *entry;
	bool done = false;

	raw_spin_lock(&unlogged_lock);
	index = find_first_zero_bit(postponed_in_use, MAX_POSTPONED);
	rank = next_rank();
	if (index >= MAX_POSTPONED || rank >= MAX_POSTPONED_BY_TASK)
		goto unlock;
	entry = &postponed[index];
	*entry = (struct postponed) { *mapping, change, current, rank, .work.run = log_in_task };
	done = rank || dstrace_task_work_add(current, &entry->work);
	if (!done)
		goto unlock;
	set_bit(index, postponed_in_use);
	list_add_tail(&entry->node, &unlogged);
	if (mapping->file)
		get_file(mapping->file);
unlock:
	raw_spin_unlock(&unlogged_lock);
	if (!done)
		dstrace_log_lost_mapping(mapping->audience);
}

static int on_mmap(struct kprobe *probe, struct pt_regs *regs)
{
	struct vm_area_struct *vma = (void *)regs_get_kernel_argument(regs, 0);
	struct dstrace_mapping mapping;

	if (vma->vm_mm != current->mm)
		return 0;
	dstrace_ranges_mapped(vma);
	dstrace_code_mapped(vma);
	if (!dstrace_has_audience(audience_of(vma)))
		return 0;

	mapping = mapping_of(vma);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		postpone(&mapping, MAPPED);
	else
		dstrace_log_mapping(&mapping, this_cpu_ptr(map_records));
	return 0;
}

/* At once if possible, because another thread may be given these addresses next. */
static void log_unmapped(unsigned long start, unsigned long end, enum dstrace_audience audience)
{
	struct dstrace_mapping mapping = {
		.start = start, .end = end, .name = DSTRACE_PATH_UNMAPPED, .audience = audience,
	};

	if (start >= end || !dstrace_has_audience(audience))
		return;
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && has_postponed())
		postpone(&mapping, MAPPED);
	else
		dstrace_log_mapping(&mapping, this_cpu_ptr(map_records));
}

/* The caller holds the mmap lock, and the tree already has whatever takes the place of @gone. */
static int on_vma_free(struct kprobe *probe, struct pt_regs *regs)
{
	const struct vm_area_struct *gone = (void *)regs_get_kernel_argument(regs, 0);
	unsigned long start = gone->vm_start, end = gone->vm_end;
	struct vm_area_struct *vma;
	struct vma_iterator vmi;

	if (!current->mm || gone->vm_mm != current->mm || start >= end ||
	    !dstrace_has_audience(audience_of(gone)))
		return 0;
	vma_iter_init(&vmi, current->mm, start);
	for_each_vma_range(vmi, vma, end) {
		log_unmapped(start, vma->vm_start, audience_of(gone));
		/* The others are told of the data itself. */
		if (gone->vm_flags & ~vma->vm_flags & VM_EXEC)
			log_unmapped(max(start, vma->vm_start), min(end, vma->vm_end),
				     DSTRACE_FOR_CODE_MAPS);
		start = vma->vm_end;
	}
	log_unmapped(start, end, audience_of(gone));
	return 0;
}

static int on_mremap(struct kprobe *probe, struct pt_regs *regs)
{
	struct dstrace_mapping mapping = { .audience = DSTRACE_FOR_ALL_MAPS };
	union {
		unsigned long all[6];
		struct {
			unsigned long old_start, old_size, new_size, flags, new_start;
		};
	} call;

	syscall_get_arguments(current, current_pt_regs(), call.all);
	/* Shrinking only unmaps. */
	if ((call.new_size <= call.old_size && !(call.flags & (MREMAP_FIXED | MREMAP_DONTUNMAP))) ||
	    !dstrace_has_audience(mapping.audience))
		return 0;
	/* A move of several mappings to a fixed place can fail after some have moved. */
	mapping.start = call.flags & MREMAP_FIXED ? call.new_start : 0;
	mapping.end = mapping.start + call.new_size;
	postpone(&mapping, call.flags & MREMAP_FIXED ? REMAPPED : REMAPPED_ANYWHERE);
	return 0;
}

static struct dstrace_probe probes[] = {
	{ "perf_event_mmap", FOR_DEVICE, .on_entry = on_mmap },
	{ "vm_area_free", FOR_DEVICE, .on_entry = on_vma_free },
#ifdef CONFIG_X86_64
	{ "__x64_sys_mremap", FOR_DEVICE, .on_entry = on_mremap },
#endif
#if defined(CONFIG_X86_32) || defined(CONFIG_IA32_EMULATION)
	{ "__ia32_sys_mremap", FOR_DEVICE, .on_entry = on_mremap },
#endif
};

static int alloc_records(struct dstrace_refusal *why)
{
	map_records = __alloc_percpu(DSTRACE_MAP_RECORD_MAX, __alignof__(struct dstrace_log_map));
	return map_records ? 0 : dstrace_refuse(why, -ENOMEM, "the kernel is out of memory");
}

static void free_records(void)
{
	free_percpu(map_records);
}

const struct dstrace_hook_group dstrace_mmap_hooks = {
	.probes		= probes,
	.count		= ARRAY_SIZE(probes),
	.setup		= alloc_records,
	.teardown	= free_records,
};
