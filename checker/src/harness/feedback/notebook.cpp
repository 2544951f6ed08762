#include "feedback/notebook.h"

#include <utility>
#include <vector>

namespace linsift::checker {
namespace {

// In anything larger, a change at random seldom hits the place that matters.
constexpr std::size_t kMostActionsKept = 64;
constexpr std::size_t kMostChoicesKept = 2048;
constexpr std::size_t kMostFinds = 16;  // The latest, which show the rarest things.

}  // namespace

void Notebook::note(const scheduler::Execution& execution, const scheduler::Settings& settings,
                    std::uint64_t number) {
  if (unit_.known == nullptr) return;
  std::vector<Feature> features;
  for (const Feature feature : execution.features) {
    if (unit_.known->contains(feature) || !seen_.insert(feature).second) continue;
    features.push_back(feature);
    lesson_.sightings.push_back({feature, number});
  }
  if (features.empty() || execution.end != scheduler::End::kFinished || unit_.pattern ||
      execution.choices.size() > kMostChoicesKept || unit_.scenario.size() > kMostActionsKept) {
    return;
  }
  std::vector<Find>& finds = lesson_.finds;
  if (finds.empty()) lesson_.scenario = unit_.scenario;
  if (finds.size() == kMostFinds) finds.erase(finds.begin());
  finds.push_back({{settings, execution.choices}, std::move(features)});
}

}  // namespace linsift::checker
