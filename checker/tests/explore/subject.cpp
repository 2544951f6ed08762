// Runs a command through the shell, and picks fields out of its JSON.
#include "explore/subject.h"

#include <cstdlib>
#include <nlohmann/json.hpp>

namespace linsift::subjects {

std::string Output::operator[](const std::string& key) const {
  const auto line = nlohmann::json::parse(text.substr(0, text.find('\n')));
  const nlohmann::json value = line.value(key, nlohmann::json());
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::map<std::string, int> Output::outcomes() const {
  return nlohmann::json::parse((*this)["outcomes"]);
}

std::ostream& operator<<(std::ostream& out, const Output& output) {
  return out << "exit " << output.exit_code << "\n" << output.text << output.errors;
}

SubjectTest::SubjectTest() {
  setenv("BUGS", BUGS, 1);
  setenv("RACES", RACES, 1);
  setenv("WEAK", WEAK, 1);
  setenv("TROUBLES", TROUBLES, 1);
  setenv("LIBRARIES", LIBRARIES, 1);
  for (const char* name : {"LINSIFT_FLAGS", "GITHUB_ACTIONS", "TEST_UNDECLARED_OUTPUTS_DIR"}) {
    unsetenv(name);
  }
}

Output SubjectTest::run(const std::string& command) const {
  const Shell::Result result = shell_.run(command);
  return {result.code, result.out, result.err};
}

}  // namespace linsift::subjects
