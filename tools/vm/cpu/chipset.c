// SPDX-License-Identifier: GPL-2.0
#include "chipset.h"

#include "qemu.h"

#define PCI_ADDRESS_PORT 0xcf8
#define PCI_DATA_PORT	 0xcfc
#define PCI_ENABLE	 BIT(31)

/* Each half of these registers says whether a piece of the firmware's RAM is read, and written. */
#define FIRST_PAM    0x59
#define LAST_PAM     0x5f
#define PAM_READABLE 0x11

/*
 * QEMU 7.2 keeps that RAM read-only across suspend to RAM. SeaBIOS then cannot restart its count
 * of CPUs, so it does not wait for the one that it wakes, and takes the code from under it.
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
