# SPDX-License-Identifier: GPL-2.0
#
# Kernels with dstrace built in. $(B)/builtin/small+debug is made from the
# fragments small.config and debug.config of this folder.

BUILTIN_SERIES := 6.1
DEBUG_KERNEL := $(B)/builtin/small+debug

.PHONY: test-builtin test-debug always
test-builtin:
	@scripts/install-packages
	+@$(submake) all $(B)/builtin/small $(B)/tests/singlestep $(B)/tests/loops
	@tests/builtin/boot.sh

test-debug:
	@scripts/install-packages
	+@$(submake) test-programs $(DEBUG_KERNEL).extra/stamp
	@tests/run -b tests/builtin/debug-boots $(foreach pattern,$(T),'$(pattern)')

$(DEBUG_KERNEL).extra/stamp: $(DEBUG_KERNEL) $(TEST_MODULE_SOURCES)
	$(call test_modules,$<.build)

# The kernel's own make knows what has changed.
$(B)/builtin/%: always
	$(Q)scripts/build-kernel $(BUILTIN_SERIES) $@ $(patsubst %,tests/builtin/%.config,$(subst +, ,$*))
