// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backend_pebs/pebs_backend.h"
#include "backend_pebs/pebs_cursor.h"
#include "backend_pebs/pebs_driver.h"
#include "backend_pebs/pebs_read.h"
#include "backend_pebs/pebs_record.h"
#include "backend_pebs/pebs_write.h"

const struct backend pebs_backend = {
	DSTRACE_TRACE_PEBS,
	DSTRACE_UNIT_PEBS,
	{ sizeof(struct dstrace_kind_info), "pebs", "PEBS", "samples", "record",
	  true /* has_samples */, false /* needs_code */ },
	&pebs_record_ops,
	&pebs_write_ops,
	&pebs_read_ops,
	&pebs_cursor_ops,
	&pebs_driver,
	NULL,
};
