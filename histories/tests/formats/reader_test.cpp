// What each form means, and what is refused.
#include "formats/reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "formats/limits.h"
#include "text/value_text.h"

namespace linsift::histories {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// "thread:operation@call-return" for each operation, with ? if it is unchecked; or the error.
std::string read(std::string_view text, const ReadOptions& options = {}) {
  const absl::StatusOr<HistoryFile> file = parse_history(text, "f", options);
  if (!file.ok()) return std::string(file.status().message());
  std::string out;
  for (const Operation& operation : file->history.operations) {
    absl::StrAppend(&out, out.empty() ? "" : "; ", operation.thread, ":",
                    operation_text(file->history, operation), operation.unchecked ? "?" : "", "@",
                    operation.call, operation.pending ? "" : absl::StrCat("-", operation.ret));
  }
  return out;
}

std::string repeat(const std::string& text, std::size_t count) {
  std::string out;
  for (std::size_t i = 0; i < count; ++i) out += text;
  return out;
}

const char* const kSameHistory[] = {
    R"({"thread":0,"op":"write","args":[1],"call":1,"return":3}
{"thread":1,"op":"read","result":1,"call":2,"return":4,"note":{"ignored":[1.5]}}
{"thread":0,"op":"cas","args":[1,2],"call":5}
)",
    R"(// Typed by hand.
[
  {"thread": 0, "op": "write", "args": [1.0],
   "call": "1", "return": 3.0},
  {"thread": 1, "op": "read", "args": null, "result": 1, "call": 2, "return": 4},
  {"thread": 0, "op": "cas", "args": [1, 2], "call": 5, "return": null}
]
)",
    R"(; A comment, then a list.
({:process 0, :type :invoke, :f :write, :value 1}
 #jepsen.history.Op{:process 1 :type :invoke :f :read :value nil :time 1.5e3}
 {:process :nemesis, :type :info, :f :cut, :value {"n1" #{"n2" \a \]}, 1/2 ##NaN}}
 #_{:process 9, :type :ok} {:process 0, :type :ok, :f :write, :value 1N}
 {:type :ok, :f :read, :value 1, :process 1, :at #inst "2020", :e #object[a.B 0x1f "\"}"]}
 {:process 0, :type :invoke, :f :cas, :value [1 2]} ; It times out.
 {:process 1, :type :invoke, :f :write, :value 9}
 {:process 1, :type :fail, :f :write, :value 9}
 {:process 0, :type :info, :f :cas, :value :timed-out})
)",
    R"([{"process":0,"type":"invoke","f":"write","value":1},{"process":1,"type":"invoke","f":"read"},
{"process":"nemesis","type":"info","f":"skew","value":0.5},
{"process":0,"type":"ok","f":"write","value":1},{"process":1,"type":":ok","f":":read","value":1},
{"process":0,"type":"invoke","f":"cas","value":[1,2]}]
)",
    "INFO  jepsen.core - Worker 0 starting\n"
    "INFO  jepsen.util - 0\t:invoke\t:write\t1\n"
    "INFO  jepsen.util - 1   :invoke :read   nil\n"
    "INFO  jepsen.util - :nemesis\t:info\t:start\tCut off {\"\n"
    "2020-01-01 INFO [jepsen worker 0] jepsen.util: 0\t:ok\t:write\t1\n"
    "# INFO  jepsen.util - 1\t:ok\t:read\t9\n"
    "\x1b[32mINFO  jepsen.util - 1\t:ok\t:read\t1\x1b[0m\n"
    "INFO  jepsen.util - 0\t:invoke\t:cas\t[1 2]\n"
    "INFO  jepsen.util - 0\t:info\t:cas\t[1 2]\tindeterminate: time-out [\n"};

TEST(Reader, GivesOneHistoryHoweverItIsSaved) {
  for (const std::string text : kSameHistory) {
    for (const std::string& saved :
         {text, "\xef\xbb\xbf" + text, text.substr(0, text.size() - 1),
          absl::StrReplaceAll(text, {{"\n", "\r\n"}}), absl::StrReplaceAll(text, {{"\n", "\r"}}),
          "\n \n" + absl::StrReplaceAll(text, {{"\n", " \n\t\n"}})}) {
      EXPECT_EQ(read(saved), "0:write(1)@1-3; 1:read() -> 1@2-4; 0:cas(1, 2) pending@5") << saved;
    }
  }
}

// The window is refilled at every possible place within a record.
TEST(Reader, DoesNotDependOnWhereItsBufferEnds) {
  for (const std::string text : kSameHistory) {
    for (std::size_t inside = 0; inside < text.size(); ++inside) {
      ASSERT_EQ(read(std::string((1 << 16) - inside, ' ') + text), read(text)) << inside;
    }
  }
}

// A space after the brace keeps a record from the short cut, and changes nothing else.
TEST(Reader, TakesPlainRecordsAsSimdjsonDoes) {
  const std::string first = "{\"linsift_history\":1}\n";
  const std::string plain =
      R"("thread":3, "op": "cas","args":[-10,null],"result":true,"call":922337203685477580,)"
      R"("return":9223372036854775807})";
  const std::string_view bytes = "019-.e,:\" \\[]{}n\n\xff";
  const auto outcome = [](const std::string& text) {
    const std::string result = read(text);
    return result.starts_with("f:") ? "refused" : result;
  };
  int accepted = 0;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    for (std::size_t choice = 0; choice <= bytes.size(); ++choice) {
      for (const std::size_t removed : {0, 1, 10}) {
        const std::string changed =
            std::string(plain).replace(at, removed, bytes.substr(choice, 1));
        const std::string expected = outcome(absl::StrCat(first, "{  ", changed));
        ASSERT_EQ(outcome(absl::StrCat(first, "{", changed)), expected) << changed;
        accepted += expected != "refused";
      }
    }
  }
  EXPECT_GT(accepted, 500);
}

TEST(Reader, NumbersThreadsThatHaveOtherNames) {
  EXPECT_EQ(read(R"({"thread":"main","op":"a","call":1}
                    {"thread":0,"op":"b","call":1}
                    {"thread":140737353971456,"op":"c","call":1})"),
            "1:a() pending@1; 0:b() pending@1; 2:c() pending@1");
}

TEST(Reader, TakesAnEmptyFile) {
  for (const char* text : {"", "\n", "[]", "()", "; nothing", R"({"linsift_history":1})"}) {
    EXPECT_EQ(read(text), "") << text;
  }
}

std::string exchange(const char* invoked, const char* completed) {
  return absl::StrCat("{:process 0 :type :invoke ", invoked, "}\n{:process 0 :type :ok ", completed,
                      "}\n");
}

TEST(Jepsen, GivesEachFunctionItsArgumentsAndResult) {
  const char* const cases[][3] = {
      {":f :read", ":f :read :value nil", "read() -> null?"},
      {":f :write :value nil", ":f :write", "write(null)"},
      {":f :cas :value [nil 2]", ":f :cas", "cas(null, 2) -> true"},
      {":f :acquire :value 3", ":f :acquire", "acquire()"},
      {":f :dequeue", ":f :dequeue :value :a", R"(dequeue() -> "a")"},
      {":f :add :value 2", ":f :add :value 2", "add(2) -> null?"},
      {":f :insert :value 2", ":f :insert :value false", "insert(2) -> false"},
      {":f :contains :value 2", ":f :contains :value true", "contains(2) -> true"},
      {":f :put :value [1 2]", ":f :put", "put(1, 2)"},
      {":f :get :key 1", R"(:f :get :key 1 :value "\u00e9\ud83d\ude00\n")",
       "get(1) -> \"\u00e9\U0001F600\\n\""},
      {":f :write :value {:b #{2 1} :a ()}", ":f :write", R"(write([["a",[]],["b",[1,2]]]))"},
      {":f :txn :value [[:r 1 nil] [:r 2 nil] [:w 1 5]]",
       ":f :txn :value [[:r 1 4] [:r 2 nil] [:w 1 5]]",
       R"(txn([["r",1,null],["w",1,5]]) -> [["r",1,4],["w",1,5]])"}};
  for (const auto& [invoked, completed, expected] : cases) {
    EXPECT_EQ(read(exchange(invoked, completed)), absl::StrCat("0:", expected, "@1-2"));
  }
}

TEST(Jepsen, TakesAnOperationsValueFromItsCompletion) {
  const char* const cases[][3] = {
      {":f :write :value nil", ":f :write :value 7", "write(7)"},
      {":f :write :value 1", ":f :write :value nil", "write(null)"},
      {":f :write :value 1", ":f :write", "write(1)"},
      {":f :Enqueue :value 1", ":f :Enqueue :value 2", "Enqueue(2)"},
      {":f :cas :value nil", ":f :cas :value [1 2]", "cas(1, 2) -> true"},
      {":f :cas :value [1 2]", ":f :cas :value false", "cas(1, 2) -> false"},
      {":f :insert :value 1", ":f :insert :value 2", "insert(2) -> true"},
      {":f :erase :value 1", ":f :erase :value true", "erase(1) -> true"},
      {":f :add :value nil", ":f :add :value 3", "add(3) -> null?"},
      {":f :put :key 1 :value 2", ":f :put :key 1 :value 3", "put(1, 3)"}};
  for (const auto& [invoked, completed, expected] : cases) {
    EXPECT_EQ(read(exchange(invoked, completed)), absl::StrCat("0:", expected, "@1-2"));
  }
  const ReadOptions keyed = {.independent = true};
  EXPECT_EQ(read(exchange(":f :insert :value [7 1]", ":f :insert :value [7 false]"), keyed),
            "0:insert(7, 1) -> false@1-2");
  EXPECT_EQ(read(exchange(":f :cas :value [7 [1 2]]", ":f :cas :value [7 false]"), keyed),
            "0:cas(7, 1, 2) -> false@1-2");
  EXPECT_EQ(read(exchange(":f :cas :value [7 [1 2]]", ":f :cas :value false"), keyed),
            "0:cas(7, 1, 2) -> false@1-2");
}

TEST(Jepsen, PassesOverInfoFromWhatIsNoClient) {
  EXPECT_EQ(read("{:process :watcher :type :info :f :log :value 0.5}" +
                 exchange(":f :write :value 1", ":f :write :value 1")),
            "0:write(1)@1-2");
  EXPECT_EQ(
      read("{:process :a :type :invoke :f :write :value 1} {:process :a :type :info :f :write}"),
      "0:write(1) pending@1");
}

TEST(Jepsen, AsksForIndependentWhereValuesAreTuples) {
  const std::string write = exchange(":f :write :value [0 1]", ":f :write :value [0 1]");
  for (const std::string& other :
       {exchange(":f :read :value [0 nil]", ":f :read :value [0 1]"),
        exchange(":f :cas :value [0 [1 2]]", ":f :cas :value [0 [1 2]]"),
        exchange(":f :insert :value [0 1]", ":f :insert :value [0 true]"),
        exchange(":f :drain :value [0 nil]", ":f :drain :value [0 [1]]")}) {
    EXPECT_THAT(read(write + other),
                testing::AllOf(StartsWith("f:3: "), HasSubstr("--independent")));
  }
  EXPECT_EQ(read(write + exchange(":f :read :value nil", ":f :read :value [0 1]")),
            "0:write([0,1])@1-2; 0:read() -> [0,1]@3-4");
}

TEST(Jepsen, SkipsTheResultsThatALogEndsWith) {
  const std::string log =
      "12:00 INFO jepsen.util - 0 :invoke :write 1\n  12\n12:00 INFO jepsen.util - 0 :ok :write 1\n"
      "12:01 INFO jepsen.core - Analysis invalid!\nLinearizable prefix was:\n"
      "0 :invoke :write 1\n0 :ok :write 1\n [0\n  12";
  EXPECT_EQ(read(log), "0:write(1)@1-2");
}

TEST(Reader, TellsAMisspeltReturnFromAPendingOperation) {
  const std::string first = "{\"linsift_history\":1}\n";
  const std::string pop = first + R"({"thread":0,"op":"pop","call":1,"result":9)";
  EXPECT_THAT(read(pop + R"(,"retrun":2})"),
              testing::AllOf(StartsWith("f:2: "), HasSubstr("\"retrun\"")));
  for (const char* end : {"}", R"(,"id":1})", R"(,"note":1,"return":null})"}) {
    const HistoryFile file = parse_history(pop + end, "f").value();
    EXPECT_TRUE(file.history.operations.at(0).pending);
    EXPECT_THAT(file.warnings, testing::ElementsAre(HasSubstr("line 2 has no \"return\"")));
  }
  EXPECT_THAT(parse_history(pop + R"(,"note":1,"return":2})", "f")->warnings, testing::IsEmpty());
}

TEST(Jepsen, HonoursItsOptions) {
  EXPECT_EQ(read(exchange(":f :read", ":f :read"), {.literal_nil = true}), "0:read() -> null@1-2");
  const ReadOptions keyed = {.independent = true};
  EXPECT_EQ(read(exchange(":f :cas :value [7 [1 2]]", ":f :cas"), keyed),
            "0:cas(7, 1, 2) -> true@1-2");
  EXPECT_EQ(read(exchange(":f :read :value [7 nil]", ":f :read :value [7 3]"), keyed),
            "0:read(7) -> 3@1-2");
  EXPECT_THAT(read(exchange(":f :read :value [7 nil]", ":f :read :value [8 3]"), keyed),
              StartsWith("f:2: the key 8"));
  EXPECT_THAT(read(exchange(":f :write :value 1", ":f :write"), keyed), HasSubstr("[key value]"));
}

TEST(Jepsen, GivesAProcessANewThreadAfterInfo) {
  EXPECT_EQ(read("0 :invoke :write 1\n0 :info :write 1\n0 :invoke :read nil\n0 :ok :read 1"),
            "0:write(1) pending@1; 1:read() -> 1@3-4");
}

TEST(Reader, NamesTheLineAndTheCauseOfBadInput) {
  const std::string json = "{\"thread\":0,\"op\":\"a\",\"call\":1,\"return\":5,\"id\":0}\n";
  const std::string edn = "{:process 0 :type :invoke :f :read}\n";
  const std::string log = "12:00 INFO jepsen.util - 0 :invoke :read nil\n";
  const std::string other = json + R"({"thread":1,"op":"a",)";
  const std::pair<std::string, const char*> cases[] = {
      {other, "cut off"},
      {other + "\n" + repeat(json, 5000), "cut off"},
      {other + "\"ca\n" + json, "a string is not closed"},
      {other + R"("call":9,"return":8})", "before the call"},
      {other + R"("return":8})", "has no \"call\""},
      {other + R"("call":1,"call":2})", "appears twice"},
      {other + R"("call":1.5})", "1.5 is not an integer"},
      {other + R"("call":9223372036854775808})", "signed 64-bit"},
      {other + R"("call":1,"args":3})", "must be an array"},
      {other + R"("call":1,"may_fail":"no"})", "true or false"},
      {other + R"("call":1,"return":2,"blocked":true})", "blocked"},
      {other + R"("call":1,"after":[4]})", "no operation"},
      {other + R"("call":1,"id":0,"after":[0]})", "several operations"},
      {other + R"("call":0,"return":0,"after":[0]})", "cycle"},
      {other + "\"call\":1,\"result\":\"\xff\"}", "not UTF-8"},
      {other + "\"args\":" + repeat("[", 1000) + repeat("]", 1000) + "}\n", "nesting"},
      {other + "\"x\":\"" + std::string(kMaxRecordBytes + 1, 'x'), "limit of 16 MiB"},
      {json + R"({"thread":0,"op":"a","call":4,"return":6})", "overlaps itself"},
      {"{\"thread\":0,\"op\":\"a\",\"call\":0}\n" + json, "is pending"},
      {json + "total: 1", "expected a JSON object"},
      {"[" + json, "never closed"},
      {"\n{\"linsift_history\":2}", "the version"},
      {"\n{\"linsift_history\":1,\"requires\":[\"magic\"]}", "requires \"magic\""},
      {repeat("{\"linsift_history\":1}\n", 2), "a second header"},
      {edn + "{:process 0 :type :ok :f :read :value", "cut off"},
      {edn + "{:process 0 :type :ok\n" + edn, "cut off"},
      {edn + "{:process 0 :type :ok :f :read :value}", "a value is missing"},
      {edn + "{:process 1 :type :ok :f :read}", "no invocation"},
      {edn + "{:process 0 :type :ok :f :write}", "line 1 is of :read"},
      {edn + "{:process 0 :type :done :f :read}", ":type must be"},
      {edn + "{:type :ok :f :read}", "no :process"},
      {edn + "{:process 0 :type :ok :f :read :value 0.5}", "not an integer"},
      {edn + "{:process 1 :type :invoke :f :cas :value 3}", "[old new]"},
      {edn + "{:value " + repeat("[", 100'000), "nesting"},
      {edn + repeat("#_", 100'000), "nesting"},
      {edn + edn, "overlaps itself"},
      {"[" + edn, "never closed"},
      {log + "12:01 INFO jepsen.util - 0 :ok :read", "cut off"},
      {log + "12:01 INFO jepsen.util - 0 :ok :read\n" + log, "cut off"},
      {log + "12:01 INFO jepsen.util - 0 :o", "cut off"},
      {log + "12:01 INFO jep", "cut off"},
      {log + "0 :ok :read nil", "some have none"},
      {edn + "{:process 0 :type :ok :f :read :value nil\x1b[0m}", "control character"},
      {"\nthread,op,call\n0,pop,1\n", "not a history"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(read(text), testing::AllOf(StartsWith("f:2: "), HasSubstr(cause)))
        << text.substr(0, 200);
  }
  EXPECT_THAT(read(std::string("\xff\xfe{\0", 4)), HasSubstr("UTF-16"));
}

TEST(Reader, TakesAWholeHistoryOnOneLongLine) {
  const std::string padding(1 << 20, 'x');
  const std::string json = R"({"thread":0,"op":"a","call":1,"return":1,"x":")" + padding + "\"}";
  const std::string edn = "{:process :nemesis :x \"" + padding + "\"}";
  EXPECT_THAT(read("[" + repeat(json + ",", 20) + json + "]"), StartsWith("0:a()"));
  EXPECT_EQ(read("[" + repeat(edn, 20) + "]"), "");
}

TEST(Reader, StopsAtItsBudgets) {
  const std::string text = repeat("{\"thread\":0,\"op\":\"a\",\"call\":1,\"return\":1}\n", 5000);
  EXPECT_TRUE(parse_history(text, "f", {.max_memory = 1 << 20}).ok());
  EXPECT_TRUE(
      absl::IsResourceExhausted(parse_history(text, "f", {.max_memory = 1 << 16}).status()));
  const std::string line =
      R"({"thread":0,"op":"a","call":1,"args":[[)" + repeat("1,", 400'000) + "1]]}";
  EXPECT_THAT(read(line, {.max_memory = 8 << 20}), StartsWith("the memory budget"));
  EXPECT_THAT(read(text, {.deadline = std::chrono::steady_clock::now()}),
              StartsWith("the time budget"));
}

}  // namespace
}  // namespace linsift::histories
