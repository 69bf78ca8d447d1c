/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the server share. */
#ifndef GDB_SERVER_STATE_H
#define GDB_SERVER_STATE_H

#include "link.h"
#include "session.h"

typedef LIST(uint64_t) addresses_t;

/* The script has these numbers too. */
enum gdb_command {
	COMMAND_CONTINUE,
	COMMAND_STEP,
	COMMAND_NEXT,
	COMMAND_FINISH,
	COMMAND_FINISH_VALUE, /* of a function that returns one */
};

/* It starts as all zeros. */
struct server {
	struct session *session;
	struct link link;
	struct link script;   /* its descriptors are -1 until there is one */
	struct thread *shown; /* whose registers GDB reads */
	struct thread *moving;
	addresses_t breakpoints;
	bool has_moved;

	/* What the script has told of the command that GDB is running. */
	enum gdb_command command;
	int finished_depth;  /* of the frame that "finish" leaves */
	addresses_t users;   /* the breakpoints that the user has set */
	addresses_t useless; /* GDB's own, at which it would need data */
};

#endif
