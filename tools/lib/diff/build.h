/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* What the debug information of one build of a file says: its sources, and its statements. */
#ifndef DSTRACE_DIFF_BUILD_H
#define DSTRACE_DIFF_BUILD_H

#include "symbols/image.h"

struct source_line {
	uint64_t id; /* the same in both builds; 0 if the other's source has no such line */
	bool has_code;
	bool both_have_code;
	bool is_brace;
};

/* Where the text of a function begins. */
struct heading {
	uint64_t line;
	const char *name; /* perhaps mangled */
};

struct build_source {
	const char *name;     /* as in the debug information */
	const char *path;     /* with the folder that it was compiled in */
	const char *producer; /* the compiler and its options, or "" */
	uint64_t address;     /* of some of its code */
	ARRAY(struct source_line) lines;
	ARRAY(struct heading) headings;

	bool matched; /* @lines have their ids, and the next two are set */
	bool by_text;
	bool same_options;
};

/* Optimised code may have several at one address. They are in the order of the source. */
struct statement {
	uint64_t address;
	size_t order;
	struct build_source *source;
	unsigned int line;
	bool unoptimised;
	bool bare;	/* the instruction at its address is another line's */
	uint64_t visit; /* the last visit of its line in which it ran */
};

struct named_function {
	uint64_t hash; /* of function_stem() */
	const struct function *function;
};

/* It starts as all zeros. */
struct build {
	const struct machine *machine;
	struct image image;
	ARRAY(struct statement) statements;
	ARRAY(struct build_source *) sources;
	ARRAY(struct named_function) names;
	struct table by_path;
	struct table texts;    /* of sources_find() */
	struct table routines; /* by address */
	struct arena arena;
};

/* A file that is missing has no functions. False if there is no memory; build_close() follows. */
bool build_open(struct build *build, const struct object *object, const struct machine *machine);
void build_close(struct build *build);

/* The index of the first statement at or after @address. */
size_t build_find_statement(const struct build *build, uint64_t address);

/* A hash of @name without what a compiler adds to it, as in "parse.isra.0". */
uint64_t function_stem(const char *name);

#endif
