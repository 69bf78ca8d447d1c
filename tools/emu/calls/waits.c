// SPDX-License-Identifier: GPL-2.0
/*
 * A handler that ends such a wait starts from the call's mask, which our own handler cannot see.
 * And the mask must let a poke through.
 */
#include <linux/io_uring.h>
#include <string.h>
#include <sys/signalfd.h>

#include "base/guest.h"
#include "calls/waits.h"
#include "signals/masks.h"
#include "signals/poke.h"

/* It stays in force only for a signal that has ended the wait. */
static long wait_with(struct call *call, uint64_t mask)
{
	struct thread *thread = call->thread;
	long result;

	thread->waiting_mask = mask & ~UNBLOCKABLE;
	thread->has_waiting_mask = true;
	result = call_kernel(call);
	thread->has_waiting_mask = result == -EINTR && shared_load(&thread->holding);
	return result;
}

/* Changes the address in @pointer, which is a part of the call, to that of our copy of the mask. */
static long wait_with_copy(struct call *call, uint64_t address, void *pointer, size_t width)
{
	uint64_t *copy = (uint64_t *)call->thread->low, mask;

	if (!address || !guest_read(&mask, address, sizeof(mask)))
		return call_kernel(call);
	/* A poke that is blocked for real stands for a signal of the program's, which is pending.
	 */
	*copy = mask & ~(BIT_OF(POKE_SIGNAL) & ~mask_change(SIG_BLOCK, 0));
	memcpy(pointer, &copy, width);
	return wait_with(call, mask);
}

static long wait_with_argument(struct call *call, size_t index)
{
	return wait_with_copy(call, call->args[index], &call->args[index], sizeof(uint64_t));
}

/* Argument @index points to @size bytes, which begin with the address of the mask. */
static long wait_with_struct(struct call *call, size_t index, size_t size, size_t width)
{
	char *copy = call->thread->low + sizeof(uint64_t);
	uint64_t address = 0;

	if (!call->args[index] || !guest_read(copy, call->args[index], size))
		return call_kernel(call);
	memcpy(&address, copy, width);
	call->args[index] = (uintptr_t)copy;
	return wait_with_copy(call, address, copy, width);
}

long call_rt_sigsuspend(struct call *call)
{
	return wait_with_argument(call, 0);
}

long call_old_sigsuspend(struct call *call)
{
	return wait_with(call, call->args[2]);
}

long call_ppoll(struct call *call)
{
	return wait_with_argument(call, 3);
}

long call_epoll_pwait(struct call *call)
{
	return wait_with_argument(call, 4);
}

long call_pselect(struct call *call)
{
	size_t width = call->compat ? sizeof(uint32_t) : sizeof(uint64_t);

	return wait_with_struct(call, 5, 2 * width, width);
}

long call_io_uring_enter(struct call *call)
{
	const size_t size = sizeof(struct io_uring_getevents_arg);

	if (!(call->args[3] & IORING_ENTER_GETEVENTS))
		return call_kernel(call);
	if (!(call->args[3] & IORING_ENTER_EXT_ARG))
		return wait_with_argument(call, 4);
	return call->args[5] == size ? wait_with_struct(call, 4, size, sizeof(uint64_t))
				     : call_kernel(call);
}

/* It must not take a poke. A real signal of that number gets blocked, and then it can be taken. */
long call_sigtimedwait(struct call *call)
{
	uint64_t *copy = (uint64_t *)call->thread->low;

	if (guest_read(copy, call->args[0], sizeof(*copy)) &&
	    (*copy & call->thread->blocked & BIT_OF(POKE_SIGNAL))) {
		*copy &= ~BIT_OF(POKE_SIGNAL) | mask_change(SIG_BLOCK, 0);
		call->args[0] = (uintptr_t)copy;
	}
	return call_kernel(call);
}

long read_without_poke(struct call *call)
{
	const long size = sizeof(struct signalfd_siginfo);
	long result = call_kernel(call);
	siginfo_t info;

	if (result % size || !is_poke_due(call->thread))
		return result;
	for (long at = 0; at < result; at += size) {
		char *record = (char *)call->args[1] + at;

		/* The fields that mark a poke are at the same places in both structs. */
		if (!guest_read(&info, (uintptr_t)record, sizeof(info)) || !is_poke(&info))
			continue;
		guest_copy(record, record + size, result - size - at);
		return result - size ?: CALL_ABORTED;
	}
	return result;
}
