// Escaping, quantities, values as text, and timelines.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>

#include "formats/parse_value.h"
#include "formats/reader.h"
#include "text/escape.h"
#include "text/json.h"
#include "text/quantity.h"
#include "text/timeline.h"

namespace linsift::histories {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

TEST(Escape, KeepsTextAndDisarmsTheRest) {
  EXPECT_EQ(printable("caf\u00e9 \U0001F600"), "caf\u00e9 \U0001F600");
  EXPECT_EQ(printable("\x1b[2J\n\xc2\x9b\xff\xc0\x80\xed\xa0\x80"),
            R"(\x1b[2J\n\u009b\xff\xc0\x80\xed\xa0\x80)");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
  EXPECT_EQ(json_string("\"\\\x01\xff"), R"("\"\\\u0001\\xff")");
  EXPECT_EQ(abbreviated("\u00e9\u00e9\u00e9", 2), "\u00e9\u00e9...");
  EXPECT_EQ(display_width("a\u00e9\u4e2d"), 4U);
}

TEST(Json, WritesEachKindOfValue) {
  Json json =
      Json::object({{"a\"", "b\n"}, {"none", std::optional<int>()}, {"empty", Json::array()}});
  json.set("list", Json::array({true, UINT64_MAX, -1, 0.5, std::nan("")}).push(Json::object()));
  json.set("sizes", Json::array_of(std::vector<std::string>{"x", "yz"},
                                   [](const std::string& each) { return each.size(); }));
  EXPECT_EQ(json.text(),
            R"({"a\"":"b\n","none":null,"empty":[],)"
            R"("list":[true,18446744073709551615,-1,0.500000000,null,{}],"sizes":[1,2]})");
}

TEST(Escape, QuotesAWordThatTheShellGivesBack) {
  for (const std::string word : {"plain", "", "a b", "it's", "$(echo x)`y`*~", "\0011\n\xff'\\"}) {
    const std::string script = "printf %s " + shell_quote(word);
    setenv("SCRIPT", script.c_str(), 1);
    FILE* shell = popen("bash -c \"$SCRIPT\"", "r");
    std::string echoed(100, '\0');
    echoed.resize(std::fread(echoed.data(), 1, echoed.size(), shell));
    EXPECT_EQ(pclose(shell), 0);
    EXPECT_EQ(echoed, word) << script;
  }
}

TEST(Quantity, ReadsWhatPeopleType) {
  EXPECT_EQ(parse_duration("500ms").value(), 500ms);
  EXPECT_EQ(parse_duration("1.5").value(), 1500ms);
  EXPECT_EQ(parse_duration("1h30m").value(), 90min);
  EXPECT_EQ(parse_duration("2 min").value(), 2min);
  EXPECT_LT(parse_duration("inf").value_or(0ns), std::chrono::nanoseconds::max() / 2);
  EXPECT_EQ(parse_size("4G").value(), 4ULL << 30);
  EXPECT_EQ(parse_size("1.5 MiB").value(), 3U << 19);
  EXPECT_EQ(parse_size("100").value(), 100U);
  for (const char* bad : {"", "0", "-1", "fast", "nan", "1x"}) {
    EXPECT_FALSE(parse_duration(bad).ok()) << bad;
    EXPECT_FALSE(parse_size(bad).ok()) << bad;
  }
}

TEST(ParseValue, ReadsJson) {
  const std::pair<const char*, const char*> cases[] = {
      {" [1, null, \"a\"] ", R"([1,null,"a"])"},
      {R"({"y":0,"x":1})", R"([["x",1],["y",0]])"},
      {"3.0", "3"},
      {"9223372036854775808", R"("09223372036854775808")"},
      {R"({"bytes":"a\u00ff"})", R"({"bytes":"a\u00ff"})"}};
  for (const auto& [json, canonical] : cases)
    EXPECT_EQ(to_string(parse_value(json).value()), canonical);
  for (const char* bad : {"", "1.5", "1e300", "[1", "1 2", "abc"}) {
    EXPECT_FALSE(parse_value(bad).ok()) << bad;
  }
}

TEST(ParseValue, TakesAValueFromLongerText) {
  std::string_view text = R"( [1,"]"],-7) pop())";
  EXPECT_EQ(take_value(text).value(), Value::list({1, "]"}));
  text.remove_prefix(1);
  EXPECT_EQ(take_value(text).value(), Value(-7));
  EXPECT_FALSE(take_value(text).ok());
  EXPECT_EQ(text, ") pop()");
}

History history_of(std::string_view lines) { return parse_history(lines, "test").value().history; }

TEST(Timeline, GivesEachThreadAColumn) {
  const History history = history_of(R"({"thread":1,"op":"push","args":[1],"call":1,"return":2}
{"thread":1,"op":"pop","result":1,"call":3,"return":6}
{"thread":2,"op":"pop","result":1,"call":4,"return":5}
{"thread":2,"op":"push","args":["\u001b"],"call":6})");
  TimelineOptions options;
  options.marked = 1;
  EXPECT_EQ("\n" + timeline(history, options), R"(
  line   thread 1    thread 2
  1      push(1)
  2      pop() ...
  3      |           pop() -> 1
  4      |           push("\u001b") pending
         -> 1        |                        <-- impossible
)");
  options.max_operations = 2;
  EXPECT_THAT(timeline(history, options), HasSubstr("(2 more not shown)"));
  EXPECT_THAT(timeline(history, options), HasSubstr("impossible"));
  options.only = {0};
  EXPECT_THAT(timeline(history, options), Not(HasSubstr("thread 2")));
}

TEST(Timeline, FollowsEdgesWhereTimesAreEqual) {
  const History history = history_of(R"({"thread":1,"op":"pop","call":0,"return":0,"after":["a"]}
{"thread":2,"op":"push","args":[1],"call":0,"return":0,"id":"a"})");
  EXPECT_EQ("\n" + timeline(history), R"(
  line   thread 1        thread 2
  2                      push(1)
  1      pop() -> null
  thread 2's push(1) happens before thread 1's pop() -> null
)");
}

}  // namespace
}  // namespace linsift::histories
