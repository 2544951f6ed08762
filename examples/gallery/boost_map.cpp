// boost::concurrent_flat_map, which Boost has from 1.83. It starts empty, so that it grows.
#include <linsift/linsift.h>

#include <boost/unordered/concurrent_flat_map.hpp>
#include <optional>

int main(int argc, char** argv) {
  using Map = boost::concurrent_flat_map<int, int>;
  linsift::Test<Map> test("boost_flat_map");
  test.model(linsift::models::map());
  const auto key = linsift::gen::range(0, 3);
  const auto value = linsift::gen::unique();
  const auto insert = [](Map& m, int k, int v) { return m.emplace(k, v); };
  const auto put = [](Map& m, int k, int v) { m.insert_or_assign(k, v); };
  const auto erase = [](Map& m, int k) { return m.erase(k) == 1; };
  const auto get = [](Map& m, int k) {
    std::optional<int> found;
    m.cvisit(k, [&](const auto& entry) { found = entry.second; });
    return found;
  };
  test.op("insert", insert, key, value);
  test.op("put", put, key, value);
  test.op("erase", erase, key);
  test.op("get", get, key);
  return linsift::run_main(argc, argv, test);
}
