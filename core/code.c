// SPDX-License-Identifier: GPL-2.0
/*
 * Copies of code that no file holds, such as a JIT's. A Processor Trace means
 * nothing without the instructions, and the reader may come too late for them.
 *
 * Code that cannot be written is copied when it becomes executable. Code that
 * can is copied at the last moment: before munmap(), exec or exit. The probes
 * cannot sleep, so a page that is not in memory is left out.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "core/log.h"
#include "core/probes.h"
#include "core/tracer.h"

/* Of one mapping. JITs reserve much and fill it from the start. */
#define MAX_SCAN	SZ_256M
/* Of all that one probe sees: it cannot be preempted, and reservations cost nothing. */
#define MAX_TOTAL_SCAN	SZ_2G

#define SYS_MUNMAP	(IS_ENABLED(CONFIG_X86_32) ? "__ia32_sys_munmap" : "__x64_sys_munmap")

/* A JIT that maps its code twice uses a memfd. The vDSO has a name. */
static bool is_fileless_code(struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_EXEC))
		return false;
	if (vma->vm_file)
		return (vma->vm_flags & VM_MAYSHARE) && !file_inode(vma->vm_file)->i_nlink;
	return vma_is_anonymous(vma);
}

static bool can_change(const struct vm_area_struct *vma)
{
	return vma->vm_flags & (VM_WRITE | VM_MAYSHARE);
}

static void note_interest(struct dstrace_tracer *tracer, void *interested)
{
	*(bool *)interested |= !!tracer->config.code;
}

static void offer_page(struct dstrace_tracer *tracer, void *argument)
{
	struct dstrace_code *code = argument;

	if (!tracer->config.code)
		return;
	dstrace_log_stamp(tracer, current, &code->header);
	code->wanted |= tracer->config.code(tracer->sink, code);
}

/* Returns how much it looked at. */
static size_t copy_pages(unsigned long start, unsigned long end)
{
	struct dstrace_code code = { .wanted = true };

	end = min(end, start + MAX_SCAN);
	for (code.address = start; code.wanted && code.address < end; code.address += PAGE_SIZE) {
		if (get_user_pages_fast_only(code.address, 1, 0, &code.page) != 1)
			continue;
		code.wanted = false;
		dstrace_visit_residents(offer_page, &code);
		put_page(code.page);
	}
	return code.address - start;
}

static bool anyone_wants_code(void)
{
	bool interested = false;

	dstrace_visit_residents(note_interest, &interested);
	return interested;
}

/* With the mmap lock held, and the mapping logged. */
void dstrace_code_mapped(struct vm_area_struct *vma)
{
	if (is_fileless_code(vma) && !can_change(vma) && anyone_wants_code())
		copy_pages(vma->vm_start, vma->vm_end);
}

static void copy_before_unmap(unsigned long start, unsigned long end)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	struct vma_iterator vmi;
	size_t scanned = 0;

	if (!mm || start >= end || !anyone_wants_code() || !mmap_read_trylock(mm))
		return;
	vma_iter_init(&vmi, mm, start);
	for_each_vma_range(vmi, vma, end) {
		if (!is_fileless_code(vma) || !can_change(vma))
			continue;
		/* The branches that ran this code must be dated before its copy. */
		if (!scanned)
			dstrace_mark_threads(true);
		scanned += copy_pages(max(start, vma->vm_start), min(end, vma->vm_end));
		if (scanned >= MAX_TOTAL_SCAN)
			break;
	}
	mmap_read_unlock(mm);
}

static int on_munmap(struct kprobe *probe, struct pt_regs *regs)
{
	const struct pt_regs *call = (void *)regs_get_kernel_argument(regs, 0);
	unsigned long start = IS_ENABLED(CONFIG_X86_32) ? call->bx : call->di;
	unsigned long length = IS_ENABLED(CONFIG_X86_32) ? call->cx : call->si;

	copy_before_unmap(start & PAGE_MASK, start + length);
	return 0;
}

static int on_exec(struct kprobe *probe, struct pt_regs *regs)
{
	copy_before_unmap(0, TASK_SIZE_MAX);
	return 0;
}

static int on_exit(struct kprobe *probe, struct pt_regs *regs)
{
	if (!atomic_read(&current->signal->live))
		copy_before_unmap(0, TASK_SIZE_MAX);
	return 0;
}

static struct dstrace_probe probes[] = {
	{ SYS_MUNMAP,		.on_entry = on_munmap },
	{ "exec_mm_release",	.on_entry = on_exec },
	{ "exit_mm_release",	.on_entry = on_exit },
};

int dstrace_code_hooks_get(void)
{
	return dstrace_probes_attach(probes, ARRAY_SIZE(probes));
}

void dstrace_code_hooks_put(void)
{
	dstrace_probes_detach(probes, ARRAY_SIZE(probes));
}
