// SPDX-License-Identifier: GPL-2.0
/*
 * Decides when to save code that no file holds, such as a JIT's, and offers its pages to the
 * tracers that set config.code. A Processor Trace cannot be decoded without the instructions, and
 * they may be gone by the time the reader wants them.
 *
 * Read-only code is offered when it becomes executable. Writable code is offered at the last
 * moment: before munmap(), exec or exit. The probes cannot sleep, so a page that is not in memory
 * is left out.
 *
 * The probes at exec and exit also drain the last branches for scripts, which may read the code.
 */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "core/base/compat.h"
#include "core/hooks/jit_code.h"
#include "core/percpu/log.h"
#include "core/percpu/tracepoints.h"
#include "core/percpu/visit.h"

/* The most to scan of one mapping. JITs reserve much, and fill it from the start. */
#define MAX_SCAN	SZ_256M
/* The most to scan in one probe, which cannot be preempted. A task can reserve any amount. */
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

static bool wants_code(const struct dstrace_tracer *tracer, void *unused)
{
	return tracer->config.code;
}

static void offer_page(struct dstrace_tracer *tracer, void *argument)
{
	struct dstrace_code *code = argument;

	if (!tracer->config.code)
		return;
	dstrace_log_stamp(tracer, current, &code->header);
	code->wanted |= tracer->config.code(tracer->sink, code);
}

/* Returns the number of bytes scanned. */
static size_t copy_pages(unsigned long start, unsigned long end)
{
	struct dstrace_code code = { .wanted = true };
	unsigned long flags;

	end = min(end, start + MAX_SCAN);
	for (code.address = start; code.wanted && code.address < end; code.address += PAGE_SIZE) {
		/*
		 * With interrupts off, whoever unmaps the page waits for this CPU's TLB flush. So
		 * the put_page() here is never the last.
		 */
		local_irq_save(flags);
		if (get_user_pages_fast_only(code.address, 1, 0, &code.page) == 1) {
			code.wanted = false;
			dstrace_visit_residents(offer_page, &code);
			put_page(code.page);
		}
		local_irq_restore(flags);
	}
	return code.address - start;
}

/* Whether @vma is read-only JIT code, which is saved as soon as it is mapped. */
bool dstrace_is_fixed_code(struct vm_area_struct *vma)
{
	return is_fileless_code(vma) && !can_change(vma);
}

/* Call this after the mapping is logged. */
void dstrace_save_code(unsigned long start, unsigned long end)
{
	if (dstrace_any_resident(wants_code, NULL))
		copy_pages(start, end);
}

static void copy_before_unmap(unsigned long start, unsigned long end)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	struct vma_iterator vmi;
	size_t scanned = 0;

	if (!mm || start >= end || !dstrace_any_resident(wants_code, NULL) ||
	    !mmap_read_trylock(mm))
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

void dstrace_save_code_at_exit(void)
{
	if (!atomic_read(&current->signal->live))
		copy_before_unmap(0, TASK_SIZE_MAX);
}

/* A script may read the instruction at a branch, so it must see the last ones while it can. */
static void drain_for_scripts(void)
{
	unsigned int unit;

	if (!trace_dstrace_branch_enabled())
		return;
	for (unit = 0; unit < dstrace_nr_backends; unit++)
		if (dstrace_backend_of(unit)->traces_branches)
			dstrace_drain_here(unit);
}

/* Newer kernels have one function for exec and exit, so these two probes test PF_EXITING. */
static int on_exec(struct kprobe *probe, struct pt_regs *regs)
{
	if (!(current->flags & PF_EXITING)) {
		drain_for_scripts();
		copy_before_unmap(0, TASK_SIZE_MAX);
	}
	return 0;
}

static int on_exit(struct kprobe *probe, struct pt_regs *regs)
{
	if (current->flags & PF_EXITING) {
		drain_for_scripts();
		if (!EXIT_PROBE_HAS_MM)
			dstrace_save_code_at_exit();
	}
	return 0;
}

static struct dstrace_probe munmap_probe = {
	SYS_MUNMAP, "saving JIT code at munmap()", .optional = true, .on_entry = on_munmap
};

static struct dstrace_probe mm_probes[] = {
	{ MM_RELEASE, "saving JIT code, and scripts' last branches, at exec",
	  .former_name = FORMER_EXEC_MM_RELEASE, .optional = true, .on_entry = on_exec },
	{ MM_RELEASE, "saving JIT code, and scripts' last branches, at exit",
	  .former_name = FORMER_EXIT_MM_RELEASE, .optional = true, .on_entry = on_exit },
};

const struct dstrace_hook_group dstrace_munmap_hooks = {
	.probes	= &munmap_probe,
	.count	= 1,
};

const struct dstrace_hook_group dstrace_mm_release_hooks = {
	.probes	= mm_probes,
	.count	= ARRAY_SIZE(mm_probes),
};
