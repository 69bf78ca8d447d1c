/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * The debug information of one program or library, in whichever files it was shipped. What exists
 * and cannot be read is told to the search's warn(), once for each kind of fault.
 */
#ifndef DSTRACE_DEBUG_DEBUG_INFO_H
#define DSTRACE_DEBUG_DEBUG_INFO_H

#include <elfutils/libdw.h>

#include "debug/search.h"

struct debug_info;

/* @program must outlive it, and gets its sections unpacked. NULL if there is no memory. */
struct debug_info *debug_info_open(Elf *program, const struct debug_search *search);

/* The files that may have its symbols: the program first, and NULL last. */
Elf *const *debug_info_symbols(struct debug_info *debug);

/* The compilers', or else what Go's tables give; or NULL. The units below are those of both. */
Dwarf *debug_info_dwarf(struct debug_info *debug);

/* Moves @unit, which starts as all zeros, to the next that may have code. False after the last. */
bool debug_info_next_unit(struct debug_info *debug, Dwarf_Die *unit);

/*
 * The entry whose children are the functions of @unit: itself, unless its DWARF is split. Lines,
 * files and the folder of the build are still those of @unit.
 */
Dwarf_Die debug_info_entries(struct debug_info *debug, Dwarf_Die *unit);

/* Where a function or an inlined call is entered. False if it has no code. */
bool debug_entry_address(Dwarf_Die *die, Dwarf_Addr *address);

/* As dwarf_decl_file(), for @die among the entries of @unit. */
const char *debug_declaring_file(Dwarf_Die *unit, Dwarf_Die *die);

/* For a failure of libdw to read @what, as in "a line table". */
void debug_info_damaged(struct debug_info *debug, const char *what);

/* A descriptor of a file for libdwfl with the .debug_frame that the program lacks; or -1. */
int debug_info_open_frames(struct debug_info *debug);

/* @is_kept says that @file is itself a copy in the cache or in an archive. */
typedef void debug_file_visitor(void *context, const char *member, const struct part *file,
				bool is_kept);

/*
 * Visits each file but the program, with its name in the cache. Call it first, and only
 * once. False if some are missing.
 */
bool debug_info_visit_files(struct debug_info *debug, debug_file_visitor *visit, void *context);

/* @debug may be NULL. */
void debug_info_close(struct debug_info *debug);

#endif
