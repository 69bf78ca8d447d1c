// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <dwarf.h>
#include <string.h>
#include <sys/param.h>

#include "base/search.h"
#include "go/units.h"

/* libdw reads the lines of a whole unit at once, and has some state for each. */
#define FUNCTIONS_IN_UNIT 64

#define DWARF_VERSION 4
#define ADDRESS_SIZE  8
#define OFFSET_SIZE   4

/* Some code of an inlined call, or of a call inside that. */
struct go_piece {
	uint64_t call;
	uint64_t start; /* in the unit */
	uint64_t end;
};

enum abbreviation {
	UNIT = 1,
	FUNCTION,
	CALL,
};

void go_units_abbreviations(struct output *section)
{
	/* clang-format off */
	static const uint8_t abbreviations[] = {
		UNIT, DW_TAG_compile_unit, DW_CHILDREN_yes,
		DW_AT_language, DW_FORM_data1,
		DW_AT_low_pc, DW_FORM_addr,
		DW_AT_high_pc, DW_FORM_data8,
		DW_AT_stmt_list, DW_FORM_sec_offset,
		0, 0,
		FUNCTION, DW_TAG_subprogram, DW_CHILDREN_yes,
		DW_AT_name, DW_FORM_strp,
		DW_AT_low_pc, DW_FORM_addr,
		DW_AT_high_pc, DW_FORM_udata,
		DW_AT_decl_file, DW_FORM_udata,
		DW_AT_decl_line, DW_FORM_udata,
		0, 0,
		CALL, DW_TAG_inlined_subroutine, DW_CHILDREN_yes,
		DW_AT_name, DW_FORM_strp,
		DW_AT_ranges, DW_FORM_sec_offset,
		DW_AT_call_file, DW_FORM_udata,
		DW_AT_call_line, DW_FORM_udata,
		0, 0,
		0,
	};
	/* clang-format on */

	output_bytes(section, abbreviations, sizeof(abbreviations));
}

/* The unit's number for the file of the code at @offset, or 0. */
static uintptr_t file_at(struct go_units *units, const struct go_body *body, uint64_t offset)
{
	const struct go_value *file = go_sequence_at(&body->files, offset);
	const char *path = file ? go_table_path(body->table, &body->function, file->value) : NULL;
	uintptr_t number = path ? (uintptr_t)table_get(&units->file_numbers, (uintptr_t)path) : 0;

	if (number || !path)
		return number;
	number = units->file_numbers.count + 1;
	units->paths.no_memory |= !table_put(&units->file_numbers, (uintptr_t)path, (void *)number);
	output_bytes(&units->paths, path, strlen(path) + 1);
	/* It has no folder, time or size. */
	output_number(&units->paths, 0, 3);
	return number;
}

static int32_t line_at(const struct go_body *body, uint64_t offset)
{
	const struct go_value *line = go_sequence_at(&body->lines, offset);

	return line ? MAX(line->value, 0) : 0;
}

static void put_extended(struct output *program, uint8_t opcode, uint64_t operand, size_t size)
{
	output_bytes(program, (uint8_t[]){ 0, 1 + size, opcode }, 3);
	output_number(program, operand, size);
}

/* A row begins wherever the line or the file changes. */
static bool put_lines(struct go_units *units, const struct go_body *body)
{
	struct output *program = &units->program;
	uintptr_t last_file = 1;
	int64_t last_line = 1;
	bool sound = true;

	put_extended(program, DW_LNE_set_address, body->function.start, ADDRESS_SIZE);
	for (uint64_t at = 0, end; at < body->size; at = end) {
		const struct go_value *same_file = go_sequence_at(&body->files, at);
		uintptr_t file = file_at(units, body, at);
		int64_t line = file ? line_at(body, at) : 0;

		end = MIN(go_sequence_at(&body->lines, at)->end,
			  same_file ? same_file->end : UINT64_MAX);
		sound &= file || !line_at(body, at);
		if (file && file != last_file) {
			output_number(program, DW_LNS_set_file, 1);
			output_uleb(program, file);
			last_file = file;
		}
		output_number(program, DW_LNS_advance_line, 1);
		output_sleb(program, line - last_line);
		last_line = line;
		output_bytes(program, (uint8_t[]){ DW_LNS_copy, DW_LNS_advance_pc }, 2);
		output_uleb(program, end - at);
	}
	put_extended(program, DW_LNE_end_sequence, 0, 0);
	return sound;
}

static int compare_pieces(const void *left, const void *right)
{
	const struct go_piece *a = left, *b = right;

	return compare_keys(a, b) ?: compare_keys(&a->start, &b->start);
}

static void list_pieces(struct go_units *units, const struct go_body *body)
{
	uint64_t base = body->function.start - units->start, start = base;

	units->pieces.count = 0;
	for (size_t i = 0; i < body->innermost.count; i++) {
		uint64_t end = base + body->innermost.at[i].end;

		for (int32_t call = body->innermost.at[i].value; call >= 0;
		     call = body->calls.at[call].outer)
			units->ranges.no_memory |=
				!array_add(&units->pieces, ((struct go_piece){ call, start, end }));
		start = end;
	}
	array_sort(&units->pieces, compare_pieces);
}

static void put_ranges(struct go_units *units, uint64_t call)
{
	const struct go_piece *before = call ? array_floor(&units->pieces, call - 1) : NULL;
	const struct go_piece *at = before ? before + 1 : units->pieces.at;
	const struct go_piece *last = array_floor(&units->pieces, call);

	for (; last && at <= last; at++) {
		output_number(&units->ranges, at->start, ADDRESS_SIZE);
		while (at < last && at[1].start == at->end)
			at++;
		output_number(&units->ranges, at->end, ADDRESS_SIZE);
	}
	output_bytes(&units->ranges, (uint64_t[]){ 0, 0 }, 2 * sizeof(uint64_t));
}

/* NOLINTNEXTLINE(misc-no-recursion): go_body_read() limits the depth */
static void put_calls(struct go_units *units, const struct go_body *body, int32_t first)
{
	for (int32_t i = first; i >= 0; i = body->calls.at[i].next) {
		const struct go_call *call = &body->calls.at[i];

		output_uleb(&units->entries, CALL);
		output_number(&units->entries, call->name, OFFSET_SIZE);
		output_number(&units->entries, units->ranges.size, OFFSET_SIZE);
		output_uleb(&units->entries, file_at(units, body, call->site));
		output_uleb(&units->entries, line_at(body, call->site));
		put_ranges(units, i);
		put_calls(units, body, call->first_inner);
	}
	output_uleb(&units->entries, 0);
}

bool go_units_add(struct go_units *units, const struct go_body *body)
{
	const struct go_function *function = &body->function;

	if (!body->lines.count)
		return true;
	if (units->functions == FUNCTIONS_IN_UNIT)
		go_units_flush(units);
	if (!units->functions++)
		units->start = function->start;
	units->end = function->start + body->size;

	output_uleb(&units->entries, FUNCTION);
	output_number(&units->entries, function->name, OFFSET_SIZE);
	output_number(&units->entries, function->start, ADDRESS_SIZE);
	output_uleb(&units->entries, body->size);
	output_uleb(&units->entries, file_at(units, body, 0));
	output_uleb(&units->entries, function->line);
	list_pieces(units, body);
	put_calls(units, body, body->first_call);
	return put_lines(units, body);
}

static void put_line_table(struct go_units *units)
{
	/*
	 * Instructions of any length, rows that are statements, no special opcodes in use, the
	 * operands of the first nine standard ones, and no folders.
	 */
	static const uint8_t settings[] = { 1, 1, 1, 0, 1, 10, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0 };
	size_t header = sizeof(settings) + units->paths.size + 1;

	output_number(&units->line, 2 + OFFSET_SIZE + header + units->program.size, OFFSET_SIZE);
	output_number(&units->line, DWARF_VERSION, 2);
	output_number(&units->line, header, OFFSET_SIZE);
	output_bytes(&units->line, settings, sizeof(settings));
	output_move(&units->line, &units->paths);
	output_number(&units->line, 0, 1);
	output_move(&units->line, &units->program);
}

void go_units_flush(struct go_units *units)
{
	struct output unit = { 0 };

	if (!units->functions)
		return;
	output_number(&unit, DWARF_VERSION, 2);
	output_number(&unit, 0, OFFSET_SIZE); /* of the abbreviations */
	output_number(&unit, ADDRESS_SIZE, 1);
	output_uleb(&unit, UNIT);
	output_number(&unit, DW_LANG_Go, 1);
	output_number(&unit, units->start, ADDRESS_SIZE);
	output_number(&unit, units->end - units->start, sizeof(uint64_t));
	output_number(&unit, units->line.size, OFFSET_SIZE);
	output_move(&unit, &units->entries);
	output_uleb(&unit, 0);

	output_number(&units->info, unit.size, OFFSET_SIZE);
	output_move(&units->info, &unit);
	free(unit.at);
	put_line_table(units);
	free(units->file_numbers.slots);
	units->file_numbers = (struct table){ 0 };
	units->functions = 0;
}

void go_units_free(struct go_units *units)
{
	free(units->info.at);
	free(units->line.at);
	free(units->ranges.at);
	free(units->entries.at);
	free(units->paths.at);
	free(units->program.at);
	free(units->file_numbers.slots);
	free(units->pieces.at);
}
