// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * A stub jumps through a slot of the GOT, and the relocation of that slot names the function.
 * Stubs stand side by side in tables, which may begin with code that they share.
 *
 * A function that is only a tail call through the GOT has the same code as a stub. So a table
 * must fill its section, or use a slot that only stubs use; and what has a symbol or an unwind
 * entry of its own is a function.
 */
#include <elfutils/libdw.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/search.h"
#include "plt/got.h"
#include "plt/segments.h"
#include "plt/stub_code.h"
#include "symbols/plt.h"

#define SHARED_NAME    "(shared)"
#define LONGEST_SHARED 64
#define THUNK_SIZE     48
#define ALIGNMENT      4

struct stub {
	struct stub_code code;
	const struct got_slot *slot; /* NULL in a lazy stub, and in the shared code */
	bool is_shared;
};

struct survey {
	Elf *elf;
	Dwarf_CFI *cfi;
	const struct functions *functions;
	struct functions ifuncs; /* the names belong to @functions */
	struct got got;
	ARRAY(struct code_area) areas;
	uint64_t ebx;
	ARRAY(struct stub) stubs;
	bool no_memory;
};

static bool has_own_entry(Dwarf_CFI *cfi, uint64_t start, uint64_t end)
{
	Dwarf_Addr from = 0, to = 0;
	Dwarf_Frame *frame;

	if (!cfi || dwarf_cfi_addrframe(cfi, start, &frame))
		return false;
	dwarf_frame_info(frame, &from, &to, NULL);
	free(frame);
	return from == start && to == end;
}

bool is_whole_function(Elf *elf, uint64_t start, uint64_t end)
{
	Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
	bool is_whole = has_own_entry(cfi, start, end);

	if (cfi)
		dwarf_cfi_end(cfi);
	return is_whole;
}

/* mold gives its stubs symbols, as NAME$plt and NAME$pltgot. */
static bool is_of_mold(const struct function *function)
{
	return strstr(function->name, "$plt");
}

static bool is_function(const struct survey *survey, const struct stub *stub)
{
	const struct function *symbol = functions_find(survey->functions, stub->code.start);

	if (stub->slot && stub->slot->kind == SLOT_OF_PLT)
		return false;
	/* Where an ifunc's address is taken, lld moves its symbol to the stub, with no size. */
	if (symbol && !is_of_mold(symbol) &&
	    (symbol->sized ||
	     (symbol->start == stub->code.start && stub->slot && stub->slot->kind == SLOT_SHARED)))
		return true;
	return stub->slot && has_own_entry(survey->cfi, stub->code.start, stub->code.last);
}

static bool read_stub(const struct survey *survey, const struct code_area *area, uint64_t address,
		      struct stub *stub)
{
	*stub = (struct stub){ 0 };
	if (!stub_code_read(area, address, survey->ebx, &stub->code))
		return false;
	stub->slot = got_find(&survey->got, stub->code.slot);
	return (stub->slot || !stub->code.slot) && !is_function(survey, stub);
}

/* What a run of stubs shows of itself. */
struct run {
	uint64_t start, shared, end;
	uint64_t lowest; /* target of a direct branch */
	size_t lazy, of_plt, of_ifuncs;
};

static void note_stub(const struct survey *survey, const struct code_area *area,
		      const struct stub *stub, struct run *run)
{
	bool of_plt = stub->slot && stub->slot->kind == SLOT_OF_PLT;
	/* mold has no lazy stubs: a slot that is not bound yet leads to the shared code. */
	uint64_t shared = stub->code.shared
				  ?: of_plt ? segment_word(survey->elf, stub->code.slot)
					    : 0;

	if (shared >= area->start && shared < run->shared && run->start - shared <= LONGEST_SHARED)
		run->shared = shared;
	if (stub->code.shared && stub->code.shared < run->lowest)
		run->lowest = stub->code.shared;
	run->end = stub->code.end;
	run->lazy += !stub->slot;
	run->of_plt += of_plt;
	run->of_ifuncs += stub->slot && stub->slot->kind == SLOT_OF_IFUNC;
}

static void add_shared(struct survey *survey, uint64_t start, uint64_t end)
{
	struct stub stub = { .code = { .start = start, .end = end }, .is_shared = true };

	if (start < end)
		survey->no_memory |= !array_add(&survey->stubs, stub);
}

/* In a static program, lld gives the thunk of its retpolines a section to itself. */
static void add_lone_shared(struct survey *survey, const struct code_area *table, uint64_t address)
{
	for (size_t i = 0; i < survey->areas.count; i++) {
		const struct code_area *area = &survey->areas.at[i];
		struct stub stub;

		if (area != table && area->start == address && area->end - address <= THUNK_SIZE &&
		    !read_stub(survey, area, address, &stub))
			add_shared(survey, area->start, area->end);
	}
}

/* Takes the table whose first stub is at @start. Returns its end, or 0 if there is none. */
static uint64_t take_table(struct survey *survey, const struct code_area *area, uint64_t start)
{
	struct run run = { .start = start, .shared = start, .end = start, .lowest = UINT64_MAX };
	size_t before = survey->stubs.count;
	struct stub stub;

	while (read_stub(survey, area, run.end, &stub)) {
		note_stub(survey, area, &stub, &run);
		survey->no_memory |= !array_add(&survey->stubs, stub);
	}
	if (!run.of_plt && run.of_ifuncs < 2 && !(run.lazy > 1 && run.shared < start) &&
	    !(run.shared == area->start && run.end == area->end)) {
		survey->stubs.count = before;
		return 0;
	}
	add_shared(survey, run.shared, start);
	add_lone_shared(survey, area, run.lowest);
	return run.end;
}

/* Looks for tables that begin within @reach bytes of an area's start, or of another table. */
static void search(struct survey *survey, uint64_t ebx, uint64_t reach)
{
	survey->ebx = ebx;
	survey->stubs.count = 0;
	for (size_t i = 0; i < survey->areas.count; i++) {
		const struct code_area *area = &survey->areas.at[i];

		for (uint64_t from = area->start, at = from;
		     at < area->end && at - from <= reach;) {
			uint64_t end = take_table(survey, area, at);

			from = end ?: from;
			at = end ?: (at | (ALIGNMENT - 1)) + 1;
		}
	}
}

static size_t count_stubs(const struct survey *survey, enum slot_kind kind)
{
	size_t count = 0;

	for (size_t i = 0; i < survey->stubs.count; i++)
		count += survey->stubs.at[i].slot && survey->stubs.at[i].slot->kind == kind;
	return count;
}

/* Position-independent stubs of 32 bits count from %ebx. Linkers differ in which GOT that holds. */
static uint64_t find_ebx(struct survey *survey)
{
	uint64_t best = survey->got.base;
	size_t most;

	search(survey, best, LONGEST_SHARED);
	most = survey->stubs.count;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(survey->elf, section));) {
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_WRITE) ||
		    header.sh_type != SHT_PROGBITS)
			continue;
		search(survey, header.sh_addr, LONGEST_SHARED);
		if (survey->stubs.count > most) {
			most = survey->stubs.count;
			best = header.sh_addr;
		}
	}
	return best;
}

/* All the code is read only if stubs are missing, as when a linker script puts them in .text. */
static void find_stubs(struct survey *survey)
{
	uint64_t ebx = word_size(survey->elf) == 4 ? find_ebx(survey) : 0;
	size_t of_plt = 0, of_ifuncs = 0;

	for (size_t i = 0; i < survey->got.slots.count; i++) {
		of_plt += survey->got.slots.at[i].kind == SLOT_OF_PLT;
		of_ifuncs += survey->got.slots.at[i].kind == SLOT_OF_IFUNC;
	}
	search(survey, ebx, LONGEST_SHARED);
	if (count_stubs(survey, SLOT_OF_PLT) < of_plt || (of_ifuncs && !survey->stubs.count))
		search(survey, ebx, UINT64_MAX);
	array_sort(&survey->stubs, compare_keys);
}

static void add_area(struct survey *survey, uint64_t start, uint64_t size)
{
	struct code_area area = { start, start + size, segment_bytes(survey->elf, start, size),
				  word_size(survey->elf) == 4 };

	if (area.bytes && area.end < UINT64_MAX - ALIGNMENT)
		survey->no_memory |= !array_add(&survey->areas, area);
}

static void find_areas(struct survey *survey)
{
	GElf_Phdr segment;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(survey->elf, section));) {
		if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR))
			add_area(survey, header.sh_addr, header.sh_size);
	}
	if (survey->areas.count)
		return;
	for (int i = 0; gelf_getphdr(survey->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			add_area(survey, segment.p_vaddr, segment.p_filesz);
	}
}

static const char *name_at(const struct functions *functions, uint64_t address)
{
	const struct function *function = functions_find(functions, address);

	return function && function->start == address && !is_of_mold(function) ? function->name
									       : NULL;
}

/* NULL for an ifunc that has no symbol. */
static const char *target_of(const struct survey *survey, const struct stub *stub)
{
	const struct got_slot *slot = stub->slot;

	if (!slot)
		return SHARED_NAME;
	return slot->name ?: name_at(&survey->ifuncs, slot->resolver)
		       ?: name_at(survey->functions, stub->code.start)
			  ?: name_at(survey->functions, slot->resolver);
}

/* A lazy stub is named after the slot that leads to it until that is bound. */
static void match_lazy_stubs(struct survey *survey)
{
	for (size_t i = 0; i < survey->got.slots.count; i++) {
		const struct got_slot *slot = &survey->got.slots.at[i];
		uint64_t address =
			slot->kind == SLOT_SHARED ? 0 : segment_word(survey->elf, slot->address);
		struct stub *stub = array_floor(&survey->stubs, address);

		if (stub && stub->code.start == address && !stub->slot && !stub->is_shared)
			stub->slot = slot;
	}
}

/* Whether @stub is the lazy half of the one before it. */
static bool continues(const struct stub *stub)
{
	return !stub->code.slot && !stub->is_shared && stub[-1].code.slot &&
	       stub[-1].code.last == stub->code.start;
}

static bool name_stubs(struct survey *survey, struct functions *named)
{
	match_lazy_stubs(survey);
	for (size_t i = 0; i < survey->stubs.count; i++) {
		const struct stub *stub = &survey->stubs.at[i];
		const char *target = target_of(survey, stub);
		char name[4096];

		if (i && continues(stub)) {
			named->list.at[named->list.count - 1].end = stub->code.end;
			continue;
		}
		/* The second form is that of binutils and GDB. */
		if (target)
			(void)snprintf(name, sizeof(name), "%.4000s@plt", target);
		else
			(void)snprintf(name, sizeof(name), "*ABS*+%#" PRIx64 "@plt",
				       stub->slot->resolver);
		if (!functions_add(named,
				   (struct function){ .start = stub->code.start,
						      .end = stub->code.end,
						      .name = name,
						      .sized = true,
						      .is_stub = true },
				   sizeof(name)))
			return false;
	}
	return true;
}

static bool replace_symbols(struct functions *functions, const struct functions *stubs)
{
	size_t kept = 0;

	for (size_t i = 0; i < functions->list.count; i++) {
		if (!functions_find(stubs, functions->list.at[i].start))
			functions->list.at[kept++] = functions->list.at[i];
	}
	functions->list.count = kept;
	for (size_t i = 0; i < stubs->list.count; i++) {
		if (!functions_add(functions, stubs->list.at[i], strlen(stubs->list.at[i].name)))
			return false;
	}
	return true;
}

bool functions_add_plt(struct functions *functions, Elf *elf)
{
	struct survey survey = { .elf = elf, .functions = functions };
	struct functions stubs = { 0 };
	bool fits;

	for (size_t i = 0; i < functions->list.count; i++) {
		if (functions->list.at[i].is_ifunc)
			survey.no_memory |= !array_add(&survey.ifuncs.list, functions->list.at[i]);
	}
	functions_sort(&survey.ifuncs);
	functions_sort(functions);
	survey.no_memory |= !got_read(&survey.got, elf);
	if (survey.got.slots.count) {
		survey.cfi = dwarf_getcfi_elf(elf);
		find_areas(&survey);
		find_stubs(&survey);
	}
	fits = !survey.no_memory && name_stubs(&survey, &stubs) &&
	       replace_symbols(functions, &stubs);
	functions_sort(functions);

	if (survey.cfi)
		dwarf_cfi_end(survey.cfi);
	functions_free(&stubs);
	functions_free(&survey.ifuncs);
	free(survey.got.slots.at);
	free(survey.areas.at);
	free(survey.stubs.at);
	return fits;
}
