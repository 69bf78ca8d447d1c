# SPDX-License-Identifier: GPL-2.0
#
# DKMS builds the module with this, for any kernel, however new. It fails the kernel's
# installation unless a dstrace.ko comes of that, so one always does: if not the module, then a
# placeholder that explains itself, and with no working compiler an empty file.

kbuild = $(MAKE) -C $(KDIR) M=$(CURDIR)$(1) modules

.PHONY: module
module:
	+$(call kbuild) || { \
		echo 'dstrace: placeholder'; \
		$(call kbuild,/dkms) && cp dkms/dstrace.ko . || : >dstrace.ko; }
