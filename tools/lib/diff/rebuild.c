// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <Zydis/Zydis.h>
#include <dstrace/diff.h>
#include <gelf.h>
#include <sys/param.h>

#include "base/search.h"
#include "diff/rebuild.h"
#include "diff/texts.h"
#include "symbols/sources.h"

/* The last of the functions of @build that have the stem @hash, or NULL. */
static const struct named_function *find_name(const struct build *build, uint64_t hash)
{
	const struct named_function *found = array_floor(&build->names, hash);

	return found && found->hash == hash ? found : NULL;
}

bool rebuild_is_plausible(const struct rebuild *rebuild)
{
	size_t own[2] = { 0 }, shared = 0;

	for (int side = 0; side < 2; side++) {
		const struct build *build = &rebuild->builds[side];

		for (size_t i = 0; i < build->names.count; i++) {
			const struct named_function *name = &build->names.at[i];

			/* Every program has start-up code, which has no size, and a PLT. */
			if (!name->function->sized || name->function->is_stub ||
			    name->function->is_part || !strcmp(name->function->name, "_start"))
				continue;
			own[side]++;
			shared += !side && find_name(&rebuild->builds[1], name->hash);
		}
	}
	return shared && 2 * shared > MIN(own[0], own[1]);
}

/* How many of the last parts of two paths are equal. */
static size_t common_parts(const char *a, const char *b)
{
	size_t i = strlen(a), j = strlen(b), parts = 0;

	while (i && j && a[--i] == b[--j])
		parts += a[i] == '/';
	return parts;
}

static size_t common_headings(const struct build_source *a, const struct build_source *b)
{
	size_t count = 0;

	for (size_t i = 0; i < a->headings.count; i++) {
		for (size_t j = 0; j < b->headings.count; j++)
			count += !strcmp(a->headings.at[i].name, b->headings.at[j].name);
	}
	return count;
}

static struct build_source *best_fit(const struct build *build, const struct build_source *source,
				     bool by_name)
{
	struct build_source *best = NULL;
	size_t most = 0;

	for (size_t i = 0; i < build->sources.count; i++) {
		struct build_source *other = build->sources.at[i];
		size_t fit = by_name ? common_parts(source->path, other->path)
				     : common_headings(source, other);

		if (fit > most) {
			most = fit;
			best = other;
		}
	}
	return best;
}

/* The file of the same name, or else the one that has its functions, as after a renaming. */
static struct build_source *closest(const struct build *build, const struct build_source *source)
{
	return best_fit(build, source, true) ?: best_fit(build, source, false);
}

static bool read_text(struct build *build, const struct build_source *source, text_t *text)
{
	struct dstrace_error warning = DSTRACE_ERROR_INIT;
	const struct dstrace_source *file = sources_find(
		&build->texts, &build->image, source->address,
		source->address ? source->name : source->path, build->machine, &warning);

	if (!file || file->state != DSTRACE_SOURCE_GOOD)
		return file;
	return text_split(text, file->text, file->text_size);
}

static void number_by_text(struct build_source *source, const text_t *text, uint64_t seed, int side)
{
	for (size_t i = 1; i < MIN(source->lines.count, text->count); i++) {
		size_t partner = text->at[i].partner;

		source->lines.at[i].id = partner ? hash_more(seed, side ? partner : i) : 0;
		source->lines.at[i].is_brace = text->at[i].is_brace;
	}
}

static void number_by_function(struct build_source *source)
{
	for (size_t i = 1; i < source->lines.count; i++) {
		const struct heading *heading = array_floor(&source->headings, i);

		if (source->lines.at[i].has_code)
			source->lines.at[i].id =
				heading ? hash_more(hash_string(heading->name), i - heading->line)
					: hash_more(0, i);
	}
}

static bool mark_shared_lines(struct build_source *const sources[2])
{
	struct table first = { 0 };
	bool ok = true;

	for (int side = 0; side < 2; side++) {
		for (size_t i = 0; ok && i < sources[side]->lines.count; i++) {
			struct source_line *line = &sources[side]->lines.at[i], *other;

			if (!line->id || !line->has_code)
				continue;
			if (!side)
				ok = table_put(&first, line->id, line);
			else if ((other = table_get(&first, line->id)))
				line->both_have_code = other->both_have_code = true;
		}
	}
	free(first.slots);
	return ok;
}

static bool match_sources(struct rebuild *rebuild, struct build_source *const sources[2])
{
	text_t texts[2] = { 0 };
	bool ok = read_text(&rebuild->builds[0], sources[0], &texts[0]) &&
		  read_text(&rebuild->builds[1], sources[1], &texts[1]);
	bool by_text = ok && texts[0].count && texts[1].count;

	ok = ok && (!by_text || texts_match(texts));
	for (int side = 0; side < 2; side++) {
		struct build_source *source = sources[side];

		source->matched = true;
		source->by_text = by_text;
		source->same_options = !strcmp(sources[0]->producer, sources[1]->producer);
		if (by_text)
			number_by_text(source, &texts[side], hash_string(sources[0]->path), side);
		else
			number_by_function(source);
		free(texts[side].at);
	}
	if (!sources[0]->same_options)
		rebuild->doubts |= DSTRACE_DIFF_OTHER_OPTIONS;
	if (!by_text)
		rebuild->doubts |= DSTRACE_DIFF_NO_TEXT;
	return ok && mark_shared_lines(sources);
}

const struct source_line *rebuild_line(struct rebuild *rebuild, int side,
				       const struct statement *statement)
{
	struct build_source *source = statement->source, *sources[2];

	if (!source->matched) {
		struct build_source *other = closest(&rebuild->builds[!side], source);

		sources[side] = source;
		sources[!side] = other;
		source->matched = true;
		if (other && !other->matched && closest(&rebuild->builds[side], other) == source &&
		    !match_sources(rebuild, sources))
			return NULL;
	}
	return &source->lines.at[statement->line];
}

static const char *code_of(Elf *elf, const struct function *function)
{
	uint64_t length = function->end - function->start;
	size_t size;
	const char *bytes = elf_rawfile(elf, &size);
	GElf_Phdr segment;

	for (int i = 0; bytes && gelf_getphdr(elf, i, &segment); i++) {
		uint64_t offset = segment.p_offset + (function->start - segment.p_vaddr);

		if (segment.p_type == PT_LOAD &&
		    function->start - segment.p_vaddr < segment.p_filesz && offset < size &&
		    length <= size - offset)
			return bytes + offset;
	}
	return NULL;
}

/* With lines, a condition may be another one: the lines show that its targets mean the same. */
static uint64_t hash_instructions(Elf *elf, const struct function *function, bool has_lines)
{
	uint64_t length = function->end - function->start, hash = hash_string(function->name);
	const char *code = function->sized ? code_of(elf, function) : NULL;
	bool is_32_bit = gelf_getclass(elf) == ELFCLASS32;
	ZydisDecodedInstruction insn;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder,
			 is_32_bit ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32 : ZYDIS_MACHINE_MODE_LONG_64,
			 is_32_bit ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
	for (uint64_t at = 0; at < length; at += insn.length) {
		uint64_t target;

		if (!code || ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, code + at,
								       length - at, &insn)))
			return 0;
		target = at + insn.length + insn.raw.imm[0].value.s;
		hash = hash_more(hash, insn.length);
		hash = hash_more(hash, has_lines ? (uint64_t)insn.meta.category : insn.mnemonic);
		if (insn.raw.imm[0].is_relative && target < length)
			hash = hash_more(hash, target);
	}
	return hash;
}

/* Sets the shape of @routine, which is 0 if its code cannot be read. False if there is no memory.
 */
static bool measure(struct rebuild *rebuild, int side, struct routine *routine)
{
	const struct function *function = routine->function;
	const struct build *build = &rebuild->builds[side];
	uint64_t lines = 0;

	for (size_t i = build_find_statement(build, function->start);
	     rebuild_has_lines(rebuild) && i < build->statements.count &&
	     build->statements.at[i].address < function->end;
	     i++) {
		const struct statement *statement = &build->statements.at[i];
		const struct source_line *line = rebuild_line(rebuild, side, statement);

		if (!line)
			return false;
		routine->has_lines = true;
		if (!line->is_brace)
			lines = hash_more(hash_more(lines, line->id),
					  statement->address - function->start);
	}
	routine->shape = hash_instructions(build->image.file.elf, function, routine->has_lines);
	if (routine->shape)
		routine->shape = hash_more(routine->shape, lines);
	return true;
}

const struct routine *rebuild_routine(struct rebuild *rebuild, int side,
				      const struct function *function)
{
	struct build *build = &rebuild->builds[side], *other = &rebuild->builds[!side];
	struct routine *routine = table_get(&build->routines, function->start);
	const struct named_function *last;
	bool alike = false;

	if (routine)
		return routine;
	routine = arena_alloc(&build->arena, sizeof(*routine));
	if (!routine || !table_put(&build->routines, function->start, routine))
		return NULL;
	routine->function = function;
	if (!measure(rebuild, side, routine))
		return NULL;
	last = find_name(other, function_stem(function->name));
	routine->in_both = last;
	for (size_t i = last ? last + 1 - other->names.at : 0;
	     i-- && other->names.at[i].hash == last->hash && !alike;) {
		struct routine namesake = { .function = other->names.at[i].function };

		if (!measure(rebuild, !side, &namesake))
			return NULL;
		alike = namesake.shape == routine->shape;
	}
	if (!alike)
		routine->shape = 0;
	return routine;
}
