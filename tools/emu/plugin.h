/* SPDX-License-Identifier: GPL-2.0 */
/* The entry point of the QEMU plugin that records an emulated program's branches. */
#ifndef EMU_PLUGIN_H
#define EMU_PLUGIN_H

#include "qemu.h"

#pragma GCC visibility push(default)
extern int qemu_plugin_version;
int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv);
#pragma GCC visibility pop

#endif
