# SPDX-License-Identifier: GPL-2.0

TEST_PROGRAMS += $(B)/tests/singlestep

$(B)/tests/singlestep: private LDLIBS += -lZydis
$(B)/tests/singlestep: $(call objects,$(wildcard tests/oracle/*.c))
	$(link)
