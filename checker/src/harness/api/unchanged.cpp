#include "linsift/detail/unchanged.h"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

#include "api/entry_points.h"
#include "execution/engine.h"
#include "workers/worker.h"

namespace linsift::detail {
namespace {

// In the units of a run's work: about one simulated access.
constexpr std::uint64_t kWorkOfAProcess = 100;
constexpr std::uint64_t kWorkOfAFramework = 2000;
constexpr std::uint64_t kWorkOfPassingOverACase = 60;

class UnchangedRoutine final : public Routine {
 public:
  explicit UnchangedRoutine(std::function<void()> body) : body_(std::move(body)) {}
  bool run(void* /*object*/) override { return body_(), true; }

 private:
  std::function<void()> body_;
};

int refuse_usage(const char* why) {
  std::fprintf(stderr, "linsift: %s\n", why);
  return 2;
}

}  // namespace

int run_whole_process(int (*main)(int, char**, char**), const char* command,
                      std::span<char* const> words) {
  scheduler::Engine* const engine = scheduler::engine();
  const auto divider = std::ranges::find(words.subspan(1), std::string_view("--"));
  if (engine == nullptr || divider == words.end()) {
    return refuse_usage(
        "start the program with `linsift run`, and build it with linsift-cc or linsift-c++");
  }
  const std::vector<const char*> flags(words.begin() + 1, divider);
  std::vector<char*> arguments(divider, words.end());
  arguments[0] = words[0];

  checker::Definition program;
  program.name = std::filesystem::path(words[0]).filename();
  program.program =
      std::make_shared<UnchangedRoutine>([&] { engine->live_as_process(main, arguments); });
  program.unchanged = {.arguments = {"--"}, .overhead = kWorkOfAProcess};
  std::ranges::copy(arguments, std::back_inserter(program.unchanged->arguments));
  checker::Launch launch{.program = words[0], .launcher = {command, "run"}};
  if (engine->detects_races()) launch.launcher.emplace_back("--races");
  const std::vector<const checker::Definition*> all = {&program};
  return checker::run_command(flags, all, all, launch);
}

bool has_scheduler() { return scheduler::engine() != nullptr; }
void simulate(bool on) { scheduler::engine()->simulate(on); }

int run_cases(std::span<const char* const> words, std::span<const Case> cases,
              Framework framework) {
  const auto routine = std::make_shared<UnchangedRoutine>([framework] {
    simulate(false);
    framework.run_selected();
  });
  std::vector<checker::Definition> definitions(cases.size());
  std::vector<const checker::Definition*> all;
  std::vector<const checker::Definition*> selected;
  for (const Case& each : cases) {
    checker::Definition& definition = definitions[all.size()];
    definition.name = each.name;
    definition.file = each.file;
    definition.line = each.line;
    definition.program = routine;
    definition.unchanged = {each.arguments, [&] { framework.select(each.name); },
                            kWorkOfAFramework + kWorkOfPassingOverACase * cases.size()};
    all.push_back(&definition);
    if (each.selected) selected.push_back(&definition);
  }
  if (selected.empty())
    return refuse_usage("no test case is selected, so nothing would be checked");
  checker::Worker::set_prologue(framework.enter_worker);
  return checker::run_command(words.subspan(1), all, selected, {.program = words[0]});
}

}  // namespace linsift::detail
