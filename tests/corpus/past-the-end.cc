// SPDX-License-Identifier: GPL-2.0
// A loop goes one past the end of a vector. Exit status: 134
#include <cstdio>
#include <vector>

int main(int argc, char **)
{
	std::vector<int> scores(argc + 9, 7);
	int total = 0;

	for (std::size_t i = 0; i <= scores.size(); i++)
		total += scores.at(i); // at fault
	std::printf("%d\n", total);
}
