// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backends/choose.h"
#include "backends/list.h"
#include "base/error.h"
#include "live/record_ops.h"

/* The backend, other than @except, that alone takes one of the settings in @options; or NULL. */
static const struct backend *find_implied(const struct dstrace_recorder_options *options,
					  const struct backend *except)
{
	for (enum dstrace_trace_kind kind = backend_last_kind(); kind; kind--) {
		const struct backend *backend = backend_of(kind);

		if (backend != except && backend->record->refuse_settings(options, NULL))
			return backend;
	}
	return NULL;
}

static const struct backend *find_default(const struct source *source,
					  const struct dstrace_recorder_options *options)
{
	for (enum dstrace_trace_kind kind = backend_last_kind(); kind; kind--) {
		const struct backend *backend = backend_of(kind);

		if (backend->record->is_default(source, backend, options))
			return backend;
	}
	return NULL;
}

int backend_choose(const struct source *source, const struct dstrace_recorder_options *options,
		   const struct backend **chosen, struct dstrace_ioc_info *info,
		   struct dstrace_error *error)
{
	if (options->kind)
		*chosen = backend_of(options->kind);
	else
		*chosen = find_implied(options, NULL) ?: find_default(source, options);
	if (!*chosen)
		return dstrace_fail(error, -EINVAL, "there is no backend %d", options->kind);
	return source_check_backend(source, *chosen, info, error);
}

int backend_configure(const struct backend *backend, const struct dstrace_recorder_options *options,
		      const struct dstrace_ioc_info *info, struct dstrace_ioc_attach *request,
		      struct dstrace_error *error)
{
	const struct backend *other = find_implied(options, backend);

	if (other)
		return other->record->refuse_settings(options, error);
	request->unit = backend->unit;
	return backend->record->configure(options, info, request, error);
}
