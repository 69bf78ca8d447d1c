/* SPDX-License-Identifier: GPL-2.0 */
/* The host bridge of QEMU's PC, an i440FX. */
#ifndef VM_CHIPSET_H
#define VM_CHIPSET_H

/*
 * Makes the firmware's shadow RAM writable; call it at the reset vector. It changes nothing at
 * power-on, when the firmware still runs from ROM.
 */
void chipset_unlock_firmware(void);

#endif
