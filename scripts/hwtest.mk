# SPDX-License-Identifier: GPL-2.0
#
# What scripts/hwtest runs. It needs none of the virtual CPU's packages.

hwtest_stepped := calls unwind corners signals migrate threads forkexec onebranch wildjump \
	nullcall loops stages

.PHONY: hwtest hwtest-programs
hwtest-programs: all $(addprefix $(B)/tests/,keep-hooks $(addprefix steps/,$(hwtest_stepped)))

hwtest: hwtest-programs
	@scripts/hwtest $(if $(T),--only '$(T)')
