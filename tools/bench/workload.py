# SPDX-License-Identifier: GPL-2.0
"""Ordinary work for the interpreter: parsing, counting, sorting and formatting."""

import random
import re
import sys


def one_round(generator: random.Random) -> int:
    words = ["".join(generator.choices("abcdefgh", k=generator.randint(2, 6))) for _ in range(700)]
    counts: dict[str, int] = {}
    for word in re.findall(r"[a-g]+", " ".join(words)):
        counts[word] = counts.get(word, 0) + 1
    ranked = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return len("\n".join(f"{count:6} {word.title()}" for word, count in ranked))


for seed in range(3 * int(sys.argv[1])):
    one_round(random.Random(seed))
