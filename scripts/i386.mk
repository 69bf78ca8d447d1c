# SPDX-License-Identifier: GPL-2.0
#
# "make i386" builds the programs and libraries for a 32-bit guest into $(B)/i386, against
# Debian's i386 packages in the cache. An i386 machine needs only "make".

# $(call make_i386,TARGETS). -B is where the compiler finds libgcc.
make_i386 = root=$$(scripts/fetch-i386) && $(submake) B=$(B)/i386 \
	CC="$(CC) -m32 --sysroot=$$root -B$$(echo $$root/usr/lib/gcc/i686-linux-gnu/*)" $(1)

.PHONY: i386
i386:
	+$(Q)$(call make_i386,all)
