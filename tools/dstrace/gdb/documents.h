/* SPDX-License-Identifier: GPL-2.0 */
/* What GDB reads with qXfer packets: threads, libraries, the auxiliary vector and more. */
#ifndef GDB_DOCUMENTS_H
#define GDB_DOCUMENTS_H

#include <stdio.h>

#include "session.h"

/* Their part of the answer to qSupported. */
void documents_offer(FILE *out);

/* Answers @request, which is what follows "qXfer:". */
void documents_read(struct session *session, const char *request, FILE *out);

#endif
