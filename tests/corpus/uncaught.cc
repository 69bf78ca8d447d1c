// SPDX-License-Identifier: GPL-2.0
// An exception is thrown that the handler does not match. Exit status: 134
#include <cstdio>
#include <stdexcept>

static int withdraw(int balance, int amount)
{
	if (amount > balance)
		throw std::runtime_error("overdrawn"); // at fault
	return balance - amount;
}

int main(int argc, char **)
{
	try {
		std::printf("%d\n", withdraw(argc, 20));
	} catch (const std::logic_error &error) {
		std::puts(error.what());
	}
}
