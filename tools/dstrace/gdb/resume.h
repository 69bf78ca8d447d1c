/* SPDX-License-Identifier: GPL-2.0 */
/* The packets that move a thread, and what GDB and its user are told when it stops. */
#ifndef GDB_RESUME_H
#define GDB_RESUME_H

#include "history/travel.h"
#include "server_state.h"

/* Moves @server->moving, and puts the stop reply. */
void resume(struct server *server, enum direction direction, bool single_step, FILE *out);

/* A sentence on the end of @thread, to be freed. */
char *resume_describe_end(const struct thread *thread);

#endif
