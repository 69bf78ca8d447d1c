/* SPDX-License-Identifier: LGPL-2.1 OR BSD-2-Clause */
/*
 * Instructions in the parts of the opcode space that new CPUs fill. Their lengths follow from the
 * encoding alone, so it does not matter which of them the installed Zydis knows.
 */
#ifndef DSTRACE_DECODE_EXTENSIONS_H
#define DSTRACE_DECODE_EXTENSIONS_H

#include <Zydis/Zydis.h>

/*
 * As ZydisDecoderDecodeInstruction(), with @operands if those are not NULL. A new branch comes as
 * the old one that it is most like: ERETU as IRETQ, and JMPABS as a JMP that is not relative. Of
 * any other instruction with VEX, EVEX or a three-byte opcode, only the length is told. APX's new
 * registers come as the old ones with the same low bits.
 */
ZyanStatus decode_instruction(const ZydisDecoder *decoder, const uint8_t *bytes, size_t size,
			      ZydisDecodedInstruction *insn, ZydisDecodedOperand *operands);

#endif
