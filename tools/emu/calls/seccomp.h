/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A seccomp filter is for the program's calls. Each one gets a preamble that lets the translator's
 * through, by their address and their number. The image has one address, so that outlasts an exec.
 */
#ifndef DSTRACE_EMU_CALLS_SECCOMP_H
#define DSTRACE_EMU_CALLS_SECCOMP_H

#include "calls/call.h"

long call_seccomp(struct call *call);
/* prctl(PR_SET_SECCOMP) */
long call_set_seccomp(struct call *call);

/*
 * Strict mode has no preamble, so the kernel is told only once it would matter: when the thread
 * leaves, and here, if the mode forbids @call. Then the kernel kills the thread.
 */
void strict_check(const struct call *call);

#endif
