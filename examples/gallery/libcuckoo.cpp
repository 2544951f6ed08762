// libcuckoo. Buckets have one slot, so four keys make a map of two buckets double once, and a map
// of one bucket twice. Now and then racing inserts make the first double twice as well.
#include <linsift/linsift.h>

#include <libcuckoo/cuckoohash_map.hh>

namespace {

auto map(const char* name, std::size_t buckets, double minimum_load_factor) {
  using Map = libcuckoo::cuckoohash_map<int, int, std::hash<int>, std::equal_to<>,
                                        std::allocator<std::pair<const int, int>>,
                                        /*SLOT_PER_BUCKET=*/1>;
  linsift::Test<Map> test(name, [=] {
    auto m = std::make_unique<Map>(buckets);
    m->minimum_load_factor(minimum_load_factor);
    return m;
  });
  test.options().memory = linsift::Memory::kSc;  // Any doubling can fail under weak memory.
  test.model(linsift::models::map());
  const auto key = linsift::gen::range(0, 3);
  const auto value = linsift::gen::unique();
  const auto get = [](Map& m, int k) {
    int v = 0;
    return m.find(k, v) ? std::optional(v) : std::nullopt;
  };
  test.op(
      "insert", [](Map& m, int k, int v) { return m.insert(k, v); }, key, value);
  test.op(
      "put", [](Map& m, int k, int v) { m.insert_or_assign(k, v); }, key, value);
  test.op(
      "erase", [](Map& m, int k) { return m.erase(k); }, key);
  test.op("get", get, key);
  return test;
}

}  // namespace

int main(int argc, char** argv) {
  return linsift::run_main(
      argc, argv, map("libcuckoo", 2, 0), map("libcuckoo_two_doublings", 1, 0),
      map("libcuckoo_default_minimum", 2, libcuckoo::DEFAULT_MINIMUM_LOAD_FACTOR));
}
