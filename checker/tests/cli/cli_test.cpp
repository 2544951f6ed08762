// `linsift check` from the outside: its output, its exit codes, and the verdicts of known
// histories.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "support/shell.h"

namespace linsift {
namespace {

using histories::shell_quote;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::StartsWith;

constexpr char kPushes[] = R"({"thread":0,"op":"push","args":[7],"call":1,"return":2}
{"thread":0,"op":"push","args":[9],"call":3,"return":4}
)";

class Check : public testing::Test {
 protected:
  Check() {
    const std::string pushes = kPushes;
    shell_.write("good", pushes + R"({"thread":1,"op":"pop","result":7,"call":5,"return":6})");
    shell_.write("wrong", pushes + R"({"thread":1,"op":"pop","result":9,"call":5,"return":6})");
    shell_.write("cut", pushes + R"({"thread":1,"op":"po)");
    shell_.write("pending", R"({"thread":0,"op":"push","args":[7],"call":1})");
    shell_.write("empty", "");
    shell_.write("failed", "0 :invoke :enqueue 7\n0 :fail :enqueue 7\n");
    shell_.write("excused", R"({"thread":0,"op":"pop","call":1,"return":2,"may_fail":true})");
  }

  Shell::Result run(const std::string& script) {
    return shell_.run(absl::StrCat("PATH=", shell_quote(BIN), ":$PATH\n", script));
  }

  // Each row of the folder's verdicts.tsv is a file, its flags and its verdict.
  void expect_verdicts(const std::filesystem::path& folder, std::size_t at_least) {
    std::map<std::string, std::vector<std::pair<std::string, std::string>>> by_flags;
    std::ifstream table(folder / "verdicts.tsv");
    std::size_t rows = 0;
    for (std::string row; std::getline(table, row);) {
      const std::vector<std::string> cells = absl::StrSplit(row, '\t');
      if (rows++ != 0) by_flags[cells.at(1)].emplace_back(folder / cells[0], cells.at(2));
    }
    EXPECT_GT(rows, at_least);
    for (const auto& [flags, files] : by_flags) {
      std::string command = "linsift check --json";
      for (const absl::string_view flag : absl::StrSplit(flags, ' ')) {
        command += " " + shell_quote(std::string(flag));
      }
      for (const auto& [file, verdict] : files) command += " " + shell_quote(file);
      const std::vector<std::string> lines =
          absl::StrSplit(run(command).out, '\n', absl::SkipEmpty());
      ASSERT_EQ(lines.size(), files.size()) << flags;
      for (std::size_t i = 0; i < files.size(); ++i) {
        EXPECT_THAT(lines[i],
                    StartsWith(absl::StrCat("{\"file\":", histories::json_string(files[i].first),
                                            ",\"verdict\":\"", files[i].second, "\"")));
      }
    }
  }

  Shell shell_;
};

// The verdicts are model-labelled.
TEST_F(Check, DecidesTheEdgeCases) { expect_verdicts(FIXTURES "edge-cases", 18); }

TEST_F(Check, DecidesTheCorpus) {
  const char* corpus = std::getenv("LINSIFT_CORPUS");
  if (corpus == nullptr || *corpus == '\0') GTEST_SKIP() << "LINSIFT_CORPUS names no folder";
  expect_verdicts(std::filesystem::absolute(corpus), 1);
}

TEST_F(Check, RanksItsExitCodes) {
  const std::pair<const char*, int> cases[] = {
      {"good", 0},
      {"empty good", 3},
      {"wrong", 1},
      {"cut", 2},
      {"absent", 2},
      {".", 2},
      {"pending", 3},
      {"failed", 3},
      {"excused", 3},
      {"<(head -n1 wrong | gzip; tail -n2 wrong | gzip)", 1},
      {"<(gzip <good | head -c -9)", 2},
      {"good pending", 3},
      {"pending wrong", 1},
      {"wrong pending", 1},
      {"cut wrong good", 2},
      {"pending cut", 2},
      {"good >/dev/full", 2},
      {"- <wrong", 1},
      {"<(gzip <wrong)", 1},
      {"good --algorithm search", 0}};
  for (const auto& [arguments, code] : cases) {
    EXPECT_EQ(run(absl::StrCat("linsift check --model queue ", arguments)).code, code) << arguments;
  }
}

TEST_F(Check, GoesOnPastABadFileAndKeepsTheOrder) {
  const Shell::Result result =
      run("linsift check --model queue --jobs 4 --json wrong cut empty good");
  EXPECT_THAT(
      result.out,
      testing::MatchesRegex(
          R"(\{"file":"wrong","verdict":"not-linearizable","operations":3,"check_seconds":[0-9.]+,.*"line":3.*
\{"file":"cut","verdict":"unknown",.*"error":"cut:3: cut off.*
\{"file":"empty","verdict":"unknown","operations":0,.*
\{"file":"good","verdict":"linearizable","operations":3,"check_seconds":[0-9.]+\}
)"));
  EXPECT_THAT(result.err, StartsWith("cut:3: cut off"));
}

TEST_F(Check, ExplainsAViolation) {
  const std::string out = run("linsift check --model queue wrong").out;
  EXPECT_THAT(out, StartsWith("wrong: not-linearizable (3 operations, model queue)\n"));
  EXPECT_THAT(out, HasSubstr("(line 3); the model could have answered 7"));
  EXPECT_THAT(out, ContainsRegex("pop.. -> 9 +<-- impossible"));
  EXPECT_EQ(run(R"(linsift check --model queue --json wrong | sed 's/.*"excerpt"://; s/}$//' |
                   linsift check --model queue -)")
                .code,
            1);
}

TEST_F(Check, TakesTheModelFromTheHeaderUnlessFlagsDiffer) {
  shell_.write("saved", R"({"linsift_history":1,"model":"stack","init":[1,2]}
                           {"thread":0,"op":"pop","result":2,"call":1,"return":2})");
  EXPECT_EQ(run("linsift check saved").code, 0);
  EXPECT_EQ(run("linsift check saved --model queue").code, 1);
  EXPECT_EQ(run("linsift check saved --init '[2,1]'").code, 1);
}

TEST_F(Check, AppliesJepsensOptions) {
  shell_.write("nil", "0 :invoke :write 1\n0 :ok :write 1\n0 :invoke :read nil\n0 :ok :read nil\n");
  EXPECT_EQ(run("linsift check nil --model register").code, 0);
  EXPECT_EQ(run("linsift check nil --model register --literal-nil").code, 1);
  shell_.write("keys",
               "0 :invoke :write [1 5]\n0 :ok :write [1 5]\n0 :invoke :write [2 6]\n"
               "0 :ok :write [2 6]\n0 :invoke :read [1 nil]\n0 :ok :read [1 5]\n");
  EXPECT_EQ(run("linsift check keys --model register --independent").code, 0);
  EXPECT_EQ(run("sed '$s/5/6/' keys | linsift check - --model register --independent").code, 1);
}

TEST_F(Check, NamesTheCauseOfBadUsage) {
  shell_.write("arity", R"({"thread":0,"op":"push","call":1,"return":2})");
  const std::pair<const char*, const char*> cases[] = {
      {"", "check"},
      {"check --model queue", "FILE"},
      {"check good", "priority-queue"},
      {"check good --model heap", "priority-queue"},
      {"check good --model queue --fast", "--max-memory"},
      {"check good --model queue --algorithm x", "search"},
      {"check good --model queue --time soon", "--time"},
      {"check good --model queue --max-memory 0", "--max-memory"},
      {"check good --model queue --jobs 0", "--jobs"},
      {"check good --model queue --init '[1'", "--init"},
      {"check - - --model queue", "once"},
      {"check good wrong --model queue --html page", "one file"},
      {"check good --model queue --html ./good", "replace"},
      {"check good --model queue --html absent/page", "cannot write"},
      {"check good --model register", "good:1: "},
      {"check arity --model queue", "arity:1: "},
      {"check $'\\e[2J' --model queue", "\\x1b[2J: cannot open"}};
  for (const auto& [arguments, cause] : cases) {
    const Shell::Result result = run(absl::StrCat("linsift ", arguments));
    EXPECT_EQ(result.code, 2) << arguments;
    EXPECT_THAT(result.err, HasSubstr(cause)) << arguments;
  }
  EXPECT_EQ(run("linsift check --help && linsift --version").code, 0);
}

TEST_F(Check, EndsInUnknownWhenABudgetRunsOut) {
  const std::string endless =
      R"(yes '{"thread":0,"op":"pop","call":1,"return":1}' | linsift check - --model queue )";
  for (const char* budget : {"--max-memory 1M", "--time 10ms"}) {
    const Shell::Result result = run(endless + budget);
    EXPECT_EQ(result.code, 3);
    EXPECT_THAT(result.out, ContainsRegex("^-: unknown: .* ran out after reading [0-9]+"));
  }
}

TEST_F(Check, WaitsForInputOnlyAsLongAsItMay) {
  for (const char* script :
       {"mkfifo unopened; linsift check unopened", "mkfifo silent; linsift check - <>silent"}) {
    const Shell::Result result = run(absl::StrCat(script, " --model queue --time 20ms"));
    EXPECT_EQ(result.code, 3) << script;
    EXPECT_THAT(result.out, HasSubstr("the time budget ran out"));
  }
}

TEST_F(Check, ReplacesNoFileButItsOwnPage) {
  const std::string before = shell_.read("wrong");
  EXPECT_EQ(run("linsift check --model queue --html wrong good").code, 2);
  EXPECT_EQ(shell_.read("wrong"), before);
  shell_.write("index.html", "<!doctype html>\n<body>Mine</body>");
  EXPECT_EQ(run("linsift check --model queue --html index.html good").code, 2);
  EXPECT_EQ(run(": >a.jsonl; linsift check --model queue --html a.jsonl good").code, 2);
  EXPECT_EQ(run("linsift check --model queue --html empty good").code, 0);
  EXPECT_EQ(run("linsift check --model queue --html empty wrong").code, 1);
}

TEST_F(Check, PrintsNoWorkflowCommand) {
  for (const char* flag : {"", "--json"}) {
    const Shell::Result result =
        run(absl::StrCat("cp good '::error::a'; cp cut ' ::error::b'; cp good 'c##[error]'\n"
                         "linsift check --model queue *error* ",
                         flag));
    EXPECT_EQ(result.code, 2);
    EXPECT_THAT("\n" + result.out + result.err, testing::Not(ContainsRegex("\n *::|##\\[")));
    EXPECT_THAT(result.out, HasSubstr(":error::a"));
  }
}

TEST_F(Check, TakesBuiltInNamesInAnyCase) {
  EXPECT_EQ(
      run("sed 's/push/PushBack/; s/pop/POP_FRONT/' good | linsift check - --model deque").code, 0);
  EXPECT_EQ(run("sed 's/push/Enqueue/; s/pop/DEQUEUE/' wrong | linsift check - --model queue").code,
            1);
}

TEST_F(Check, ReadsJepsensSetsAndDrains) {
  const std::string adds =
      "0 :invoke :add 1\n0 :ok :add 1\n1 :invoke :add 2\n1 :info :add 2\n0 :invoke :read nil\n0 "
      ":ok :read ";
  const std::string queue =
      "0 :invoke :enqueue 2\n0 :ok :enqueue 2\n0 :invoke :enqueue 3\n0 :ok :enqueue 3\n"
      "0 :invoke :enqueue 1\n0 :ok :enqueue 1\n0 :invoke :drain nil\n";
  const std::string rival = queue + "1 :invoke :dequeue nil\n1 :ok :dequeue 3\n";
  const std::tuple<const char*, std::string, int> cases[] = {
      {"set", adds + "#{1}", 0},
      {"set", adds + "[2 1]", 0},
      {"set", adds + "#{2}", 1},
      {"set", adds + "#{1 3}", 1},
      {"set", adds + "[1 1]", 1},
      {"queue", queue + "0 :ok :drain [2 3 1]", 0},
      {"queue", queue + "0 :ok :drain #{1 2 3}", 0},
      {"queue", queue + "0 :ok :drain [2 1 3]", 1},
      {"queue", queue + "0 :ok :drain [2 3]", 1},
      {"bag", queue + "0 :ok :drain [1 3 2]", 0},
      {"queue", rival + "0 :ok :drain [2 1]", 0},
      {"queue", rival + "0 :ok :drain [1 2]", 1},
      {"queue", queue + "0 :info :drain nil\n1 :invoke :dequeue nil\n1 :ok :dequeue nil", 0},
      {"queue", queue + "0 :fail :drain nil\n1 :invoke :dequeue nil\n1 :ok :dequeue nil", 1}};
  for (const auto& [model, text, code] : cases) {
    shell_.write("log", text);
    EXPECT_EQ(run(absl::StrCat("linsift check log --model ", model)).code, code) << text;
  }
}

TEST_F(Check, CutsALongCounterHistoryShort) {
  const Shell::Result result = run(
      R"(seq 0 4999 | awk '{ printf "{\"thread\":%d,\"op\":\"add\",\"args\":[1],\"result\":%d,\"call\":%d,\"return\":%d}\n",
      $1 % 3, $1 - ($1 == 4000), 2 * $1, 2 * $1 + 3 }' | linsift check - --model counter)");
  EXPECT_EQ(result.code, 1);
  EXPECT_THAT(result.out,
              ContainsRegex(
                  "An excerpt of [0-9] operations is illegal by itself, from the state 399[0-9]"));
}

TEST_F(Check, WritesAPageForAnyVerdict) {
  for (const auto& [file, outcome] : {std::pair("good", "passed"),
                                      {"wrong", "failed"},
                                      {"pending", "inconclusive"},
                                      {"failed", "inconclusive"}}) {
    run(absl::StrCat("linsift check --model queue --html page.html ", file));
    EXPECT_THAT(shell_.read("page.html"),
                HasSubstr(absl::StrCat("<body data-outcome=\"", outcome)));
    EXPECT_THAT(shell_.read("page.html"),
                HasSubstr(file == std::string("failed") ? "every operation failed" : "push(7)"));
  }
}

}  // namespace
}  // namespace linsift
