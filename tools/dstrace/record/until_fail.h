/* SPDX-License-Identifier: GPL-2.0 */
/* dstrace run --until-fail: repeats a command, and compares a run that fails with one that passes.
 */
#ifndef UNTIL_FAIL_H
#define UNTIL_FAIL_H

#include "recording.h"

/* As recording_make(), for a @model that is prepared. @report is called for the first failure. */
int until_fail_run(struct recording *model, char **argv, bool (*report)(struct recording *));

#endif
