/* SPDX-License-Identifier: GPL-2.0 */
/* What the plugin does once QEMU has loaded the program, before its first instruction. */
#ifndef EMU_STARTUP_H
#define EMU_STARTUP_H

void process_start(void);

#endif
