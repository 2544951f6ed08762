#include <iostream>
#include <stdexcept>

void add_in_pool();

namespace {

const bool added = (add_in_pool(), true);

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  try {
    throw std::runtime_error("caught");
  } catch (const std::exception& error) {
    std::cout << error.what() << ' ' << added << '\n';
  }
}
