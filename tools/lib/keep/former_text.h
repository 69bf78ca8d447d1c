/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/* Where a running process had the text of a file, before it put other memory there. */
#ifndef DSTRACE_KEEP_FORMER_TEXT_H
#define DSTRACE_KEEP_FORMER_TEXT_H

#include "base/procfs.h"

/*
 * Visits the mappings that such text would have had. The file's other segments tell; that the
 * memory holds a copy of it is for a reader to prove. Returns as visit_maps() does.
 */
int visit_former_text(pid_t tid, mapping_visitor *visit, void *context);

#endif
