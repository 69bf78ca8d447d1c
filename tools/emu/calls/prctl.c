// SPDX-License-Identifier: GPL-2.0
#include <asm/prctl.h>
#include <sys/prctl.h>

#include "base/guest.h"
#include "calls/names.h"
#include "calls/prctl.h"
#include "calls/seccomp.h"
#include "signals/leave.h"

/* These are newer than the headers of Debian 12. */
#define SET_MDWE	    65
#define ENABLE_SHADOW_STACK 0x5001

/*
 * We read the clock with RDTSC, make the program's system calls from addresses of our own, and map
 * memory that is writable and executable.
 */
static bool stops_translator(int option, uint64_t value)
{
	return (option == PR_SET_TSC && value == PR_TSC_SIGSEGV) ||
	       (option == PR_SET_SYSCALL_USER_DISPATCH && value != PR_SYS_DISPATCH_OFF) ||
	       (option == SET_MDWE && value);
}

long call_prctl(struct call *call)
{
	int option = call->args[0];
	long result;

	if (stops_translator(option, call->args[1]))
		leave(call->thread, MISS_SYSTEM_CALL);
	if (option == PR_SET_SECCOMP)
		return call_set_seccomp(call);
	result = call_kernel(call);
	if (!result && option == PR_SET_NAME)
		name_set(call->thread);
	return result;
}

long call_arch_prctl(struct call *call)
{
	int option = call->args[0];
	long result;

	if (option == ARCH_SET_GS)
		leave(call->thread, MISS_SEGMENT);
	if (option == ENABLE_SHADOW_STACK)
		leave(call->thread, MISS_SYSTEM_CALL);
	result = call_kernel(call);
	if (!result && option == ARCH_GET_GS)
		guest_write(call->args[1], &(uint64_t){ 0 }, sizeof(uint64_t));
	return result;
}
