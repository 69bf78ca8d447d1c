// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
/*
 * From FUNCTION, FUNCTION@FILE or START-END to a range for the module. A function
 * becomes an offset in its file, so the range is right wherever that is mapped.
 */
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/binary.h"
#include "base/error.h"
#include "base/kernel_address.h"
#include "debug/debug_info.h"
#include "keep/mapped_file.h"
#include "live/code_files.h"
#include "live/place_name.h"
#include "live/ranges.h"

struct function_search {
	const char *name;
	size_t length;
	struct dstrace_ioc_range *range;
	const struct dstrace_file_watcher *watcher;
	struct dstrace_error *error;
};

/* A name can have a version after an @. */
static bool is_named(const struct function_search *search, const char *name)
{
	return name && !strncmp(name, search->name, search->length) &&
	       (!name[search->length] || name[search->length] == '@');
}

static bool find_symbol(Elf *elf, const struct function_search *search, GElf_Sym *symbol)
{
	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		GElf_Shdr header;
		Elf_Data *data;

		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;
		data = elf_getdata(section, NULL);
		for (int i = 0; data && gelf_getsym(data, i, symbol); i++) {
			int type = GELF_ST_TYPE(symbol->st_info);

			if ((type == STT_FUNC || type == STT_GNU_IFUNC) &&
			    symbol->st_shndx != SHN_UNDEF &&
			    is_named(search, elf_strptr(elf, header.sh_link, symbol->st_name)))
				return true;
		}
	}
	return false;
}

static int take_symbol(struct function_search *search, const struct part *file, const char *path,
		       const GElf_Sym *symbol, uint64_t offset)
{
	if (GELF_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
		return dstrace_fail(search->error, -EINVAL,
				    "%s is chosen at run time among several functions of %s; "
				    "name the one that 'dstrace show' prints",
				    search->name, path);
	search->range->fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	if (search->range->fd < 0)
		return dstrace_fail(search->error, -errno, "cannot open %s: %s", path,
				    strerror(errno));
	search->range->start = offset;
	search->range->size = symbol->st_size ?: 1;
	search->range->flags |= DSTRACE_RANGE_IN_FILE;
	return 1;
}

/* 1 if the function is there. */
static int search_file(const struct part *file, int root, const char *path, void *argument)
{
	struct function_search *search = argument;
	struct debug_search where = debug_search_at(file, root, path, search->watcher);
	struct debug_info *debug = NULL;
	struct mapped_part mapped;
	uint64_t offset;
	GElf_Sym symbol;
	bool found;

	if (part_map_elf(file, &mapped))
		return 0;
	found = find_symbol(mapped.elf, search, &symbol);
	if (!found)
		debug = debug_info_open(mapped.elf, &where);
	for (Elf *const *table = debug ? debug_info_symbols(debug) : NULL;
	     table && *table && !found; table++)
		found = find_symbol(*table, search, &symbol);
	found = found && code_offset(mapped.elf, symbol.st_value, &offset);
	debug_info_close(debug);
	part_unmap(&mapped);
	return found ? take_symbol(search, file, path, &symbol, offset) : 0;
}

/* A function reaches to the next symbol. Those of modules are in no order. */
static int search_kernel(struct function_search *search)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	uint64_t start = 0, end = UINT64_MAX, address;
	char line[1024], name[sizeof(line)], type, *rest;

	while (file && !start && fgets(line, sizeof(line), file)) {
		address = parse_kernel_address(line, &rest);
		if (sscanf(rest, " %c %1023s", &type, name) == 2 && strchr("tT", type) &&
		    is_named(search, name))
			start = address;
	}
	if (start)
		rewind(file);
	while (start && fgets(line, sizeof(line), file)) {
		address = parse_kernel_address(line, &rest);
		if (address > start && address < end)
			end = address;
	}
	if (file)
		fclose(file);
	search->range->start = start;
	search->range->size = end - start;
	return start && end != UINT64_MAX;
}

static int resolve(const char *text, const char *command, pid_t pid,
		   const struct dstrace_recorder_options *options, struct dstrace_ioc_range *range,
		   struct dstrace_error *error)
{
	struct function_search search = { text, strcspn(text, "@"), range, options->watcher,
					  error };
	const char *file = text[search.length] ? text + search.length + 1 : NULL;
	int found = 0;

	if (parse_addresses(text, range))
		return range->size ? 0
				   : dstrace_fail(error, -EINVAL,
						  "the range %s is empty; END is the first address "
						  "after it",
						  text);
	if (file)
		found = visit_named_file(file, pid, search_file, &search, error);
	else if (command)
		found = visit_command_files(command, search_file, &search);
	else if (pid)
		found = visit_process_files(pid, search_file, &search);
	if (!found && !file && options->flags & DSTRACE_TRACE_KERNEL)
		found = search_kernel(&search);
	if (found)
		return found < 0 ? found : 0;

	return dstrace_fail(
		error, -EINVAL,
		"there is no function %.*s in %s; it may be inlined, stripped or "
		"mangled. Name one as 'nm' does, as FUNCTION@FILE if another file has "
		"it, or give START-END%s",
		(int)search.length, text,
		file		 ? file
		: command || pid ? "the program or its libraries"
				 : "the kernel",
		range->flags & DSTRACE_RANGE_STOP && (command || pid)
			? ". A count, as in NAME#1, also finds inlined and C++ functions"
			: "");
}

int ranges_resolve(const struct dstrace_recorder_options *options, const char *command, pid_t pid,
		   struct dstrace_ioc_attach *request, struct dstrace_error *error)
{
	size_t count = options->range_count + options->stop_count;
	int result = 0;

	if (count > DSTRACE_MAX_RANGES)
		return dstrace_fail(error, -EINVAL, "there can be at most %d ranges and stops",
				    DSTRACE_MAX_RANGES);
	ranges_close(request);
	for (size_t i = 0; i < count && !result; i++) {
		bool stop = i >= options->range_count;
		struct dstrace_ioc_range *range;

		if (stop && !stop_is_range(options, i - options->range_count))
			continue;
		range = &request->ranges[request->range_count++];
		*range = (struct dstrace_ioc_range){ .flags = stop ? DSTRACE_RANGE_STOP : 0 };
		result = resolve(stop ? options->stops[i - options->range_count]
				      : options->ranges[i],
				 command, pid, options, range, error);
	}
	return result;
}

void ranges_close(struct dstrace_ioc_attach *request)
{
	for (size_t i = 0; i < request->range_count; i++) {
		if (request->ranges[i].flags & DSTRACE_RANGE_IN_FILE)
			close(request->ranges[i].fd);
	}
	memset(request->ranges, 0, sizeof(request->ranges));
	request->range_count = 0;
}
