/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Whether the seccomp filters of a running thread would let the translator work. */
#ifndef DSTRACE_EMU_ATTACH_FILTER_H
#define DSTRACE_EMU_ATTACH_FILTER_H

#include "emu/attach_freeze.h"

enum filter_verdict {
	FILTER_ALLOWS,
	FILTER_ALLOWS_NO_SOCKET,
	FILTER_FORBIDS,
	FILTER_UNREADABLE,
};

/* With FILTER_FORBIDS, @call is the name of one that it may forbid. */
enum filter_verdict filter_examine(const struct tracee *thread, const char **call);

#endif
