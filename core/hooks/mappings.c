// SPDX-License-Identifier: GPL-2.0
/*
 * Seeing every change to a task's mappings. Each probe runs in the task that makes the change.
 *
 *	perf_event_mmap()	a mapping is made or grows, or its protection changes
 *	vm_area_free()		one is gone, or has merged with its neighbor
 *	mremap()		one is about to move or grow, which the kernel reports nowhere
 *
 * A probe cannot sleep, and under PREEMPT_RT d_path() can. There the probe only notes the addresses
 * of a mapping, as it does for mremap() on any kernel. Before the task returns to user mode, task
 * work logs what they hold by then, so that no later change by another thread is undone in the log.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/percpu.h>
#include <linux/sched/signal.h>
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
#define MAX_POSTPONED_BY_MM	256
#define MAX_POSTPONED		(8 * MAX_POSTPONED_BY_MM)

enum change {
	MAPPED,
	REMAPPED,
	REMAPPED_ANYWHERE,	/* to as many addresses, from the one that the call returns */
};

struct postponed {
	unsigned long start, end;
	enum change change;
	bool is_first;			/* of its task */
	struct task_struct *task;
	const struct mm_struct *mm;	/* only to compare */
	struct list_head node;
	struct dstrace_task_work work;	/* in use in the first */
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

/* False if the task was killed first. */
static bool log_range(unsigned long start, unsigned long end, bool remapped,
		      struct dstrace_log_map *record)
{
	struct vm_area_struct *vma;
	struct vma_iterator vmi;

	if (mmap_read_lock_killable(current->mm))
		return false;
	vma_iter_init(&vmi, current->mm, start);
	for_each_vma_range(vmi, vma, end) {
		struct dstrace_mapping mapping = mapping_of(vma);

		if (fatal_signal_pending(current))
			break;
		if (remapped)
			dstrace_ranges_mapped(vma);
		if (dstrace_has_audience(mapping.audience))
			dstrace_log_mapping(&mapping, record);
		if (remapped)
			dstrace_code_mapped(vma);
		cond_resched();
	}
	mmap_read_unlock(current->mm);
	return !vma;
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
	unsigned long result = syscall_get_return_value(current, current_pt_regs());
	unsigned long base = entry->change == REMAPPED_ANYWHERE ? result : 0;
	unsigned long start = base + entry->start, end = base + entry->end;

	if (IS_ERR_VALUE(base) || start >= end || (entry->change == REMAPPED && result == -EINVAL))
		return;
	if (record && log_range(start, end, entry->change != MAPPED, record))
		return;
	/* After a kill, only another process with this address space could still run the code. */
	if (!record || atomic_read(&current->mm->mm_users) > get_nr_threads(current))
		dstrace_log_lost_mapping(DSTRACE_FOR_ALL_MAPS);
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
		if (!entry->is_first)
			free_entry(entry);
	}
	kfree(record);
}

static void log_in_task(struct dstrace_task_work *work)
{
	dstrace_log_postponed_mappings();
	free_entry(container_of(work, struct postponed, work));
}

static void postpone(unsigned long start, unsigned long end, enum change change)
{
	unsigned int index, of_mm = 0;
	bool is_first = true, done = false;
	struct postponed *entry;

	raw_spin_lock(&unlogged_lock);
	list_for_each_entry(entry, &unlogged, node) {
		of_mm += entry->mm == current->mm;
		is_first &= entry->task != current;
	}
	index = find_first_zero_bit(postponed_in_use, MAX_POSTPONED);
	if (index >= MAX_POSTPONED || of_mm >= MAX_POSTPONED_BY_MM)
		goto unlock;
	entry = &postponed[index];
	*entry = (struct postponed) {
		start, end, change, is_first, current, current->mm, .work.run = log_in_task
	};
	done = !is_first || dstrace_task_work_add(current, &entry->work);
	if (!done)
		goto unlock;
	set_bit(index, postponed_in_use);
	list_add_tail(&entry->node, &unlogged);
unlock:
	raw_spin_unlock(&unlogged_lock);
	if (!done)
		dstrace_log_lost_mapping(DSTRACE_FOR_ALL_MAPS);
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
		postpone(mapping.start, mapping.end, MAPPED);
	else
		dstrace_log_mapping(&mapping, this_cpu_ptr(map_records));
	return 0;
}

static void log_unmapped(unsigned long start, unsigned long end, enum dstrace_audience audience)
{
	struct dstrace_mapping mapping = {
		.start = start, .end = end, .name = DSTRACE_PATH_UNMAPPED, .audience = audience,
	};

	if (start < end && dstrace_has_audience(audience))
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
	union {
		unsigned long all[6];
		struct {
			unsigned long old_start, old_size, new_size, flags, new_start;
		};
	} call;

	syscall_get_arguments(current, current_pt_regs(), call.all);
	/* Shrinking only unmaps. */
	if ((call.new_size <= call.old_size && !(call.flags & (MREMAP_FIXED | MREMAP_DONTUNMAP))) ||
	    !dstrace_has_audience(DSTRACE_FOR_ALL_MAPS))
		return 0;
	/* A move of several mappings to a fixed place can fail after some have moved. */
	if (call.flags & MREMAP_FIXED)
		postpone(call.new_start, call.new_start + call.new_size, REMAPPED);
	else
		postpone(0, call.new_size, REMAPPED_ANYWHERE);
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
