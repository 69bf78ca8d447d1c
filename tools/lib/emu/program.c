// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/pool.h"
#include "emu/program.h"

static bool read_at(int fd, void *to, size_t size, uint64_t offset)
{
	return syscall(SYS_pread64, fd, to, size, offset) == (long)size;
}

static bool may_execute(int folder, const char *path, struct statx *file)
{
	/* The first of the two is as new as Linux 5.8. */
	return !syscall(SYS_statx, folder, path, 0, STATX_BASIC_STATS, file) &&
	       S_ISREG(file->stx_mode) &&
	       (!syscall(SYS_faccessat2, folder, path, X_OK, AT_EACCESS) ||
		!syscall(SYS_faccessat, folder, path, X_OK));
}

/* In place, so from the last to the first. */
static void widen_segments(struct elf_file *elf)
{
	for (size_t i = elf->count; i--;) {
		Elf32_Phdr narrow;

		memcpy(&narrow, (char *)elf->segments + i * sizeof(narrow), sizeof(narrow));
		elf->segments[i] = (Elf64_Phdr){
			.p_type = narrow.p_type,
			.p_flags = narrow.p_flags,
			.p_offset = narrow.p_offset,
			.p_vaddr = narrow.p_vaddr,
			.p_filesz = narrow.p_filesz,
			.p_memsz = narrow.p_memsz,
			.p_align = narrow.p_align,
		};
	}
}

static bool can_map(const struct elf_file *elf)
{
	const uint64_t limit = 1ULL << (elf->wide ? 47 : 32);
	uint64_t size = syscall(SYS_lseek, elf->fd, 0L, SEEK_END), end = 0;

	for (const Elf64_Phdr *at = elf->segments; at < elf->segments + elf->count; at++) {
		if (at->p_type != PT_LOAD)
			continue;
		if (at->p_vaddr < end || at->p_vaddr > limit || at->p_memsz > limit - at->p_vaddr ||
		    at->p_filesz > at->p_memsz)
			return false;
		if (at->p_filesz && (at->p_offset > size || at->p_filesz > size - at->p_offset ||
				     (at->p_vaddr - at->p_offset) % POOL_PAGE))
			return false;
		end = at->p_vaddr + at->p_memsz;
	}
	return end;
}

bool elf_read(struct elf_file *elf, int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	size_t each;

	if (!read_at(fd, &header, sizeof(header), 0) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0 ||
	    (header.wide.e_type != ET_EXEC && header.wide.e_type != ET_DYN) ||
	    (header.wide.e_machine != EM_X86_64 && header.wide.e_machine != EM_386))
		return false;
	elf->fd = fd;
	elf->wide = header.wide.e_machine == EM_X86_64;
	elf->movable = header.wide.e_type == ET_DYN;
	elf->entry = elf->wide ? header.wide.e_entry : header.narrow.e_entry;
	elf->table = elf->wide ? header.wide.e_phoff : header.narrow.e_phoff;
	elf->count = elf->wide ? header.wide.e_phnum : header.narrow.e_phnum;
	each = elf->wide ? header.wide.e_phentsize : header.narrow.e_phentsize;
	if (each != (elf->wide ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)) ||
	    elf->count > MAX_SEGMENTS || !read_at(fd, elf->segments, elf->count * each, elf->table))
		return false;
	if (!elf->wide)
		widen_segments(elf);
	return can_map(elf);
}

const Elf64_Phdr *elf_segment(const struct elf_file *elf, uint32_t type)
{
	for (size_t i = 0; i < elf->count; i++) {
		if (elf->segments[i].p_type == type)
			return &elf->segments[i];
	}
	return NULL;
}

bool elf_open_loader(struct elf_file *loader, const struct elf_file *program)
{
	const Elf64_Phdr *name = elf_segment(program, PT_INTERP);
	char path[PATH_MAX];
	struct statx file;
	int fd;

	loader->fd = -1;
	if (!name)
		return true;
	if (name->p_filesz < 2 || name->p_filesz > PATH_MAX ||
	    !read_at(program->fd, path, name->p_filesz, name->p_offset) ||
	    path[name->p_filesz - 1] || !may_execute(AT_FDCWD, path, &file))
		return false;
	fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	/* The one loader that has a fixed address is the translator of another dstrace. */
	if (elf_read(loader, fd) && loader->wide == program->wide && loader->movable)
		return true;
	syscall(SYS_close, fd);
	return false;
}

static bool is_loadable(int fd)
{
	struct elf_file program, loader;

	if (!elf_read(&program, fd) || !elf_open_loader(&loader, &program))
		return false;
	if (loader.fd >= 0)
		syscall(SYS_close, loader.fd);
	return true;
}

static bool gains_privilege(int fd, const struct statx *file)
{
	const mode_t set_group = S_ISGID | S_IXGRP;
	uid_t user = syscall(SYS_geteuid);
	struct statfs mount;

	if (!((file->stx_mode & S_ISUID) && file->stx_uid != user) &&
	    !((file->stx_mode & set_group) == set_group &&
	      file->stx_gid != (gid_t)syscall(SYS_getegid)) &&
	    !(user && syscall(SYS_fgetxattr, fd, "security.capability", NULL, 0L) > 0))
		return false;
	return syscall(SYS_prctl, PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) <= 0 &&
	       (syscall(SYS_fstatfs, fd, &mount) || !(mount.f_flags & ST_NOSUID));
}

static bool is_blank(char letter)
{
	return letter == ' ' || letter == '\t';
}

static void prepend_word(struct script_words *words, const char *start, const char *end)
{
	char *word;

	words->count++;
	words->size += end - start + 1;
	word = (char *)script_words_start(words);
	memcpy(word, start, end - start);
	word[end - start] = '\0';
}

/* If the file is a script, its interpreter becomes the first of @words. */
static bool read_script(int fd, struct script_words *words)
{
	char line[SCRIPT_LINE_SIZE] = "";
	const char *last = line + SCRIPT_LINE_SIZE - 1, *name = line + 2, *end = name;
	const char *name_end, *argument;

	if (syscall(SYS_pread64, fd, line, sizeof(line), 0L) < 2 || memcmp(line, "#!", 2) != 0)
		return false;
	while (end < last && *end && *end != '\n')
		end++;
	while (name < end && is_blank(*name))
		name++;
	for (name_end = name; name_end < end && !is_blank(*name_end);)
		name_end++;
	/* The kernel will cut an argument short, but not a name. */
	if (name == name_end || (name_end == last && *last && *last != '\n' && !is_blank(*last)))
		return false;
	while (end > name_end && is_blank(end[-1]))
		end--;
	for (argument = name_end; argument < end && is_blank(*argument);)
		argument++;
	if (argument < end)
		prepend_word(words, argument, end);
	prepend_word(words, name, name_end);
	return true;
}

enum program_kind program_examine(struct program *program, int folder, const char *path)
{
	struct statx file;

	program->words.count = program->words.size = 0;
	for (int depth = 0; depth <= MAX_SCRIPTS && may_execute(folder, path, &file); depth++) {
		int fd = syscall(SYS_openat, folder, path, O_RDONLY | O_NONBLOCK);
		enum program_kind kind;

		if (fd < 0)
			return gains_privilege(fd, &file) ? PROGRAM_PRIVILEGED : PROGRAM_UNREADABLE;
		if (read_script(fd, &program->words)) {
			syscall(SYS_close, fd);
			folder = AT_FDCWD;
			path = script_words_start(&program->words);
			continue;
		}
		kind = !is_loadable(fd)		    ? PROGRAM_UNKNOWN
		       : gains_privilege(fd, &file) ? PROGRAM_PRIVILEGED
						    : PROGRAM_LOADABLE;
		if (kind == PROGRAM_LOADABLE)
			program->fd = fd;
		else
			syscall(SYS_close, fd);
		return kind;
	}
	return PROGRAM_UNKNOWN;
}
