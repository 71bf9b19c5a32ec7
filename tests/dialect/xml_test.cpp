#include <gmock/gmock.h>

#include <random>

#include "dialect/xml_loader.hpp"
#include "dialect_xml.hpp"
#include "support/files.hpp"

namespace mavloom::dialect {
namespace {

using test::dialect_xml;
using test::enum_xml;
using test::include_xml;
using test::message_xml;
using testing::HasSubstr;

class DialectXml : public testing::Test {
 protected:
  std::string write(std::string_view name, std::string_view body) {
    return folder.write(name, dialect_xml(body));
  }
  Dialect load(std::string_view body, Dialect::Base base = Dialect::Base::builtin) {
    const auto loaded = Dialect::load(write("my.xml", body), base);
    EXPECT_TRUE(loaded) << loaded.error().message;
    return loaded.value();
  }
  static std::string error_of(const std::string& path) {
    const auto loaded = Dialect::load(path);
    return loaded ? "loaded" : loaded.error().message;
  }

  test::TempFolder folder;
};

TEST_F(DialectXml, AddsToTheBuiltinMessages) {
  const Dialect mine =
      load(message_xml(70000, "MINE", "<field type='uint8_t' name='a' enum='MAV_TYPE'/>"));
  EXPECT_EQ(mine.messages().size(), Dialect::builtin().messages().size() + 1);
  EXPECT_EQ(*mine.table().find(70000), mine.message("MINE")->spec);
  EXPECT_EQ(mine.message("MINE")->fields[0].enumeration, mine.enumeration("MAV_TYPE"));
  EXPECT_EQ(mine.message("MINE")->file, folder.path("my.xml"));
}

TEST_F(DialectXml, TheUsersDefinitionWinsOnAClashOfIdOrName) {
  const Dialect mine =
      load(include_xml("common.xml") + message_xml(30, "MINE") + message_xml(70000, "HEARTBEAT") +
           enum_xml("MAV_TYPE",
                    "<entry name='MAV_TYPE_X' value='2'/>"
                    "<entry name='MAV_TYPE_GCS' value='200'/>"));
  EXPECT_EQ(mine.message(30)->name, "MINE");
  EXPECT_EQ(mine.message("ATTITUDE"), nullptr);
  EXPECT_EQ(mine.message("HEARTBEAT")->spec.id, 70000U);
  EXPECT_EQ(mine.table().find(0), nullptr);
  const Enum& types = *mine.enumeration("MAV_TYPE");
  EXPECT_EQ(types.value_text(1), "FIXED_WING");
  EXPECT_EQ(types.value_text(2), "X");
  EXPECT_EQ(types.find("GCS")->value, 200U);
}

TEST_F(DialectXml, AnIncludeBesideTheFileComesBeforeTheBuiltinOne) {
  const Dialect fallen_back = load(include_xml("../v1.0/common.xml"), Dialect::Base::nothing);
  EXPECT_NE(fallen_back.message("ATTITUDE"), nullptr);
  EXPECT_NE(fallen_back.message("HEARTBEAT"), nullptr);
  EXPECT_EQ(fallen_back.message("AHRS2"), nullptr);

  write("common.xml", message_xml(1, "OURS"));
  EXPECT_EQ(load(include_xml("common.xml"), Dialect::Base::nothing).messages().size(), 1U);
}

TEST_F(DialectXml, CyclesAndDiamondsAreReadOnce) {
  write("sub/left.xml", include_xml("../shared.xml") + message_xml(1, "LEFT"));
  write("shared.xml", include_xml("./my.xml") + message_xml(2, "SHARED"));
  const Dialect mine =
      load(include_xml(" sub/left.xml\n") + include_xml("shared.xml"), Dialect::Base::nothing);
  EXPECT_EQ(mine.messages().size(), 2U);
  EXPECT_EQ(mine.xml_paths().size(), 3U);
}

TEST_F(DialectXml, TwoFilesMayRepeatADefinitionOnlyUnchanged) {
  const std::string same = message_xml(70000, "A") + enum_xml("E", "<entry name='X' value='1'/>");
  std::vector<std::string> paths{write("a.xml", same), write("b.xml", same)};
  const auto both = Dialect::load(paths, Dialect::Base::nothing);
  ASSERT_TRUE(both) << both.error().message;
  EXPECT_EQ(both->messages().size(), 1U);
  EXPECT_EQ(both->enumeration("E")->entries.size(), 1U);

  paths.push_back(write("c.xml", message_xml(70000, "A", "<field type='float' name='a'/>")));
  const auto clash = Dialect::load(paths);
  ASSERT_FALSE(clash);
  EXPECT_EQ(clash.error().message,
            paths[2] + ":2: duplicate id 70000: A clashes with A at " + paths[0] + ":2");
}

TEST_F(DialectXml, ErrorsGiveFileLineAndCause) {
  const auto with_type = [](const std::string& type) {
    return message_xml(1, "A", "\n<field type='" + type + "' name='a'/>");
  };
  const std::string big = "<field type='uint8_t[255]' name='a'/>";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"<messages>\n</message>", "3: malformed XML"},
      {"</mavlink>\n<mavlink>", "3: malformed XML"},
      {with_type("bool"), "3: field A.a: unknown type 'bool'"},
      {with_type("char[0]"), "3: field A.a: the array length"},
      {with_type("char[256]"), "3: field A.a: the array length"},
      {with_type("char[12"), "3: field A.a: the array length"},
      {with_type("char["), "3: field A.a: the array length"},
      {with_type("float[64]"), "2: message A needs a payload of 256 bytes"},
      {message_xml(1, "A", big + "<extensions/><field type='char' name='b'/>"),
       "2: message A needs"},
      {message_xml(1, "A", big + "\n" + big), "3: duplicate field a in A"},
      {message_xml(1, "A", ""), "2: message A has no fields"},
      {message_xml(1, "A", "\n<feild type='char' name='a'/>"), "3: unexpected <feild>"},
      {message_xml(1, "A", "\n<extensions>" + big + "</extensions>"), "3: <extensions/> is"},
      {message_xml(1, "A") + "\n" + message_xml(1, "B"), "3: duplicate id 1: B clashes with A"},
      {message_xml(1, "A") + "\n" + message_xml(2, "A"), "3: duplicate message name A"},
      {message_xml(1 << 24, "A"), "2: the id '16777216' of A"},
      {message_xml(-1, "A"), "2: the id '-1' of A"},
      {message_xml(1, ""), "2: <message> has no name"},
      {message_xml(1, "../../A"), "2: the name '../../A' must be"},
      {message_xml(1, "A{};&#1;"), "2: the name 'A{};\\x01' must be"},
      {message_xml(1, std::string(201, 'A')), "2: the name 'AAA"},
      {"<message id='1' name='A'/>", "2: unexpected <message>"},
      {"<mesages><message id='1' name='A'/></mesages>", "2: unexpected <mesages>"},
      {enum_xml("E", "<entry name='X' value='2**64'/>"), "2: the value '2**64' of X"},
      {enum_xml("E", "<entry name='X' value='1.5'/>"), "2: the value '1.5' of X"},
      {enum_xml("E", "<entry name='X'/>\n<entry name='X'/>"), "3: duplicate entry X in enum E"},
      {"\n" + include_xml("nowhere.xml"), "3: cannot include"},
      {include_xml("."), "2: cannot include"},
      {include_xml(""), "2: <include> names no file"}};
  for (const auto& [body, expected] : cases) {
    EXPECT_THAT(error_of(write("bad.xml", body)), HasSubstr("bad.xml:" + expected)) << body;
  }
  EXPECT_THAT(error_of(folder.write("bad.xml", "<html/>")), HasSubstr(":1: not a MAVLink dialect"));
  EXPECT_THAT(error_of(folder.write("bad.xml", "")), HasSubstr("bad.xml:1: malformed XML"));
  EXPECT_THAT(error_of(write("top.xml", include_xml("bad.xml"))), HasSubstr("bad.xml:1: "));
  EXPECT_THAT(error_of(folder.path("absent.xml")), HasSubstr("absent.xml"));
}

TEST_F(DialectXml, SizeAndDepthAreLimited) {
  EXPECT_THAT(error_of(write("big.xml", std::string(max_xml_file_bytes, ' '))), HasSubstr("limit"));
  for (std::size_t i = 0; i <= max_include_depth; ++i) {
    write(fmt::format("{}.xml", i), include_xml(fmt::format("{}.xml", i + 1)));
  }
  write(fmt::format("{}.xml", max_include_depth + 1), "");
  EXPECT_EQ(error_of(folder.path("1.xml")), "loaded");
  EXPECT_THAT(error_of(folder.path("0.xml")), HasSubstr("64.xml:2: includes are nested"));

  std::string nested;
  for (int i = 0; i < 100'000; ++i) nested += "<a>";
  EXPECT_THAT(error_of(write("nested.xml", nested)), HasSubstr("malformed XML"));
}

TEST_F(DialectXml, FilesSavedOnWindowsLoadAndKeepTheirLineNumbers) {
  const auto as_saved = [](const std::string& body) {
    std::vector<std::string> forms{"\xEF\xBB\xBF", "\xFF\xFE", "\xFE\xFF"};
    for (const char letter :
         "<?xml version='1.0' encoding='UTF-16'?>\r\n<mavlink>\r\n" + body + "\r\n</mavlink>\r\n") {
      forms[0] += letter;
      forms[1] += {letter, '\0'};
      forms[2] += {'\0', letter};
    }
    return forms;
  };
  for (const std::string& form : as_saved(message_xml(70000, "A"))) {
    const auto loaded = Dialect::load(folder.write("saved.xml", form));
    ASSERT_TRUE(loaded) << loaded.error().message;
    EXPECT_NE(loaded->message("A"), nullptr);
  }
  for (const std::string& form : as_saved(message_xml(-1, "A"))) {
    EXPECT_THAT(error_of(folder.write("saved.xml", form)), HasSubstr("saved.xml:3: the id"));
  }
}

TEST_F(DialectXml, ADamagedFileIsRefusedByNameOrHasFieldsInsideItsPayloads) {
  const std::string sound = test::read_text(test::source_path("tests/messages/acme.xml"));
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::string damaged = sound;
    damaged[random() % damaged.size()] = "09[]<\"_-"[random() % 8];
    const auto loaded = Dialect::load(folder.write("damaged.xml", damaged), Dialect::Base::nothing);
    if (!loaded) {
      EXPECT_THAT(loaded.error().message, HasSubstr("damaged.xml:"));
      continue;
    }
    for (const Message& message : loaded->messages()) {
      for (const Field& field : message.fields) {
        EXPECT_LE(field.offset + field.size(), message.spec.full_length);
      }
    }
  }
}

}  // namespace
}  // namespace mavloom::dialect
