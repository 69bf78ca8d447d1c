/* SPDX-License-Identifier: GPL-2.0 */
/* The option oops_branches. */
#ifndef DSTRACE_BTS_OOPS_REPORT_H
#define DSTRACE_BTS_OOPS_REPORT_H

void dstrace_oops_init(void);
void dstrace_oops_exit(void);

#endif /* DSTRACE_BTS_OOPS_REPORT_H */
