// SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause
#include "backend_pt/pt_backend.h"
#include "backend_pt/pt_cursor.h"
#include "backend_pt/pt_driver.h"
#include "backend_pt/pt_read.h"
#include "backend_pt/pt_record.h"
#include "backend_pt/pt_self.h"
#include "backend_pt/pt_write.h"

const struct backend pt_backend = {
	DSTRACE_TRACE_PT,
	DSTRACE_UNIT_PT,
	{ sizeof(struct dstrace_kind_info), "pt", "PT", "bytes of PT", "byte",
	  false /* has_samples */, true /* needs_code */ },
	&pt_record_ops,
	&pt_write_ops,
	&pt_read_ops,
	&pt_cursor_ops,
	&pt_driver,
	&pt_self_decoder_ops,
};
