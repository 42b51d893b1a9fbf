#include "streamt/project/sql/query.h"

#include <gmock/gmock.h>

#include <random>

#include "base/text.h"

namespace filedge::project::sql {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<Field> columns_of(const std::string& name) {
  const auto field = [&](const char* column, const char* type) {
    return Field{column, parse_type(type), {{name, column}}};
  };
  if (name == "users") return {field("id", "BIGINT"), field("email", "STRING"), field("value", "INT")};
  if (name == "bare") return {};
  return {field("id", "INT"), field("user_id", "BIGINT"), field("at", "TIMESTAMP(3)"),
          field("items", "ARRAY<ROW<sku STRING, n INT>>")};
}

// In `sql`, $name stands for {{ source('name') }}.
Query analyzed(const std::string& sql) {
  std::vector<std::string> words = split(sql, ' ');
  for (std::string& word : words) {
    if (word.starts_with('$')) word = "{{ source('" + word.substr(1) + "') }}";
  }
  return analyze(tokenize(join(words, " ")), columns_of);
}

std::string shape(const std::string& sql) {
  std::vector<std::string> columns;
  for (const Field& field : analyzed(sql).columns)
    columns.push_back(field.name + " " + (field.type ? field.type->to_sql() : "?"));
  return join(columns, ", ");
}

std::vector<std::string> names(const std::set<Origin>& origins) {
  std::vector<std::string> result;
  result.reserve(origins.size());
  for (const Origin& origin : origins) result.push_back(origin.stream + "." + origin.column);
  return result;
}

const std::vector<std::pair<std::string, std::string>> kShapes = {
    {"SELECT * FROM $users", "id BIGINT, email STRING, value INT"},
    {"select u.id, o.id `order` from $users AS u left outer join $orders o on u.id = o.user_id",
     "id BIGINT, order INT"},
    {"WITH a AS (SELECT id n FROM $orders ), b AS (SELECT n + 1 AS m FROM a) SELECT * FROM b", "m INT"},
    {"SELECT id FROM $orders UNION ALL (SELECT id FROM $users )", "id BIGINT"},
    {"SELECT id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY `at` DESC) r FROM $orders ) WHERE r = 1",
     "id INT"},
    {"SELECT SUM(id) OVER w s FROM $orders WINDOW w AS (ORDER BY `at` ROWS BETWEEN 2 PRECEDING AND CURRENT ROW)",
     "s INT"},
    {"SELECT window_end, COUNT(*) n FROM TABLE(HOP(TABLE $orders , DESCRIPTOR(`at`), INTERVAL '1' MINUTE, INTERVAL "
     "'100' "
     "DAY(3))) GROUP BY window_start, window_end HAVING COUNT(*) > 1",
     "window_end TIMESTAMP(3), n BIGINT"},
    {"SELECT sku, i.n FROM $orders CROSS JOIN UNNEST(items) AS i (sku, n)", "sku STRING, n INT"},
    {"SELECT email FROM $orders o JOIN $users FOR SYSTEM_TIME AS OF o.`at` AS u ON o.user_id = u.id", "email STRING"},
    {"SELECT id IS DISTINCT FROM 1 d, (SELECT MAX(id) FROM $users ) m FROM $orders", "d BOOLEAN, m BIGINT"},
    {"SELECT items[1].sku, udf(id) u, udf(id) + 1 v, CAST(udf(id) AS DATE) w FROM $orders",
     "sku STRING, u ?, v ?, w DATE"},
    {"SELECT 'it''s -- {{ ref(\"x\") }};' AS `a``b` /* ; */ ;", "a`b STRING"},
};

TEST(Query, GivesNamesAndTypes) {
  for (const auto& [sql, wanted] : kShapes) EXPECT_EQ(shape(sql), wanted) << sql;
}

TEST(Query, KnowsWhatItReadsAndWhereEachColumnComesFrom) {
  const Query query = analyzed(
      "SELECT CASE WHEN email LIKE 'a%' THEN o.id END AS x FROM $orders o, $users u "
      "WHERE EXISTS (SELECT 1 FROM $bare WHERE flag = 'y' AND u.id = 1) ORDER BY value");
  EXPECT_THAT(names(query.columns[0].origins), ElementsAre("orders.id", "users.email"));
  EXPECT_THAT(names(query.reads), ElementsAre("bare.flag", "orders.id", "users.email", "users.id", "users.value"));
}

TEST(Query, AGroupIsAKeyOnlyWhenItIsAllSelectedAndHasNoWindow) {
  EXPECT_THAT(analyzed("SELECT id AS k, UPPER(email) e, COUNT(*) n FROM $users GROUP BY id, UPPER(email)").group_key,
              ElementsAre("k", "e"));
  EXPECT_THAT(analyzed("SELECT id, COUNT(*) n FROM $users GROUP BY id, email").group_key, IsEmpty());
  EXPECT_THAT(analyzed("SELECT id FROM $orders GROUP BY id, TUMBLE(`at`, INTERVAL '1' HOUR)").group_key, IsEmpty());
  EXPECT_THAT(
      analyzed("SELECT window_start, window_end FROM TUMBLE(TABLE $orders , DESCRIPTOR(`at`), INTERVAL '1' HOUR) "
               "GROUP BY window_start, window_end")
          .group_key,
      IsEmpty());
}

TEST(Query, TellsAnUnknownColumnFromSqlThatItCannotFollow) {
  EXPECT_THROW(analyzed("SELECT ID FROM $users"), UnknownColumn);
  EXPECT_THROW(analyzed("SELECT o.email FROM $orders o, $users u"), UnknownColumn);
  for (const char* sql :
       {"SELECT * FROM $bare", "SELECT id FROM users", "SELECT id, FROM $users", "SELECT 1; SELECT 2", "SELECT 'a"}) {
    EXPECT_THROW(analyzed(sql), SyntaxError) << sql;
  }
}

TEST(Query, RefusesDeepNestingRatherThanOverflowTheStack) {
  for (const char* opening : {"(", "- ", "NOT ", "CASE WHEN ", "f(", "(SELECT ", "1 FROM (", "CAST(1 AS ARRAY<"}) {
    std::string sql = "SELECT ";
    for (int i = 0; i < 5000; ++i) sql += opening;
    EXPECT_THROW(analyzed(sql), SyntaxError) << opening;
  }
}

TEST(Query, MangledSqlIsReadOrRefused) {
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 3000; ++round) {
    std::vector<std::string> words = split(kShapes[random() % kShapes.size()].first, ' ');
    const std::vector<std::string> others = split(kShapes[random() % kShapes.size()].first, ' ');
    words[random() % words.size()] = random() % 4 == 0 ? "" : others[random() % others.size()];
    try {
      EXPECT_FALSE(analyzed(join(words, " ")).columns.empty());
    } catch (const SyntaxError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST(Type, IsWrittenInOneSpelling) {
  EXPECT_EQ(parse_type("varchar(20) not null").to_sql(), "STRING");
  EXPECT_EQ(parse_type("timestamp(3) with local time zone").to_sql(), "TIMESTAMP_LTZ(3)");
  EXPECT_EQ(parse_type("map<char, row(a numeric(5), `b c` integer array)>").to_sql(),
            "MAP<STRING, ROW<`a` DECIMAL(5, 0), `b c` ARRAY<INT>>>");
  for (const char* bad : {"", "DECIMAL(39)", "DECIMAL(2, 3)", "INT(4)", "MAP<INT>", "ARRAY", "INT, x INT"}) {
    EXPECT_THROW(parse_type(bad), SyntaxError) << bad;
  }
}

}  // namespace
}  // namespace filedge::project::sql
