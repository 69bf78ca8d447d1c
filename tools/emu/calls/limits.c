// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>
#include <sys/resource.h>

#include "base/guest.h"
#include "cache/footprint.h"
#include "calls/limits.h"
#include "calls/peers.h"

static enum own_limit_kind kind_of(uint32_t resource)
{
	return resource == RLIMIT_AS	 ? LIMIT_SPACE
	       : resource == RLIMIT_DATA ? LIMIT_DATA
					 : LIMIT_KINDS;
}

/* The kernel is asked to raise its own, from one byte less, so that it checks the privilege. */
static long raise_hard(int resource, uint64_t wanted)
{
	struct own_limit real, lower;

	sys(prlimit64, 0, resource, NULL, &real);
	lower.hard = real.hard - 1;
	lower.soft = MIN(real.soft, lower.hard);
	sys(prlimit64, 0, resource, &lower, NULL);
	real.hard = MAX(real.hard, wanted);
	return sys(prlimit64, 0, resource, &real, NULL);
}

static long set(struct own_limits *limits, enum own_limit_kind kind, const struct own_limit *new)
{
	long error;

	if (new->soft > new->hard)
		return -EINVAL;
	error = new->hard > limits->of[kind].hard ? raise_hard(limit_resource(kind), new->hard) : 0;
	if (error)
		return error;
	limits->of[kind] = *new;
	footprint_apply(limits, WITH_OURS);
	return 0;
}

static long exchange(struct thread *thread, enum own_limit_kind kind, const struct own_limit *new,
		     struct own_limit *old)
{
	struct own_limits *limits = &thread->process->limits;
	long result = 0;

	lock(&space.lock);
	for (enum own_limit_kind each = 0; !limits->kept && each < LIMIT_KINDS; each++)
		sys(prlimit64, 0, limit_resource(each), NULL, &limits->of[each]);
	*old = limits->of[kind];
	if (new) {
		limits->kept = space.limited = true;
		result = set(limits, kind, new);
	}
	unlock(&space.lock);
	return result;
}

static bool is_own(struct thread *thread, pid_t id)
{
	return !id || !sys(tgkill, thread->pid, id, 0);
}

long call_prlimit(struct call *call)
{
	enum own_limit_kind kind = kind_of(call->args[1]);
	uint64_t from = call->args[2], to = call->args[3];
	struct own_limit new, old;
	long result;

	if (kind == LIMIT_KINDS)
		return call_kernel(call);
	if (!is_own(call->thread, call->args[0])) {
		if (from)
			peer_set_free(call->thread, call->args[0], MISS_SYSTEM_CALL);
		return call_kernel(call);
	}
	result = call_filters(call, from ? 2 : 3);
	if (result)
		return result;
	if (from && !guest_read(&new, from, sizeof(new)))
		return -EFAULT;
	result = exchange(call->thread, kind, from ? &new : NULL, &old);
	return !result && to && !guest_write(to, &old, sizeof(old)) ? -EFAULT : result;
}

static uint64_t widen(uint32_t limit)
{
	return limit == UINT32_MAX ? NO_LIMIT : limit;
}

long call_setrlimit(struct call *call)
{
	enum own_limit_kind kind = kind_of(call->args[0]);
	struct own_limit new, old;
	uint32_t narrow[2];
	long result;

	if (kind == LIMIT_KINDS)
		return call_kernel(call);
	result = call_filters(call, 1);
	if (result)
		return result;
	if (call->compat ? !guest_read(narrow, call->args[1], sizeof(narrow))
			 : !guest_read(&new, call->args[1], sizeof(new)))
		return -EFAULT;
	if (call->compat)
		new = (struct own_limit){ widen(narrow[0]), widen(narrow[1]) };
	return exchange(call->thread, kind, &new, &old);
}

static long get(struct call *call, uint32_t most)
{
	enum own_limit_kind kind = kind_of(call->args[0]);
	long result = call_kernel(call);
	struct own_limit limit;
	uint32_t narrow[2];

	if (result || kind == LIMIT_KINDS)
		return result;
	exchange(call->thread, kind, NULL, &limit);
	narrow[0] = MIN(limit.soft, most);
	narrow[1] = MIN(limit.hard, most);
	if (call->compat ? !guest_write(call->args[1], narrow, sizeof(narrow))
			 : !guest_write(call->args[1], &limit, sizeof(limit)))
		return -EFAULT;
	return 0;
}

long call_getrlimit(struct call *call)
{
	return get(call, UINT32_MAX);
}

long call_old_getrlimit(struct call *call)
{
	return get(call, INT32_MAX);
}

long call_brk(struct call *call)
{
	footprint_refresh(call->thread);
	return call_kernel(call);
}
