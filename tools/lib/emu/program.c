// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "emu/program.h"

#define BLANKS " \t"

static bool may_execute(const char *path, struct stat *file)
{
	return !stat(path, file) && S_ISREG(file->st_mode) && !eaccess(path, X_OK);
}

static bool gains_privilege(const char *path, const struct stat *file)
{
	const mode_t set_group = S_ISGID | S_IXGRP;
	struct statvfs mount;

	if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) > 0 ||
	    (!statvfs(path, &mount) && (mount.f_flag & ST_NOSUID)))
		return false;
	return ((file->st_mode & S_ISUID) && file->st_uid != geteuid()) ||
	       ((file->st_mode & set_group) == set_group && file->st_gid != getegid()) ||
	       (geteuid() && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool read_script(int fd, struct script *script)
{
	ssize_t size = pread(fd, script->line, SCRIPT_LINE_SIZE, 0);
	char *end, *name, *rest;

	if (size < 2 || memcmp(script->line, "#!", 2) != 0)
		return false;
	script->line[size] = '\0';
	end = strchrnul(script->line, '\n');
	name = script->line + 2 + strspn(script->line + 2, BLANKS);
	rest = name + strcspn(name, BLANKS "\n");
	/* The kernel will cut an argument short, but not a name. */
	if (rest == name || rest == script->line + SCRIPT_LINE_SIZE)
		return false;
	if (end == script->line + SCRIPT_LINE_SIZE)
		end--;
	while (end > rest && strchr(BLANKS, end[-1]))
		end--;
	*end = '\0';

	script->interpreter = name;
	script->argument = rest < end ? rest + strspn(rest, BLANKS) : NULL;
	*rest = '\0';
	return true;
}

static bool read_segment(int fd, bool wide, off_t offset, Elf64_Phdr *segment)
{
	Elf32_Phdr narrow;

	if (wide)
		return pread(fd, segment, sizeof(*segment), offset) == sizeof(*segment);
	if (pread(fd, &narrow, sizeof(narrow), offset) != sizeof(narrow))
		return false;
	*segment = (Elf64_Phdr){ .p_type = narrow.p_type, .p_offset = narrow.p_offset };
	return true;
}

/* Whether the headers are all there, and the dynamic loader if it names one. */
static bool can_load(int fd, bool wide, off_t offset, size_t count, size_t size)
{
	if (size != (wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)))
		return false;
	for (size_t i = 0; i < count; i++) {
		char loader[PATH_MAX + 1] = "";
		Elf64_Phdr segment;
		struct stat file;

		if (!read_segment(fd, wide, offset + i * size, &segment))
			return false;
		if (segment.p_type == PT_INTERP &&
		    (pread(fd, loader, PATH_MAX, segment.p_offset) < 0 ||
		     !may_execute(loader, &file)))
			return false;
	}
	return count;
}

static enum program_kind read_elf(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} elf;

	if (pread(fd, &elf, sizeof(elf), 0) != sizeof(elf) ||
	    memcmp(elf.wide.e_ident, ELFMAG, SELFMAG) != 0 ||
	    (elf.wide.e_type != ET_EXEC && elf.wide.e_type != ET_DYN))
		return PROGRAM_OTHER;
	if (elf.wide.e_machine == EM_X86_64 && elf.wide.e_ident[EI_CLASS] == ELFCLASS64 &&
	    can_load(fd, true, elf.wide.e_phoff, elf.wide.e_phnum, elf.wide.e_phentsize))
		return PROGRAM_64;
	if (elf.narrow.e_machine == EM_386 && elf.narrow.e_ident[EI_CLASS] == ELFCLASS32 &&
	    can_load(fd, false, elf.narrow.e_phoff, elf.narrow.e_phnum, elf.narrow.e_phentsize))
		return PROGRAM_32;
	return PROGRAM_OTHER;
}

void program_examine(struct program *program, const char *path)
{
	struct stat file;

	*program = (struct program){ .kind = PROGRAM_OTHER, .path = path };
	while (program->script_count <= MAX_SCRIPTS && may_execute(program->path, &file)) {
		struct script *script = &program->scripts[program->script_count];
		int fd = open(program->path, O_RDONLY | O_CLOEXEC);
		bool is_script = fd >= 0 && read_script(fd, script);

		if (!is_script && gains_privilege(program->path, &file))
			program->kind = PROGRAM_PRIVILEGED;
		else if (!is_script && fd >= 0)
			program->kind = read_elf(fd);
		if (fd >= 0)
			close(fd);
		if (!is_script)
			return;
		program->path = script->interpreter;
		program->script_count++;
	}
}
