// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <zstd.h>

#include "base/array.h"
#include "base/binary.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/kernel_address.h"
#include "base/search.h"
#include "perf_write/save_generated.h"
#include "perf_write/save_kernel.h"
#include "perf_write/save_memory.h"

struct kernel_range {
	uint64_t start;
	uint64_t length;
	char name[64];
};

struct compressor {
	struct sink *sink;
	generated_list *generated;
	ZSTD_CCtx *context;
	ZSTD_outBuffer output;
	char bytes[NOTE_BYTES_MAX];
};

static FILE *open_under(const char *root, const char *name)
{
	char path[PATH_MAX];

	(void)snprintf(path, sizeof(path), "%s/%s", root, name);
	return fopen(path, "re");
}

static void compress(struct compressor *to, const char *text, size_t size, ZSTD_EndDirective mode)
{
	ZSTD_inBuffer input = { text, size, 0 };
	bool done = false;

	while (!done) {
		size_t left = ZSTD_compressStream2(to->context, &to->output, &input, mode);

		if (ZSTD_isError(left)) {
			to->sink->failure = -ENOMEM;
			return;
		}
		done = mode == ZSTD_e_end ? !left : input.pos == size;
		if (to->output.pos == to->output.size || (done && mode == ZSTD_e_end)) {
			sink_put_bytes_note(to->sink, NOTE_KALLSYMS, to->bytes, to->output.pos);
			to->output.pos = 0;
		}
	}
}

/* Saves the lines that name code, and finds the kernel's own. Hidden addresses read as 0. */
static void save_symbols(struct compressor *to, FILE *kallsyms, struct kernel_range *text)
{
	char *line = NULL;
	size_t room = 0;
	ssize_t length;

	while ((length = getline(&line, &room, kallsyms)) > 0) {
		char *rest;
		uint64_t address = parse_kernel_address(line, &rest);

		if (!address || rest[0] != ' ' || !rest[1] || !strchr("tTwW", rest[1]))
			continue;
		if (!strcmp(rest + 2, " _text\n"))
			text->start = address;
		else if (!strcmp(rest + 2, " _etext\n") && text->start && address > text->start)
			text->length = address - text->start;
		generated_note(to->generated, to->sink, address, rest + 2 + (rest[2] == ' '));
		/* Padding before a function, which would double the size. */
		if (strncmp(rest + 2, " __pfx_", strlen(" __pfx_")) != 0)
			compress(to, line, length, ZSTD_e_continue);
	}
	if (text->length)
		compress(to, "", 0, ZSTD_e_end);
	free(line);
}

static void read_build_id(struct build_id *id, const char *root)
{
	FILE *file = open_under(root, "sys/kernel/notes");
	char notes[4096];

	if (!file)
		return;
	build_id_from_notes(id, notes, fread(notes, 1, sizeof(notes), file), 4);
	(void)fclose(file);
}

static void save_range(struct sink *sink, const struct kernel_range *range, uint64_t offset,
		       const struct build_id *id)
{
	static const struct dstrace_origin kernel = { .pid = -1, .cpu = -1 };
	struct mmap2_record record = {
		.range = { kernel.pid, kernel.tid, range->start, range->length, offset },
		.build_id_size = id->size,
		.prot = PROT_READ | PROT_EXEC,
	};

	memcpy(record.build_id, id->bytes, sizeof(record.build_id));
	sink_index_next(sink);
	sink_put_event(sink, &kernel, PERF_RECORD_MMAP2,
		       PERF_RECORD_MISC_KERNEL | (id->size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0),
		       &record, sizeof(record), range->name);
}

/* A line is: name, size, use count, users, state, address. */
static bool parse_module(char *line, struct kernel_range *module)
{
	char *fields[6];

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		fields[i] = strsep(&line, " ");
	if (!fields[5])
		return false;
	(void)snprintf(module->name, sizeof(module->name), "[%s]", fields[0]);
	module->length = strtoull(fields[1], NULL, 10);
	module->start = parse_kernel_address(fields[5], &line);
	return module->start;
}

static void save_modules(struct sink *sink, const char *root, int kcore)
{
	FILE *file = open_under(root, "proc/modules");
	ARRAY(struct kernel_range) modules = { 0 };
	const struct build_id none = { 0 };
	struct kernel_range module;
	char *line = NULL;
	size_t room = 0;

	/* A kernel that cannot load modules has no such file. */
	if (!file)
		return;
	while (getline(&line, &room, file) > 0) {
		if (parse_module(line, &module) && !array_add(&modules, module))
			sink->failure = -ENOMEM;
	}
	array_sort(&modules, compare_keys);
	for (size_t i = 0; i < modules.count; i++) {
		struct kernel_range *range = &modules.at[i];

		/* The size includes data, which newer kernels keep apart from the code. */
		if (i + 1 < modules.count && range->length > range[1].start - range->start)
			range->length = range[1].start - range->start;
		save_range(sink, range, 0, &none);
		save_kernel_memory(sink, kcore, range->start, range->length);
	}
	free(modules.at);
	free(line);
	(void)fclose(file);
}

static int save_kallsyms(struct sink *sink, FILE *kallsyms, generated_list *generated,
			 struct kernel_range *text, struct dstrace_error *error)
{
	struct compressor *to = malloc(sizeof(*to));
	ZSTD_CCtx *context = ZSTD_createCCtx();
	int err = 0;

	if (to && context) {
		to->sink = sink;
		to->generated = generated;
		to->context = context;
		to->output = (ZSTD_outBuffer){ to->bytes, sizeof(to->bytes), 0 };
		/* Damage must not turn into wrong names. */
		ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
		save_symbols(to, kallsyms, text);
	} else {
		err = dstrace_no_memory(error);
	}
	ZSTD_freeCCtx(context);
	free(to);
	return err;
}

static int save_from(struct sink *sink, const char *root, int kcore, bool with_code,
		     struct dstrace_error *error)
{
	/* perf relocates by the symbol that follows the name, whose address is the offset. */
	struct kernel_range text = { .name = PATH_KERNEL "_text" };
	FILE *kallsyms = open_under(root, "proc/kallsyms");
	generated_list generated = { 0 };
	struct build_id id = { 0 };
	int err;

	if (!kallsyms)
		return dstrace_fail(
			error, -errno,
			"cannot read /proc/kallsyms: %s. Kernel code will have no names.",
			strerror(errno));
	err = save_kallsyms(sink, kallsyms, &generated, &text, error);
	(void)fclose(kallsyms);
	if (text.length) {
		read_build_id(&id, root);
		save_range(sink, &text, text.start, &id);
		save_modules(sink, root, with_code ? kcore : -1);
	}
	/* These come last, since they may lie in what seems to be a module's range. */
	generated_save(&generated, sink, kcore, with_code);
	if (err)
		return err;
	if (!text.length)
		return dstrace_fail(
			error, -EPERM,
			"/proc/kallsyms hides its addresses, so kernel code will have no names. Record as root, with the sysctl kernel.kptr_restrict below 2.");
	if (with_code && !save_kernel_memory(sink, kcore, text.start, text.length))
		return dstrace_fail(
			error, -EPERM,
			"cannot read /proc/kcore, so what the kernel ran will be shown as gaps. Record as root, on a kernel that is not locked down, or use -b bts.");
	return 0;
}

/* What was patched or loaded before this moment may have been saved, and may not. */
static void save_time_of_copy(struct sink *sink)
{
	uint64_t time = clock_in_ns(CLOCK_MONOTONIC);

	sink_index_next(sink);
	sink_put_note(sink, NULL, (unsigned int)NOTE_KERNEL_COPIED, &time, sizeof(time));
}

int save_kernel(struct sink *sink, const char *root, bool with_code, struct dstrace_error *error)
{
	FILE *kcore = open_under(root, "proc/kcore");
	int err = save_from(sink, root, kcore ? fileno(kcore) : -1, with_code, error);

	if (kcore)
		(void)fclose(kcore);
	save_time_of_copy(sink);
	return err;
}
