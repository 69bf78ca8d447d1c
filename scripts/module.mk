# SPDX-License-Identifier: GPL-2.0
#
# Kernel modules. Before 6.13 kbuild writes beside the sources, so each build
# gets a tree of links to them under $(B)/kmod.

GUEST_KERNELS := 6.1 6.12 6.12-rt newest
KDIR ?= /lib/modules/$(shell uname -r)/build

# The folders that Kbuild takes objects from.
MODULE_FOLDERS := $(shell grep '^dstrace-y' Kbuild | grep -Eo '[a-z0-9_/]+/')
MODULE_SOURCES := Kbuild $(wildcard $(addsuffix *.[ch],$(sort $(MODULE_FOLDERS))) \
	include/*/*.h include/uapi/linux/*.h)
TEST_MODULE_SOURCES := $(wildcard examples/kernel/* tests/modules/*)

# $(call kbuild,SOURCES,KERNEL HEADERS,FOLDER,ARGUMENTS)
define kbuild
	$(call say,KBUILD,$(3))
	@mkdir -p $(3)
	@find $(3) -type l -delete
	@for file in $(1); do \
		mkdir -p "$(3)/$$(dirname $$file)" && ln -sr $$file "$(3)/$$file"; \
	done
	+$(Q)$(MAKE) $(if $(V),,-s) -C $(2) M=$(abspath $(3)) W=1 $(4) \
		CONFIG_DEBUG_INFO_BTF_MODULES= modules
endef

guest_headers = "$$(scripts/fetch-kernel $(1))/build"

$(B)/kmod/%/dstrace.ko: $(MODULE_SOURCES)
	$(call kbuild,$^,$(call guest_headers,$*),$(@D),KCFLAGS=-Werror)
	@touch $@

# $(call test_modules,KERNEL HEADERS,ARGUMENTS): the example, and the modules that only tests load.
define test_modules
	@mkdir -p $(@D)
	@echo 'obj-m := $(sort $(dir $(TEST_MODULE_SOURCES)))' >$(@D)/Kbuild
	$(call kbuild,$(TEST_MODULE_SOURCES),$(1),$(@D),KCFLAGS=-Werror DSTRACE=$(CURDIR) $(2))
	@touch $@
endef

$(B)/kmod/%/extra/stamp: $(TEST_MODULE_SOURCES) $(B)/kmod/%/dstrace.ko
	$(call test_modules,$(call guest_headers,$*), \
		KBUILD_EXTRA_SYMBOLS=$(abspath $(B))/kmod/$*/Module.symvers)

GUEST_PROGRAMS += $(foreach series,$(GUEST_KERNELS),$(B)/kmod/$(series)/extra/stamp)

.PHONY: module
module:
	@test -d "$(KDIR)" || { echo "There are no kernel headers in $(KDIR):" \
		"install linux-headers-$$(uname -r), or set KDIR." >&2; exit 1; }
	$(call kbuild,$(MODULE_SOURCES),"$(KDIR)",$(B)/kmod/host)
	@echo "Built $(B)/kmod/host/dstrace.ko"
