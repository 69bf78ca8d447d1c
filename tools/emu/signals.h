/* SPDX-License-Identifier: GPL-2.0 */
/* Seeing handlers entered and fatal signals, and keeping QEMU quiet about those. */
#ifndef EMU_SIGNALS_H
#define EMU_SIGNALS_H

#include <signal.h>

/* Before QEMU sets up its handlers. The program starts with @blocked. */
void signals_install(const sigset_t *blocked);

/* After it has. */
void signals_start(void);

#endif
