# SPDX-License-Identifier: GPL-2.0
#
# Kernels with dstrace in their tree. $(B)/builtin/6.1+small is made from that source, and from
# the fragments 6.1.config and small.config of this folder.

DEBUG_KERNELS := $(addprefix $(B)/builtin/,6.1+small+lockdep+kasan upstream+small+lockdep)

.PHONY: test-builtin test-debug always
test-builtin:
	@scripts/install-packages build vm kernel
	+@$(submake) all $(B)/builtin/6.1+small $(B)/tests/singlestep $(B)/tests/loops
	@tests/builtin/boot.sh

test-debug:
	@scripts/install-packages $(TEST_PACKAGES) kernel
	+@$(submake) test-programs $(DEBUG_KERNELS:=.extra/stamp)
	@tests/run -b tests/builtin/debug-boots $(foreach pattern,$(T),'$(pattern)')

$(DEBUG_KERNELS:=.extra/stamp): %.extra/stamp: % $(TEST_MODULE_SOURCES)
	$(call test_modules,$<.build)

# The kernel's own make knows what has changed.
$(B)/builtin/%: always
	$(Q)scripts/build-kernel $(firstword $(subst +, ,$*)) $@ \
		$(patsubst %,tests/builtin/%.config,$(subst +, ,$*))
