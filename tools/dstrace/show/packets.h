/* SPDX-License-Identifier: GPL-2.0 */
/* --packets: how many packets of each type a Processor Trace has. */
#ifndef PACKETS_H
#define PACKETS_H

#include "show_format.h"

/* Prints on standard output. Returns EXIT_SUCCESS, or EXIT_FAILURE after a message. */
int packets_print(struct dstrace_trace *trace, const struct show_format *format);

#endif
