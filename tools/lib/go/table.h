/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* The table of functions that the Go runtime keeps for its tracebacks, known as pclntab. */
#ifndef DSTRACE_GO_TABLE_H
#define DSTRACE_GO_TABLE_H

#include "go/memory.h"

/* Each lasts until the next. */
enum go_version {
	GO_1_2,
	GO_1_16,
	GO_1_18,
	GO_1_20,
};

struct go_table {
	const struct go_memory *memory;
	enum go_version version;
	uint64_t count;		   /* of functions */
	uint64_t text;		   /* what their addresses count from */
	struct go_bytes index;	   /* the address of each, and the offset of its record */
	struct go_bytes records;   /* what that offset counts from */
	struct go_bytes names;	   /* of functions */
	struct go_bytes files;	   /* offsets in @paths */
	struct go_bytes paths;	   /* of source files */
	struct go_bytes sequences; /* of values that change along a function's code */
	struct go_bytes module;	   /* the runtime's record of the program; may be empty */
};

/* The offsets of sequences are 0 for none. */
struct go_function {
	uint64_t start;
	uint64_t room; /* up to the next one */
	uint32_t name;
	uint32_t file_sequence;
	uint32_t line_sequence;
	uint32_t first_file;	  /* what its files' numbers count from */
	uint32_t line;		  /* of its heading, or 0 */
	uint32_t extra_sequences; /* how many offsets @extras begins with */
	uint32_t extra_data;	  /* how many references to data follow those */
	struct go_bytes extras;
};

/* It holds from the end of the one before. */
struct go_value {
	uint64_t end; /* in the function */
	int32_t value;
};

typedef ARRAY(struct go_value) go_sequence;

/* @section is the address of the table's own section, or 0. False if there is no sound table. */
bool go_table_find(struct go_table *table, const struct go_memory *memory, uint64_t section);

/* The address of a function. One past the last has that of the end. */
uint64_t go_table_address(const struct go_table *table, uint64_t index);

/* False if it is damaged. */
bool go_table_function(const struct go_table *table, uint64_t index, struct go_function *function);

/* Whether a name begins at @offset in the names. */
bool go_table_has_name(const struct go_table *table, uint32_t offset);

/* NULL if there is no such file. */
const char *go_table_path(const struct go_table *table, const struct go_function *function,
			  int32_t file);

/* Replaces what @sequence holds. Returns 0, -ENOMEM or -EBADMSG. */
int go_table_sequence(const struct go_table *table, const struct go_function *function,
		      uint32_t offset, go_sequence *sequence);

/* The element that holds at @offset in the function, or NULL. */
const struct go_value *go_sequence_at(const go_sequence *sequence, uint64_t offset);

#endif
