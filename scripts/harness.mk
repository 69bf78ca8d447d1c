# SPDX-License-Identifier: GPL-2.0
#
# The C tests use the kernel's own harness, from Debian's source package.

KERNEL_TOOLS := $(B)/kernel-tools
HARNESS_CPPFLAGS := -isystem $(KERNEL_TOOLS)

$(KERNEL_TOOLS)/kselftest_harness.h:
	@mkdir -p $(B)
	$(Q)tools=$$(scripts/fetch-kernel-tools) && ln -sfn "$$tools" $(KERNEL_TOOLS)

# $(call uses_harness,OBJECTS)
define uses_harness
$(1): | $(KERNEL_TOOLS)/kselftest_harness.h
$(1): USER_CPPFLAGS += $(HARNESS_CPPFLAGS)
endef
