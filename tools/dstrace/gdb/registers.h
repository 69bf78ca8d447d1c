/* SPDX-License-Identifier: GPL-2.0 */
/* The registers that GDB is shown. Before the last moment, only the program counter is known. */
#ifndef GDB_REGISTERS_H
#define GDB_REGISTERS_H

#include <stdio.h>

#include "session.h"

/* The <target> document. */
void registers_describe(const struct session *session, FILE *out);

/* The answer to a "g" packet. */
void registers_put(const struct session *session, const struct thread *thread, FILE *out);

/* Whether more than its program counter is known at the last moment. */
bool registers_are_known(const struct session *session, const struct thread *thread);

#endif
