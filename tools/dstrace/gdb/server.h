/* SPDX-License-Identifier: GPL-2.0 */
/* Serves GDB's remote protocol for a session. Only the selected thread moves. */
#ifndef GDB_SERVER_H
#define GDB_SERVER_H

#include "session.h"

/* Until GDB detaches or goes. */
void server_run(struct session *session, int in, int out);

#endif
