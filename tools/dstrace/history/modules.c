// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli.h"
#include "folder.h"
#include "modules.h"

/* Libraries that only older spaces have are found when a thread is moved into them. */
#define VIEWS_AT_THE_START 512

const GElf_Phdr *module_segment(const struct module *module, uint32_t type)
{
	for_each_in(segment, &module->segments) {
		if (segment->p_type == type)
			return segment;
	}
	return NULL;
}

/* False if @mapping has none of the file's segments. */
static bool find_bias(const struct module *module, const struct dstrace_mapping *mapping,
		      uint64_t *bias)
{
	bool found = false;

	for_each_in(segment, &module->segments) {
		if (segment->p_type != PT_LOAD ||
		    segment->p_offset >= mapping->offset + (mapping->end - mapping->start) ||
		    segment->p_offset + segment->p_filesz <= mapping->offset)
			continue;
		*bias = mapping->start - mapping->offset + segment->p_offset - segment->p_vaddr;
		found = true;
		if (segment->p_flags & PF_X)
			break;
	}
	return found;
}

static bool read_elf(struct module *module, const struct dstrace_file *file)
{
	GElf_Phdr segment;

	module->size = file->size;
	module->bytes =
		mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file->fd, file->offset);
	if (module->bytes == MAP_FAILED)
		return false;
	module->elf = elf_memory(module->bytes, module->size);
	if (!gelf_getehdr(module->elf, &module->header))
		return false;
	for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
		if (segment.p_offset <= module->size &&
		    segment.p_filesz <= module->size - segment.p_offset)
			list_add(&module->segments, segment);
	}
	return true;
}

static void measure(struct module *module)
{
	module->start = UINT64_MAX;
	for_each_in(segment, &module->segments) {
		if (segment->p_type != PT_LOAD)
			continue;
		module->start = MIN(module->start, module->bias + segment->p_vaddr);
		module->end = MAX(module->end, module->bias + segment->p_vaddr + segment->p_memsz);
	}
}

/* At its own path GDB also finds the scripts and debug files that were installed with it. */
static char *give_path(const struct modules *modules, const struct module *module,
		       const struct dstrace_file *file)
{
	const char *recorded = module->recorded_path;
	char *name, *path;

	if (*recorded == '/' && file_holds(recorded, module->bytes, module->size)) {
		madvise(module->bytes, module->size, MADV_DONTNEED);
		return must(strdup(recorded));
	}
	name = must_print("%zu/%.200s", modules->all.count,
			  *recorded == '/' ? basename(recorded) : "linux-vdso.so.1");
	path = folder_add(name, file);
	free(name);
	return path;
}

static struct module *add_module(struct modules *modules, const struct dstrace_space *space,
				 const struct dstrace_mapping *mapping)
{
	struct dstrace_error error = DSTRACE_ERROR_INIT;
	struct module *module = must(calloc(1, sizeof(*module)));
	struct dstrace_file file;

	module->object = mapping->object;
	module->recorded_path = mapping->path;
	module->space = space;
	module->mapped_at = mapping->start;
	list_add(&modules->all, module);
	if (dstrace_space_open_file(modules->program->trace, space, mapping->start,
				    DSTRACE_FILE_PROGRAM, &file, &error)) {
		if (*mapping->path == '/')
			cli_warn_once(NULL, error.message);
		return NULL;
	}
	if (read_elf(module, &file) && find_bias(module, mapping, &module->bias)) {
		measure(module);
		module->path = give_path(modules, module, &file);
	}
	close(file.fd);
	if (module->path)
		return module;
	elf_end(module->elf);
	module->elf = NULL;
	return NULL;
}

struct module *modules_find(struct modules *modules, const struct dstrace_space *space,
			    uint64_t address)
{
	struct dstrace_mapping mapping;

	if (!dstrace_space_mapping(space, address, &mapping) || mapping.start > address ||
	    !mapping.path)
		return NULL;
	for_each_in(each, &modules->all) {
		struct module *module = *each;
		uint64_t bias;

		if (module->object != mapping.object)
			continue;
		if (!module->elf || !find_bias(module, &mapping, &bias))
			return NULL;
		if (bias == module->bias)
			return module;
	}
	return add_module(modules, space, &mapping);
}

static struct module *find_listed(const struct modules *modules, uint64_t start, uint64_t end)
{
	for_each_in(module, &modules->all) {
		if ((*module)->listed && (*module)->start < end && start < (*module)->end)
			return *module;
	}
	return NULL;
}

bool modules_agree(const struct modules *modules, const struct module *module, uint64_t address)
{
	return module ? module->listed : !find_listed(modules, address, address + 1);
}

void modules_list(struct modules *modules, struct module *module, uint64_t address)
{
	struct module *rival;

	while ((rival = module ? find_listed(modules, module->start, module->end)
			       : find_listed(modules, address, address + 1)))
		rival->listed = false;
	if (module)
		module->listed = true;
}

static bool has_tag(const struct module *module, int64_t tag, uint64_t bits)
{
	const GElf_Phdr *dynamic = module_segment(module, PT_DYNAMIC);
	Elf_Data *data = dynamic ? elf_getdata_rawchunk(module->elf, dynamic->p_offset,
							dynamic->p_filesz, ELF_T_DYN)
				 : NULL;
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		if (entry.d_tag == tag && (entry.d_un.d_val & bits) == bits)
			return true;
	}
	return false;
}

/* libc has an interpreter too. */
static bool is_executable(const struct module *module)
{
	return module->header.e_type == ET_EXEC || has_tag(module, DT_FLAGS_1, DF_1_PIE) ||
	       (module_segment(module, PT_INTERP) && !has_tag(module, DT_SONAME, 0));
}

static void take_space(struct modules *modules, const struct dstrace_space *space)
{
	struct dstrace_mapping mapping = { 0 };

	while (mapping.end != UINT64_MAX && dstrace_space_mapping(space, mapping.end, &mapping)) {
		struct module *module =
			mapping.path ? modules_find(modules, space, mapping.start) : NULL;

		if (!module || module->listed || find_listed(modules, module->start, module->end))
			continue;
		module->listed = true;
		modules->is_32_bit = module->header.e_machine == EM_386;
		if (!modules->executable && is_executable(module))
			modules->executable = module;
	}
}

void modules_gather(struct modules *modules, const struct program *program)
{
	modules->program = program;
	elf_version(EV_CURRENT);
	for (size_t age = 0; age < MIN(program->views, VIEWS_AT_THE_START); age++)
		take_space(modules, program_view(program, age).space);
}

size_t module_read(const struct module *module, uint64_t address, void *bytes, size_t size)
{
	for_each_in(segment, &module->segments) {
		uint64_t at = address - module->bias - segment->p_vaddr;

		if (segment->p_type != PT_LOAD || segment->p_flags & PF_W ||
		    at >= segment->p_filesz)
			continue;
		size = MIN(size, segment->p_filesz - at);
		memcpy(bytes, module->bytes + segment->p_offset + at, size);
		return size;
	}
	return 0;
}

size_t modules_read(const struct modules *modules, uint64_t address, void *bytes, size_t size)
{
	const struct module *module = find_listed(modules, address, address + 1);

	return module ? module_read(module, address, bytes, size) : 0;
}

/* GDB may have followed a link. */
static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

char *modules_debug_file(const struct modules *modules, const char *path)
{
	static unsigned int count;

	for_each_in(each, &modules->all) {
		const struct module *module = *each;
		struct dstrace_file file;
		char *name, *debug;

		if (!module->listed || !is_same_file(module->path, path) ||
		    dstrace_space_open_file(modules->program->trace, module->space,
					    module->mapped_at, DSTRACE_FILE_DEBUG, &file, NULL))
			continue;
		name = must_print("debug/%u", count++);
		debug = folder_add(name, &file);
		free(name);
		close(file.fd);
		return debug;
	}
	return NULL;
}
