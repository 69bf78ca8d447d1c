/* SPDX-License-Identifier: GPL-2.0 */
/* What a report needs to know of each instruction: whose it is, its line, and where it leads. */
#ifndef PLACES_H
#define PLACES_H

#include "show/show_state.h"

/* Whose steps are shown. A wider scope serves when the trace has none of a narrower one. */
enum scope {
	SCOPE_OWN,
	SCOPE_LIBRARIES, /* but not the runtime of the language */
	SCOPES,
};

/* A program or a library. */
struct object {
	struct object *next;
	const char *path;
	bool in_scope;
	bool has_lines; /* that are in scope; so its code without any is taken for a library's */
	bool was_shown_bare;
};

struct place {
	const struct dstrace_location *location;
	struct object *object;

	/* The innermost line that is in scope; @file is NULL if there is none. */
	const char *file;
	unsigned int line;
	const char *function;
	const struct dstrace_inlined *call; /* that the line is of; NULL if it is the location's */
	const char *inlined; /* the library's function that this line has inlined here, or NULL */
	bool is_passed;	     /* it is on the list of another place, and its function is unknown */
	bool is_bare;	     /* it has no line at all, and no library's name */

	/* Lines in scope that begin here, but have no instruction here. Each is a place too. */
	struct place *passed;

	/* Only if the object is in scope. */
	enum dstrace_instruction_kind kind;
	unsigned int length; /* 0 if unknown */
	bool is_direct;
	int64_t distance; /* to the target of a direct branch */
};

/* It starts as all zeros, but for the first two. */
struct places {
	struct show *show;
	enum scope scope;
	struct object *objects;
	struct place **by_index; /* of the location */
	size_t room;
	bool misjudged; /* an object has turned out to have lines, after bare code of it was shown
			 */
};

/* It lasts as long as @places. If memory runs out, the show fails and the place has no scope. */
const struct place *places_find(struct places *places, const struct dstrace_space *space,
				uint64_t address);

/* Whether it is in scope, though it has no line. */
static inline bool place_is_shown_bare(const struct place *place)
{
	return place->is_bare && !place->object->has_lines;
}

static inline bool place_is_shown(const struct place *place)
{
	return place->file || place_is_shown_bare(place);
}

/* Whether the next instruction can run after it, with no branch. */
static inline bool place_runs_on(const struct place *place)
{
	return place->length && place->kind != DSTRACE_INSTRUCTION_JUMP &&
	       place->kind != DSTRACE_INSTRUCTION_CALL && place->kind != DSTRACE_INSTRUCTION_RETURN;
}

bool places_share_line(const struct place *a, const struct place *b);

/* The text of its line, until the next call; or NULL. */
const char *place_text(const struct place *place, struct show *show);

void places_free(struct places *places);

#endif
