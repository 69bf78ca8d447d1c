// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel has placed our empty PIE, its heap and its stack. How far those are from where they
 * would be with no randomisation is as random as the system wants, and the program gets the same.
 */
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/personality.h>
#include <sys/prctl.h>

#include "base/libc.h"
#include "base/state.h"
#include "calls/proc_exe.h"
#include "load/layout.h"
#include "load/vdso.h"

#define PIE_BASE	0x555555554000UL
#define STACK_TOP	0x7ffffffff000UL
#define FIRST_STACK	(128UL << 10)
#define GET_PERSONALITY 0xffffffffUL

/* For 32-bit programs. */
#define LOW_TOP		 0xffffe000UL
#define LOW_TOP_3GB	 0xc0000000UL
#define LOW_PIE_DISTANCE (16UL << 20)
#define LOW_PIE_RANGE	 (1UL << 20)
#define LOW_HEAP_RANGE	 (32UL << 20)
#define LOW_STACK_RANGE	 (8UL << 20)

struct places {
	uint64_t pie;
	uint64_t lone_heap; /* for a static PIE, whose own end has no room behind it */
	uint64_t heap_gap;
	uint64_t stack_top;
	bool random;
};

static struct places find_places(const struct stack *old)
{
	uint64_t ours = page_down(auxv_get(old, AT_PHDR));
	struct places places = {
		.pie = ours,
		.lone_heap = PIE_BASE + PAGE,
		.heap_gap = sys(brk, 0) - (ours + PAGE),
		.stack_top = old->top,
		.random = ours != PIE_BASE,
	};

	sys(munmap, ours, PAGE);
	if (!space.wide) {
		uint64_t top =
			sys(personality, GET_PERSONALITY) & ADDR_LIMIT_3GB ? LOW_TOP_3GB : LOW_TOP;

		places.lone_heap = page_up(top / 3) + LOW_PIE_DISTANCE;
		places.pie = places.lone_heap + (ours - PIE_BASE) % LOW_PIE_RANGE;
		places.heap_gap %= LOW_HEAP_RANGE;
		places.stack_top = top - (STACK_TOP - old->top) % LOW_STACK_RANGE;
	}
	return places;
}

static uint64_t stack_bottom(const struct stack *stack)
{
	return page_down(stack->arguments) - FIRST_STACK;
}

static bool map_stack(const struct stack *stack, const struct elf_file *program)
{
	const Elf64_Phdr *wanted = elf_segment(program, PT_GNU_STACK);
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN | MAP_FIXED_NOREPLACE;
	const int data = PROT_READ | PROT_WRITE;

	if (!space.wide && failed(sys(mmap, stack_bottom(stack), stack->top - stack_bottom(stack),
				      data, flags, -1)))
		return false;
	return !wanted || !(wanted->p_flags & PF_X) ||
	       !sys(mprotect, stack->top - PAGE, PAGE, data | PROT_EXEC | PROT_GROWSDOWN);
}

static bool map_files(struct layout *layout, const struct elf_file *program,
		      const struct places *places)
{
	struct mapped mapped_loader = {};
	struct elf_file loader;
	bool dynamic, mapped;

	if (!elf_open_loader(&loader, program))
		return false;
	dynamic = loader.fd >= 0;
	mapped = map_segments(&layout->program, program, dynamic ? places->pie : 0) &&
		 (!dynamic || map_loader(&mapped_loader, &loader));
	if (dynamic)
		sys(close, loader.fd);
	layout->entry = dynamic ? mapped_loader.entry : layout->program.entry;
	layout->heap =
		places->heap_gap +
		(program->movable && !dynamic ? places->lone_heap : page_up(layout->program.end));
	auxv_set(&layout->stack, AT_BASE, mapped_loader.bias);
	return mapped;
}

static void announce_vdso(struct stack *stack, const struct vdso *vdso)
{
	if (space.wide == vdso->narrow || guest_word(vdso->code) != vdso->code) {
		auxv_remove(stack, AT_SYSINFO_EHDR);
		return;
	}
	auxv_set(stack, AT_SYSINFO_EHDR, vdso->code);
	if (vdso->narrow)
		auxv_prepend(stack, AT_SYSINFO, vdso->code + ((Elf32_Ehdr *)vdso->code)->e_entry);
}

bool layout_map(struct layout *layout, const struct stack *old, const struct handover *handover)
{
	struct vdso vdso = { .code = auxv_get(old, AT_SYSINFO_EHDR) };
	struct stack *stack = &layout->stack;
	struct elf_file program;
	struct places places;

	if (!elf_read(&program, handover->program.fd))
		return false;
	space.wide = program.wide;
	places = find_places(old);
	*stack = *old;
	stack->top = places.stack_top;

	/* Such a program is older than the bit that forbids execution. */
	if (!space.wide && !elf_segment(&program, PT_GNU_STACK))
		sys(personality, sys(personality, GET_PERSONALITY) | READ_IMPLIES_EXEC);
	if (!space.wide)
		vdso_exchange(&vdso);
	else if (!places.random)
		vdso_lift(&vdso);
	if (!map_files(layout, &program, &places))
		return false;
	vdso_put_down(&vdso);
	layout->vdso = vdso.narrow ? 0 : vdso.code;

	announce_vdso(stack, &vdso);
	auxv_set(stack, AT_PHDR, layout->program.table);
	auxv_set(stack, AT_PHENT, space.wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));
	auxv_set(stack, AT_PHNUM, program.count);
	auxv_set(stack, AT_ENTRY, layout->program.entry);
	stack_plan(stack, old, handover, places.random);
	return map_stack(stack, &program);
}

bool layout_announce(const struct layout *layout, int fd)
{
	const struct stack *stack = &layout->stack;
	__u64 auxv[2 * MAX_AUXV];
	struct prctl_mm_map map = {
		.start_code = layout->program.start_code,
		.end_code = layout->program.end_code,
		.start_data = layout->program.start_data,
		.end_data = layout->program.end_data,
		.start_brk = layout->heap,
		.brk = layout->heap,
		.start_stack = stack->pointer,
		.arg_start = stack->arguments,
		.arg_end = stack->environment,
		.env_start = stack->environment,
		.env_end = stack->path,
		.auxv = auxv,
		.auxv_size = auxv_write(auxv, stack),
		.exe_fd = fd,
	};

	if (!sys(prctl, PR_SET_MM, PR_SET_MM_MAP, &map, sizeof(map)))
		return true;
	exe_remember(fd);
	map.exe_fd = -1;
	return !sys(prctl, PR_SET_MM, PR_SET_MM_MAP, &map, sizeof(map));
}

void layout_finish(const struct layout *layout, const struct stack *old,
		   const struct handover *handover)
{
	uint64_t old_bottom = MIN(stack_bottom(old), page_down(old->pointer));

	stack_write(&layout->stack, old, handover);
	if (!space.wide)
		sys(munmap, old_bottom, old->top - old_bottom);
}
