// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * Coverage by line, function and branch: a profile's counts, matched to its file's DWARF line
 * tables.
 */
#include <dwarf.h>
#include <gelf.h>
#include <sys/param.h>

#include "base/error.h"
#include "base/search.h"
#include "profile/counts.h"
#include "symbols/image.h"
#include "symbols/split.h"

/* How often each byte ran from here on. Of the last instruction of a run, only the first counts. */
struct level {
	uint64_t offset;
	uint64_t count;
};

typedef ARRAY(struct level) levels_t;

struct finding {
	struct dstrace_coverage coverage;
	uint64_t place; /* of a branch; for a line, the body that has its code */
};

/* The code from a row of a line table up to the next. */
struct line_row {
	uint64_t address;
	uint64_t offset;
	uint64_t size;
	const char *file;
	unsigned int line;
};

struct survey {
	struct dstrace_profile *profile;
	struct image image;
	Dwarf_Die *unit; /* whose headings are being noted */
	levels_t levels;
	levels_t loose_ends; /* above 0 where code may have run more often */
	struct table paths;  /* by the address of libdw's name */
	struct table units_seen;
	struct table headings; /* a struct line_row for each function, by its address */
	const struct function *last_function;
	uint64_t body; /* tells that function from all others but its cold part */
	ARRAY(struct finding) findings;
};

/* The first @skip bytes of each range do not count. */
static bool build_levels(levels_t *levels, const struct dstrace_profile_count *ranges, size_t count,
			 uint64_t skip)
{
	for (const struct dstrace_profile_count *range = ranges; count--; range++) {
		if (!array_add(levels, ((struct level){ range->from + skip, range->count })) ||
		    !array_add(levels, ((struct level){ range->to + 1, -range->count })))
			return false;
	}
	array_sort(levels, compare_keys);
	for (size_t i = 1; i < levels->count; i++)
		levels->at[i].count += levels->at[i - 1].count;
	return true;
}

static bool may_lack_runs(const struct survey *survey, uint64_t offset)
{
	const struct level *level = array_floor(&survey->loose_ends, offset);

	return survey->profile->info.incomplete || (level && level->count);
}

/* The highest count from @start up to @end, or that at @start if they are equal. */
static uint64_t peak(const struct survey *survey, uint64_t start, uint64_t end)
{
	uint64_t most = 0;

	/* Of several levels at one offset, only the last is complete. */
	for (uint64_t at = MAX(end, start + 1) - 1;;) {
		const struct level *level = array_floor(&survey->levels, at);

		if (!level)
			return most;
		most = MAX(most, level->count);
		if (level->offset <= start)
			return most;
		at = level->offset - 1;
	}
}

/* The index of the first branch that was taken at or after @offset, which is not 0. */
static size_t branch_index(const struct survey *survey, uint64_t offset)
{
	const struct count_table *branches = &survey->profile->branches;
	const struct dstrace_profile_count *before = array_floor(&branches->sorted, offset - 1);

	return before ? before + 1 - branches->sorted.at : 0;
}

static void add(struct survey *survey, const struct line_row *row, uint64_t place,
		struct dstrace_coverage coverage)
{
	coverage.size = sizeof(coverage);
	coverage.file = row->file;
	coverage.line = row->line;
	if (!array_add(&survey->findings, ((struct finding){ coverage, place })))
		survey->profile->no_memory = true;
}

/* Where a function's name stands there may be no code, yet gcov counts its calls there. */
static void add_heading(struct survey *survey, const struct line_row *entry,
			const struct function *function, uint64_t calls)
{
	const struct line_row *heading = table_get(&survey->headings, function->start);
	struct dstrace_coverage coverage = { .type = DSTRACE_COVERAGE_LINE,
					     .count = calls,
					     .at_least = may_lack_runs(survey, entry->offset) };

	if (heading)
		add(survey, heading, survey->body, coverage);
	coverage.type = DSTRACE_COVERAGE_FUNCTION;
	coverage.function = function->name;
	add(survey, heading ? heading : entry, 0, coverage);
}

/* A loop that goes back to the first instruction is no call. */
static void add_function(struct survey *survey, const struct line_row *row,
			 const struct function *function)
{
	uint64_t calls = peak(survey, row->offset, row->offset);
	size_t after = branch_index(survey, row->offset + (function->end - function->start));

	for (size_t i = branch_index(survey, row->offset); i < after; i++) {
		const struct dstrace_profile_count *branch = &survey->profile->info.branches[i];
		enum block_end end;

		if (branch->to != row->offset)
			continue;
		end = profile_block(survey->profile, branch->from).end;
		if (end != BLOCK_CALL && end != BLOCK_INDIRECT_CALL)
			calls -= MIN(calls, branch->count);
	}
	add_heading(survey, row, function, calls);
}

static void add_branches(struct survey *survey, const struct line_row *row)
{
	struct block block = { .next = row->offset };

	for (;;) {
		struct dstrace_coverage coverage = { .type = DSTRACE_COVERAGE_BRANCH };

		block = profile_block(survey->profile, block.next);
		if (block.next == block.start || block.last >= row->offset + row->size)
			return;
		if (block.end != BLOCK_CONDITIONAL)
			continue;
		for (size_t i = branch_index(survey, block.last);
		     i < branch_index(survey, block.next); i++)
			coverage.count += survey->profile->info.branches[i].count;
		/* Only a run that went past the branch has its second byte. */
		coverage.not_taken = peak(survey, block.last + 1, block.last + 1);
		coverage.at_least = may_lack_runs(survey, block.last + 1);
		add(survey, row, block.last, coverage);
	}
}

static void enter_function(struct survey *survey, Dwarf_Die *unit, const struct line_row *row,
			   const struct function *function)
{
	const char *name =
		function ? functions_whole(&survey->image.functions, function)->name : "";

	survey->last_function = function;
	survey->body = dwarf_dieoffset(unit);
	for (; *name; name++)
		survey->body = hash_number(survey->body) + *name;
	/* The first row at its address is its own; later ones may be inlined code. */
	if (function && function->start == row->address && !function->is_part)
		add_function(survey, row, function);
}

static void add_row(struct survey *survey, Dwarf_Die *unit, const struct line_row *row)
{
	const struct function *function = functions_find(&survey->image.functions, row->address);

	if (function != survey->last_function)
		enter_function(survey, unit, row, function);
	add(survey, row, survey->body,
	    (struct dstrace_coverage){ .type = DSTRACE_COVERAGE_LINE,
				       .count = peak(survey, row->offset, row->offset + row->size),
				       .at_least = may_lack_runs(survey, row->offset) });
	if (row->size)
		add_branches(survey, row);
}

static const char *whole_path(struct survey *survey, Dwarf_Die *unit, const char *name)
{
	Dwarf_Attribute attribute;
	const char *folder;
	char *path;

	if (!name || *name == '/')
		return name;
	path = table_get(&survey->paths, (uintptr_t)name);
	if (path)
		return path;
	folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	/* A folder that is itself relative is already part of the name. */
	if (!folder || *folder != '/')
		return name;
	path = arena_alloc(&survey->profile->arena, strlen(folder) + strlen(name) + 2);
	if (!path || !table_put(&survey->paths, (uintptr_t)name, path)) {
		survey->profile->no_memory = true;
		return NULL;
	}
	stpcpy(stpcpy(stpcpy(path, folder), "/"), name);
	return path;
}

static int note_heading(Dwarf_Die *function, void *context)
{
	struct survey *survey = context;
	struct line_row *heading;
	Dwarf_Addr entry;
	const char *file;
	int line;

	if (!debug_entry_address(function, &entry) || dwarf_decl_line(function, &line) || line <= 0)
		return DWARF_CB_OK;
	file = whole_path(survey, survey->unit, debug_declaring_file(survey->unit, function));
	if (!file)
		return DWARF_CB_OK;
	heading = arena_alloc(&survey->profile->arena, sizeof(*heading));
	if (heading && table_put(&survey->headings, entry, heading))
		*heading = (struct line_row){ .file = file, .line = line };
	else
		survey->profile->no_memory = true;
	return DWARF_CB_OK;
}

static void note_headings(struct survey *survey, Dwarf_Die *unit)
{
	Dwarf_Die root = debug_info_entries(survey->image.debug, unit);

	if (table_get(&survey->units_seen, (uintptr_t)unit->addr))
		return;
	if (!table_put(&survey->units_seen, (uintptr_t)unit->addr, unit))
		survey->profile->no_memory = true;
	survey->unit = unit;
	dwarf_getfuncs(&root, note_heading, survey, 0);
}

static bool find_offset(Elf *elf, struct line_row *row)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
		    row->address - segment.p_vaddr < segment.p_filesz) {
			row->offset = segment.p_offset + (row->address - segment.p_vaddr);
			return true;
		}
	}
	return false;
}

/* UINT64_MAX past the end of the table. */
static uint64_t row_address(Dwarf_Lines *table, size_t index)
{
	Dwarf_Addr address;

	return dwarf_lineaddr(dwarf_onesrcline(table, index), &address) ? UINT64_MAX : address;
}

static void survey_range(struct survey *survey, struct unit_range *range)
{
	size_t first = 0, count;
	Dwarf_Lines *table;

	if (!lines_of_unit(&survey->image.lines, &range->unit, &table, &count))
		return;
	for (size_t high = count; first < high;) {
		size_t middle = first + (high - first) / 2;

		if (row_address(table, middle) < range->start)
			first = middle + 1;
		else
			high = middle;
	}
	for (size_t i = first; row_address(table, i) < range->end; i++) {
		Dwarf_Line *entry = dwarf_onesrcline(table, i);
		struct line_row row = { .address = row_address(table, i) };
		bool ends, statement;
		int line;

		row.size = MIN(row_address(table, i + 1), range->end) - row.address;
		if (dwarf_lineendsequence(entry, &ends) || ends || dwarf_lineno(entry, &line) ||
		    line <= 0 || dwarf_linebeginstatement(entry, &statement) ||
		    (!row.size && !statement) || !find_offset(survey->image.file.elf, &row))
			continue;
		row.line = line;
		row.file = whole_path(survey, &range->unit, dwarf_linesrc(entry, NULL, NULL));
		if (row.file)
			add_row(survey, &range->unit, &row);
	}
}

/* 0 if they tell of the same thing, which a function or a line can be in several places. */
static int compare_subjects(const struct dstrace_coverage *a, const struct dstrace_coverage *b)
{
	int order = a->file == b->file ? 0 : strcmp(a->file, b->file);

	if (!order)
		order = (int)a->type - (int)b->type;
	if (!order)
		order = (a->line > b->line) - (a->line < b->line);
	return order || !a->function ? order : strcmp(a->function, b->function);
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	int order = compare_subjects(&a->coverage, &b->coverage);

	return order ? order : compare_keys(&a->place, &b->place);
}

/* In a function, a line ran as often as its busiest part. Copies in other functions add to that. */
static void report_all(const struct survey *survey, dstrace_coverage_fn *report, void *context)
{
	const struct finding *next = survey->findings.at, *end = next + survey->findings.count;

	while (next < end) {
		struct dstrace_coverage total = next->coverage;
		uint64_t place = next->place, most = total.count;

		for (next++; next < end && total.type != DSTRACE_COVERAGE_BRANCH &&
			     !compare_subjects(&total, &next->coverage);
		     next++) {
			if (total.type == DSTRACE_COVERAGE_FUNCTION || next->place != place)
				most = 0;
			place = next->place;
			total.at_least |= next->coverage.at_least;
			if (next->coverage.count > most) {
				total.count += next->coverage.count - most;
				most = next->coverage.count;
			}
		}
		report(context, &total);
	}
}

static int take_survey(struct survey *survey, struct dstrace_error *error)
{
	struct dstrace_profile *profile = survey->profile;
	const struct dstrace_profile_info *info = &profile->info;
	int err = image_open(&survey->image, profile->object, &profile->trace->machine, error);
	uint64_t done = 0;

	if (err)
		return err;
	if (!build_levels(&survey->levels, info->ranges, info->range_count, 0) ||
	    !build_levels(&survey->loose_ends, info->loose_ends, info->loose_end_count, 1))
		return dstrace_no_memory(error);
	for (size_t i = 0; i < survey->image.lines.ranges.count; i++) {
		struct unit_range *range = &survey->image.lines.ranges.at[i];

		/* Each unit that has an inline function may claim the one copy that was kept. */
		if (range->start < done)
			continue;
		note_headings(survey, &range->unit);
		survey_range(survey, range);
		done = range->end;
	}
	if (profile->no_memory)
		return dstrace_no_memory(error);
	if (!survey->findings.count)
		return dstrace_fail(
			error, -ENODATA,
			"%s has no line tables. Build it with -g, install its debug file, or choose another --object.",
			profile->object->path);
	array_sort(&survey->findings, compare_findings);
	return 0;
}

int dstrace_profile_cover(struct dstrace_profile *profile, dstrace_coverage_fn *report,
			  void *context, struct dstrace_error *error)
{
	struct survey survey = { .profile = profile };
	int err;

	if (profile->info.sampled)
		return dstrace_fail(
			error, -ENOTSUP,
			"coverage needs an unbroken trace, and samples miss what ran between them. Record with -b pt, bts or emu.");
	err = take_survey(&survey, error);
	if (!err)
		report_all(&survey, report, context);
	free(survey.findings.at);
	free(survey.paths.slots);
	free(survey.units_seen.slots);
	free(survey.headings.slots);
	free(survey.levels.at);
	free(survey.loose_ends.at);
	image_close(&survey.image);
	return err;
}
