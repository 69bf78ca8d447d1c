# SPDX-License-Identifier: GPL-2.0

# This one stands for all.
MAN_PAGES := $(B)/man/man1/dstrace.1

$(MAN_PAGES): $(B)/bin/dstrace $(wildcard man/*) debian/changelog
	$(call say,MAN,$(B)/man)
	$(Q)man/make-pages $< $(B)/man

# They are made by running the command, which a build for another machine cannot do.
PROGRAMS += $(if $(filter $(NATIVE),$(B)),$(MAN_PAGES))
