// SPDX-License-Identifier: GPL-2.0
// A thread parses what is no number. Exit status: 134
#include <string>
#include <thread>

int main(int argc, char **argv)
{
	std::string text = argc > 1 ? argv[1] : "eighty";
	int port = 0;
	std::thread parser([&] {
		port = std::stoi(text); // at fault
	});

	parser.join();
	return port;
}
