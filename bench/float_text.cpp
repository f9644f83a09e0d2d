// Times Hirundo's printing of doubles, which lays out dragonbox's digits, beside std::to_chars.
#include <charconv>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

extern "C" char *write_f64_fully(char *out, double value);

namespace {

template <typename Writer> void measure(const char *name, const std::vector<double> &values, Writer write) {
    std::vector<char> text(values.size() * 32 + 64);
    char *out = text.data();
    auto start = std::chrono::steady_clock::now();
    for (double value : values) out = write(out, value);
    std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    std::printf("%-14s %5.1f ns a value, %td bytes\n", name, taken.count() / static_cast<double>(values.size()),
                out - text.data());
}

} // namespace

int main() {
    std::mt19937_64 random(1);
    std::vector<double> values(5000000);
    for (double &value : values) value = std::uniform_real_distribution<double>(1, 1000)(random);
    measure("hirundo", values, write_f64_fully);
    measure("std::to_chars", values, [](char *out, double value) { return std::to_chars(out, out + 32, value).ptr; });
}
