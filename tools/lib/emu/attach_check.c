// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include "emu/attach_check.h"
#include "emu/attach_filter.h"

#define FLAG_TRAP		   0x100
#define SHADOW_STACK_SET	   0x204
#define GET_DISPATCH_CONFIGURATION 0x4211

#define START_IT "start it with 'dstrace record -- COMMAND'"

static bool has_shadow_stack(const struct tracee *thread)
{
	uint64_t pointer;

	return !tracee_request(thread, PTRACE_GETREGSET, SHADOW_STACK_SET,
			       &(struct iovec){ &pointer, sizeof(pointer) });
}

static bool dispatches_calls(const struct tracee *thread)
{
	uint64_t mode_and_more[4] = {};

	return !tracee_request(thread, GET_DISPATCH_CONFIGURATION, sizeof(mode_and_more),
			       mode_and_more) &&
	       mode_and_more[0];
}

static const char *check_thread(const struct tracee *thread)
{
	if (thread->regs.cs != CODE_64_BITS)
		return "emulation cannot join a 32-bit process; " START_IT;
	if (thread->regs.gs_base || thread->regs.gs)
		return "it uses GS, which the translator needs; only the hardware can trace it";
	if (thread->regs.rflags & FLAG_TRAP)
		return "it has set the trap flag; only the hardware can trace it";
	if (has_shadow_stack(thread))
		return "it has a shadow stack; " START_IT ", or use the hardware";
	if (dispatches_calls(thread))
		return "it catches its own system calls; only the hardware can trace it";
	return NULL;
}

const char *check_process(const struct freeze *freeze, const struct survey *survey,
			  bool *may_use_socket, char *room, size_t size)
{
	*may_use_socket = true;
	for_each_tracee(thread, freeze) {
		const char *call, *reason = check_thread(thread);
		enum filter_verdict verdict = filter_examine(thread, &call);

		if (reason)
			return reason;
		if (verdict == FILTER_UNREADABLE)
			return "it has a seccomp filter, which only root outside a container may "
			       "check; attach from there, or " START_IT;
		if (verdict == FILTER_FORBIDS) {
			(void)snprintf(room, size,
				       "seccomp may forbid it %s(), which the translator needs; %s",
				       call, START_IT);
			return room;
		}
		*may_use_socket &= verdict == FILTER_ALLOWS;
	}
	return survey->vdso.end ? NULL : "emulation cannot join a process with no vDSO; " START_IT;
}
