// Boost.Bloom as a worker. The protocol is described in src/worker.rs.

#include <algorithm>
#include <boost/bloom.hpp>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <memory>
#include <string>
#include <vector>

using Keys = std::vector<std::uint64_t>;
using Clock = std::chrono::steady_clock;

static Keys read_keys(std::size_t count) {
  Keys keys(count);
  std::cin.read(reinterpret_cast<char*>(keys.data()), count * sizeof(std::uint64_t));
  return keys;
}

template <typename Filter>
static void serve(std::size_t bits, const Keys& members, const Keys& probes) {
  auto filter = std::make_unique<Filter>(bits);
  std::vector<unsigned char> answers(probes.size());
  for (std::string operation, mode; std::cin >> operation >> mode;) {
    if (operation == "insert") filter = std::make_unique<Filter>(bits);
    Filter& f = *filter;
    unsigned char* answer = answers.data();
    const auto started = Clock::now();
    if (operation == "insert" && mode == "batch") {
      f.insert(members.begin(), members.end());
    } else if (operation == "insert") {
      for (std::uint64_t key : members) f.insert(key);
    } else if (mode == "batch") {
      f.may_contain(probes.begin(), probes.end(), [&](std::uint64_t, bool hit) { *answer++ = hit; });
    } else {
      for (std::uint64_t key : probes) *answer++ = f.may_contain(key);
    }
    const std::chrono::nanoseconds spent = Clock::now() - started;
    std::cout << spent.count() << ' ' << std::count(answers.begin(), answers.end(), 1) << std::endl;
  }
}

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  std::ios::sync_with_stdio(false);
  const std::size_t bits = std::stoull(argv[3]);
  const Keys members = read_keys(std::stoull(argv[4]));
  const Keys probes = read_keys(std::stoull(argv[5]));
  if (std::string(argv[2]) == "standard") {
    serve<boost::bloom::filter<std::uint64_t, 7>>(bits, members, probes);
  } else {
    serve<boost::bloom::filter<std::uint64_t, 1, boost::bloom::fast_multiblock32<8>>>(bits, members, probes);
  }
}
