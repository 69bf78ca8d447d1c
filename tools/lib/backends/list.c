// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backends/list.h"
#include "backend_bts/bts_backend.h"
#include "backend_pebs/pebs_backend.h"
#include "backend_pt/pt_backend.h"

/* A switch with no default, so that a kind with no backend does not compile. */
const struct backend *backend_of(enum dstrace_trace_kind kind)
{
	switch (kind) {
	case DSTRACE_TRACE_BTS:
		return &bts_backend;
	case DSTRACE_TRACE_PT:
		return &pt_backend;
	case DSTRACE_TRACE_PEBS:
		return &pebs_backend;
	}
	return NULL;
}

enum dstrace_trace_kind backend_last_kind(void)
{
	enum dstrace_trace_kind kind = 0;

	while (backend_of(kind + 1))
		kind++;
	return kind;
}

const struct dstrace_kind_info *dstrace_kind_info(enum dstrace_trace_kind kind)
{
	const struct backend *backend = backend_of(kind);

	return backend ? &backend->info : NULL;
}

const char *dstrace_trace_kind_name(enum dstrace_trace_kind kind)
{
	const struct backend *backend = backend_of(kind);

	return backend ? backend->info.name : "unknown";
}
