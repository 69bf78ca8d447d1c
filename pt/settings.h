/* SPDX-License-Identifier: GPL-2.0 */
/* Checking the settings of a Processor Trace. */
#ifndef DSTRACE_PT_SETTINGS_H
#define DSTRACE_PT_SETTINGS_H

#include <linux/dstrace.h>

void pt_caps_intersect(struct dstrace_pt_caps *caps, const struct dstrace_pt_caps *other);
int pt_check_settings(const struct dstrace_pt_caps *caps, const struct dstrace_config *config,
		      struct dstrace_refusal *why);
const char *pt_check_attach(const struct dstrace_ioc_attach *request);

#endif /* DSTRACE_PT_SETTINGS_H */
