// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include <sys/syscall.h>
#include <unistd.h>

#include "emu/ids_ask.h"

pid_t ids_translate(struct pool *pool, struct emu_tracer *tracer, pid_t id)
{
	/* A process cannot see a parent that is in an outer namespace. */
	bool deeper = id == syscall(SYS_getpid) && !syscall(SYS_getppid);

	if (!tracer->nested && !deeper)
		return id;
	tracer->answer = -1;
	tracer->asks_from_deeper = deeper;
	shared_store(&tracer->question, id);
	shared_store(&pool->has_questions, true);
	pool_call_recorder(pool);
	while (shared_load(&tracer->question) && pool_is_read(pool))
		shared_wait(&tracer->question, id, LIVENESS_PERIOD_US);
	return tracer->answer;
}
