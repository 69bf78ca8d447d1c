// SPDX-License-Identifier: GPL-2.0
/* Works around a bug of QEMU 7.2's host bridge that crashes a guest as it wakes from suspend. */
#include "chipset.h"

#include "qemu.h"

#define PCI_ADDRESS_PORT 0xcf8
#define PCI_DATA_PORT	 0xcfc
#define PCI_ENABLE	 BIT(31)

/*
 * The Programmable Attribute Map. Each half of a register has a read-enable and a write-enable bit
 * for one range of the RAM that shadows the firmware.
 */
#define FIRST_PAM    0x59
#define LAST_PAM     0x5f
#define PAM_READABLE 0x11

/*
 * QEMU 7.2 keeps the shadow RAM read-only across suspend to RAM, so SeaBIOS cannot reset its count
 * of running CPUs. Then:
 *
 *   CPU 0 (SeaBIOS)                         CPU 1
 *   installs start-up code, sends a SIPI
 *   finds the old count, and does not wait
 *   removes the start-up code
 *                                           runs what is there now, and may reset the machine
 */
void chipset_unlock_firmware(void)
{
	for (unsigned int pam = FIRST_PAM; pam <= LAST_PAM; pam++) {
		u32 port = PCI_DATA_PORT + pam % 4;
		u8 rights;

		cpu_outl(PCI_ADDRESS_PORT, PCI_ENABLE | (pam - pam % 4));
		rights = cpu_inb(port);
		cpu_outb(port, rights | (rights & PAM_READABLE) << 1);
	}
}
