// Writes JSON Lines. Operations go straight into one buffer: a Json for each would allocate.
#include "formats/writer.h"

#include <ostream>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "text/escape.h"
#include "text/json.h"
#include "text/value_text.h"

namespace linsift::histories {
namespace {

Json header_of(const History& history, const Header& header) {
  Json json = Json::object({{"linsift_history", 1}});
  if (!header.model.empty()) json.set("model", header.model);
  if (header.init) json.set("init", Json::raw(to_string(*header.init)));
  if (!history.edges.empty()) json.set("requires", Json::array({"after"}));
  return json;
}

void append_fields(std::string& line, const std::string& name, const Operation& operation) {
  absl::StrAppend(&line, R"("thread":)", operation.thread, R"(,"op":)", name, R"(,"args":[)");
  for (std::size_t i = 0; i < operation.args.size(); ++i) {
    if (i != 0) line += ',';
    append_json(line, operation.args[i]);
  }
  line += R"(],"result":)";
  append_json(line, operation.result);
  absl::StrAppend(&line, R"(,"call":)", operation.call);
  if (!operation.pending) absl::StrAppend(&line, R"(,"return":)", operation.ret);
  if (operation.may_fail) line += R"(,"may_fail":true)";
  if (operation.unchecked) line += R"(,"unchecked":true)";
  if (operation.blocked) line += R"(,"blocked":true)";
}

}  // namespace

void write_json_lines(std::ostream& out, const History& history, const Header& header) {
  std::vector<std::string> names;
  for (const std::string& name : history.names) append_lossless_json(names.emplace_back(), name);
  std::vector<std::vector<std::uint32_t>> after(history.edges.empty() ? 0
                                                                      : history.operations.size());
  for (const History::Edge& edge : history.edges) after.at(edge.after).push_back(edge.before);

  out << header_of(history, header).text() << '\n';
  std::string line;
  for (std::size_t i = 0; i < history.operations.size(); ++i) {
    line.assign(1, '{');
    append_fields(line, names.at(history.operations[i].name), history.operations[i]);
    if (!after.empty()) {
      absl::StrAppend(&line, R"(,"id":)", i, R"(,"after":[)", absl::StrJoin(after[i], ","), "]");
    }
    line += "}\n";
    out << line;
  }
}

}  // namespace linsift::histories
