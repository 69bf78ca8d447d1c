// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>
#include <sys/param.h>

#include "base/libc.h"
#include "base/sys.h"
#include "load/segments.h"

#define MMAP2_32 192

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares @at. */
#define for_each_load(at, elf)                                                                  \
	for (const Elf64_Phdr *at = (elf)->segments; at < (elf)->segments + (elf)->count; at++) \
		if (at->p_type == PT_LOAD)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The pages that a file takes, before it is moved. */
struct extent {
	uint64_t start;
	uint64_t size;
	uint64_t alignment;
};

static struct extent measure(const struct elf_file *elf)
{
	struct extent extent = { page_down(elf_segment(elf, PT_LOAD)->p_vaddr), 0, PAGE };

	for_each_load(at, elf)
	{
		extent.size = page_up(at->p_vaddr + at->p_memsz) - extent.start;
		if (powerof2(at->p_align))
			extent.alignment = MAX(extent.alignment, at->p_align);
	}
	return extent;
}

/* The kernel places a mapping as for a 32-bit program only if a 32-bit system call asks. */
uint64_t find_room(bool wide, uint64_t size, int fd)
{
	int flags = MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0);
	long address =
		wide ? sys(mmap, 0, size, PROT_NONE, flags, fd)
		     : sys_call_32(MMAP2_32, (uint64_t[]){ 0, size, PROT_NONE, flags, fd, 0 });

	if (failed(address))
		return 0;
	sys(munmap, address, size);
	return address;
}

/* Segments may share a page, which is then the later one's. @taken is where the earlier ones end.
 */
static bool map_pages(uint64_t start, uint64_t end, uint64_t taken, int protection, int fd,
		      uint64_t offset)
{
	int flags = MAP_PRIVATE | MAP_FIXED_NOREPLACE | (fd < 0 ? MAP_ANONYMOUS : 0);

	if (start == end)
		return true;
	if (start < taken)
		sys(munmap, start, taken - start);
	return (uint64_t)sys(mmap, start, end - start, protection, flags, fd, offset) == start;
}

static bool map_segment(int fd, const Elf64_Phdr *segment, uint64_t bias, uint64_t taken)
{
	uint64_t start = segment->p_vaddr + bias, filled = start + segment->p_filesz;
	uint64_t zeros = segment->p_filesz ? page_up(filled) : page_down(start);
	int execute = segment->p_flags & PF_X ? PROT_EXEC : 0;
	int protection = (segment->p_flags & PF_R ? PROT_READ : 0) |
			 (segment->p_flags & PF_W ? PROT_WRITE : 0) | execute;

	if (!map_pages(page_down(start), zeros, taken, protection, fd,
		       page_down(segment->p_offset)))
		return false;
	if (segment->p_memsz == segment->p_filesz)
		return true;
	if (segment->p_filesz && (protection & PROT_WRITE))
		memset((void *)filled, 0, zeros - filled);
	return map_pages(zeros, page_up(start + segment->p_memsz), taken,
			 PROT_READ | PROT_WRITE | execute, -1, 0);
}

static bool map_at(struct mapped *mapped, const struct elf_file *elf, uint64_t bias)
{
	uint64_t taken = 0;

	*mapped = (struct mapped){
		.bias = bias,
		.entry = elf->entry + bias,
		.table = bias,
		.start_code = UINT64_MAX,
	};
	for_each_load(at, elf)
	{
		uint64_t start = at->p_vaddr + bias, filled = start + at->p_filesz;

		if (!map_segment(elf->fd, at, bias, taken))
			return false;
		if (elf->table - at->p_offset < at->p_filesz)
			mapped->table = start + elf->table - at->p_offset;
		if (at->p_flags & PF_X) {
			mapped->start_code = MIN(mapped->start_code, start);
			mapped->end_code = filled;
		}
		mapped->start_data = start;
		mapped->end_data = filled;
		mapped->end = start + at->p_memsz;
		if (at->p_memsz)
			taken = page_up(mapped->end);
	}
	return true;
}

bool map_segments(struct mapped *mapped, const struct elf_file *elf, uint64_t base)
{
	struct extent extent = measure(elf);

	if (!elf->movable)
		return map_at(mapped, elf, 0);
	base = base ?: find_room(elf->wide, extent.size, elf->fd);
	return base &&
	       map_at(mapped, elf,
		      page_down((base & -extent.alignment) - elf_segment(elf, PT_LOAD)->p_vaddr));
}

bool map_loader(struct mapped *mapped, const struct elf_file *elf)
{
	struct extent extent = measure(elf);
	uint64_t base = find_room(elf->wide, extent.size, elf->fd);

	return base && map_at(mapped, elf, base - extent.start);
}
