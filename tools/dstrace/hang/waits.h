/* SPDX-License-Identifier: GPL-2.0 */
/* Who waits for whom: the owners of pthread mutexes, and the cycles among them. */
#ifndef WAITS_H
#define WAITS_H

#include "stuck.h"

/* Prints nothing if no thread waits for a mutex. */
void waits_print(struct show *show, const struct stuck_threads *threads);

#endif
