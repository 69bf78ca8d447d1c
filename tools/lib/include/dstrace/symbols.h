/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Names for the addresses in a trace. They come from the files that were mapped, as files.h finds
 * them, from their debug files, and from what the recording has saved.
 */
#ifndef DSTRACE_SYMBOLS_H
#define DSTRACE_SYMBOLS_H

#include <dstrace/trace.h>

struct dstrace_symbols;

struct dstrace_symbols_options {
	size_t size;
	/* Told once of each file that is missing, damaged or changed. May be NULL. */
	void (*warn)(void *context, const char *message);
	void *context;
};

struct dstrace_location {
	size_t size;
	size_t index;		  /* locations are numbered from 0, for tables of the caller's */
	const char *object;	  /* a path, "[vdso]", "[kernel]", "[MODULE]"; NULL if unmapped */
	bool has_offset;	  /* false where only the address itself means something */
	uint64_t offset;	  /* in the file */
	const char *function;	  /* demangled; or NULL */
	uint64_t function_offset; /* from @symbol */
	const char *file;	  /* or NULL */
	unsigned int line;
	/* With @function. All locations under one symbol have the same three pointers. */
	const char *symbol;	/* as in the symbol table */
	const char *short_name; /* @function without its parameters, or a suffix such as .isra.0 */

	const char *directory; /* where @file was compiled, for a relative one; or NULL */

	/*
	 * In a part of a split function, such as work.cold, @symbol is the part's, and @function
	 * and @short_name are the same pointers as in the rest of the function.
	 */
	const char *part;	  /* @symbol, demangled; NULL outside a part */
	const char *whole_symbol; /* with @part: the symbol of the function */
	int64_t part_offset;	  /* from the function to @symbol; 0 if several have its name */
};

/* A call that the compiler replaced with the body of @function. */
struct dstrace_inlined {
	size_t size;
	const char *function;
	const char *call_file; /* or NULL */
	unsigned int call_line;
	const struct dstrace_inlined *outer; /* the caller; NULL if that is a real function */
	uint64_t entry_offset; /* in the file; only from dstrace_symbols_inlined_after() */
};

/* @trace must outlive @symbols. */
DSTRACE_API int dstrace_symbols_open(const struct dstrace_trace *trace,
				     const struct dstrace_symbols_options *options,
				     struct dstrace_symbols **symbols, struct dstrace_error *error);

/* The location lasts as long as @symbols. NULL only if there is no memory. */
DSTRACE_API const struct dstrace_location *dstrace_symbols_find(struct dstrace_symbols *symbols,
								const struct dstrace_space *space,
								uint64_t address);

/*
 * The same for the data address of a sample: the function is a variable, the
 * object may be "[stack]", "[heap]" or "[anonymous]", and there is no line.
 */
DSTRACE_API const struct dstrace_location *
dstrace_symbols_find_data(struct dstrace_symbols *symbols, const struct dstrace_space *space,
			  uint64_t address);

/* The innermost inlined call that @location is part of, or NULL. It lasts as long as @symbols. */
DSTRACE_API int dstrace_symbols_inlined(struct dstrace_symbols *symbols,
					const struct dstrace_location *location,
					const struct dstrace_inlined **innermost,
					struct dstrace_error *error);

/*
 * Optimised code can have several statements begin at one instruction, some with no code of their
 * own. Gives one of those at @location, in order, or NULL past the last. Each call makes a new
 * location, with a line but no function, which lasts as long as @symbols.
 */
DSTRACE_API int dstrace_symbols_statement(struct dstrace_symbols *symbols,
					  const struct dstrace_location *location, size_t index,
					  const struct dstrace_location **statement,
					  struct dstrace_error *error);

/*
 * The inlined calls whose first instruction lies in the @length bytes from @location on, in their
 * order. @call is NULL if @index is past the last. It lasts as long as @symbols.
 */
DSTRACE_API int dstrace_symbols_inlined_after(struct dstrace_symbols *symbols,
					      const struct dstrace_location *location,
					      uint64_t length, size_t index,
					      const struct dstrace_inlined **call,
					      struct dstrace_error *error);

/* @symbols may be NULL. */
DSTRACE_API void dstrace_symbols_close(struct dstrace_symbols *symbols);

#endif
