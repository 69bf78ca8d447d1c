// SPDX-License-Identifier: GPL-2.0
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;

/** Calls that are compiled and patched in several threads, and faults that become exceptions. */
public class Hot {
	static final List<LongUnaryOperator> STEPS = List.of(x -> x * 31 + 7, x -> x ^ x >>> 9, x -> x / 3);

	static long heat(int seed) {
		long total = seed;

		for (int i = 0; i < 3_000_000; i++) {
			int[] box = i % 1_000_000 == 999_999 ? null : new int[] { i };

			try {
				total = STEPS.get(i % (1 + i / 1_000_000)).applyAsLong(total) + box[0];
			} catch (NullPointerException e) {
				total++;
			}
		}
		return total;
	}

	static int recurse(int depth) {
		return recurse(depth + 1) + 1;
	}

	public static void main(String[] arguments) {
		System.out.println(IntStream.range(0, 4).parallel().mapToLong(Hot::heat).sum());
		System.gc();
		try {
			recurse(0);
		} catch (StackOverflowError e) {
			System.out.println("the stack overflowed");
		}
	}
}
