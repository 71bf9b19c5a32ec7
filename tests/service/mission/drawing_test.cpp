#include <gmock/gmock.h>

#include <sstream>

#include "mavloom/service/mission/plan.hpp"
#include "support/files.hpp"
#include "support/packing.hpp"

namespace mavloom::service {
namespace {

using testing::HasSubstr;

// Each item as its command, its first parameter and its place, or else the error.
std::string drawn(std::string_view bytes, std::string_view name = "f",
                  const DrawingOptions& drawing = {}) {
  const auto plan = parse_plan(bytes, name, drawing);
  if (!plan) return plan.error().message;
  std::ostringstream text;
  for (const autopilot::MissionItem& item : plan->fence) {
    text << static_cast<int>(item.command) << '/' << item.params[0] << ' ' << item.params[4] << ','
         << item.params[5] << ';';
  }
  for (const autopilot::MissionItem& item : plan->mission) {
    text << item.params[4] << ',' << item.params[5] << ' ' << item.params[6] << " m in "
         << static_cast<int>(item.frame) << ';';
  }
  return text.str();
}

std::string kml_ring(const std::string& boundary, const std::string& coordinates) {
  return "<" + boundary + "><LinearRing><coordinates>" + coordinates +
         "</coordinates></LinearRing></" + boundary + ">";
}

std::string kml_polygon(const std::string& name, const std::string& coordinates,
                        const std::string& holes = "") {
  return "<Placemark><name>" + name + "</name><Polygon>" +
         kml_ring("outerBoundaryIs", coordinates) + holes + "</Polygon></Placemark>";
}

std::string kml_path(const std::string& mode) {
  return "<Placemark><LineString><altitudeMode>" + mode +
         "</altitudeMode><coordinates>2,1,40 4,3,50</coordinates></LineString></Placemark>";
}

std::string kml_of(const std::string& content) {
  return "<?xml version=\"1.0\"?>\n<kml><Document><Folder>" + content +
         "</Folder></Document></kml>";
}

constexpr const char* inside_triangle = "5001/3 1,2;5001/3 3,2;5001/3 3,5;";
constexpr const char* outside_triangle = "5002/3 1,2;5002/3 3,2;5002/3 3,5;";

TEST(Drawings, TheSharedFieldIsFourInclusionCorners) {
  SKIP_WITHOUT_SHARED();
  for (const char* name : {"field.poly", "field.kml"}) {
    EXPECT_EQ(drawn(test::read_text(test::shared_path("cases/fence-poly-kml/") + name), name),
              "5001/4 47.5,8.5;5001/4 47.51,8.5;5001/4 47.51,8.52;5001/4 47.5,8.52;");
  }
}

TEST(Drawings, WhereThePointsEndTellsAPolygonFromAFence) {
  const std::string with_return = std::string("5000/0 2,3;") + inside_triangle;
  for (const char* name : {"a.poly", "a.fen", "a.txt"}) {
    EXPECT_EQ(drawn("#saved\n1 2\n3 2\n3 5\n1 2\n", name), inside_triangle);
    EXPECT_EQ(drawn("2 3\n1 2\n3 2\n3 5\n1 2\n", name), with_return);
  }
  EXPECT_EQ(drawn("1 2\n3 2\n3 5\n", "A.POLY"), inside_triangle);
  EXPECT_EQ(drawn("1 2 90\n3 2 90\n3 5 90\n", "a.poly", {.is_exclusion = true}), outside_triangle);
  EXPECT_EQ(drawn("2 3\n1 2\n3 2\n3 5\n", "a.fen"), with_return);
  EXPECT_THAT(drawn("2 3\n1 2\n3 2\n3 5\n", "a.txt"), HasSubstr("a corner or a return point"));
  EXPECT_THAT(drawn("1 2\n3 2\n1 2\n", "a.poly"), HasSubstr("a polygon needs three corners"));
}

TEST(Drawings, KmlIsReadAsProgramsWriteIt) {
  const std::string plain = kml_of(kml_polygon("a", "2,1,0 2,3,0 5,3,0 2,1,0"));
  for (const std::string& bytes : std::vector<std::string>{
           plain, kml_of(kml_polygon("a", "\r\n\t2, 1\r\n2 ,3 <!-- x --> <![CDATA[ 5,3]]>\n")),
           kml_of(kml_path("absolute") + kml_polygon("a", "2,1 2,3 2,3 5,3")),
           "<k:kml><k:LinearRing><k:coordinates>2,1 2,3 5,3</k:coordinates></k:LinearRing></k:kml>",
           test::pack(".zip", {{"doc.kml", plain}, {"files/icon.png", "x"}})}) {
    EXPECT_EQ(drawn(bytes), inside_triangle) << bytes;
  }
}

TEST(Drawings, AWebPageInADescriptionIsNoOtherFormat) {
  EXPECT_EQ(drawn(kml_of("<description><![CDATA[<!DOCTYPE html><html></html>]]></description>" +
                         kml_polygon("Field", "2,1 2,3 5,3"))),
            inside_triangle);
}

TEST(Drawings, AHoleIsAPlaceToStayOutOf) {
  const std::string text =
      kml_of(kml_polygon("a", "0,0 0,9 9,9", kml_ring("innerBoundaryIs", "2,1 2,3 5,3")));
  EXPECT_EQ(drawn(text), std::string("5001/3 0,0;5001/3 9,0;5001/3 9,9;") + outside_triangle);
  EXPECT_EQ(drawn(text, "f", {.is_exclusion = true}), "5002/3 0,0;5002/3 9,0;5002/3 9,9;");
}

TEST(Drawings, SeveralShapesNeedAChoice) {
  const std::string text =
      kml_of(kml_polygon("North", "0,0 0,9 9,9") + kml_polygon("South", "2,1 2,3 5,3"));
  EXPECT_THAT(drawn(text), HasSubstr("polygon 1 'North', polygon 2 'South'; choose with --shape"));
  EXPECT_EQ(drawn(text, "f", {"South"}), inside_triangle);
  EXPECT_EQ(drawn(text, "f", {"2"}), inside_triangle);
  EXPECT_EQ(drawn(text, "f", {"all", true}),
            std::string("5002/3 0,0;5002/3 9,0;5002/3 9,9;") + outside_triangle);
  EXPECT_THAT(drawn(text, "f", {"East"}), HasSubstr("no shape 'East'"));
}

TEST(Drawings, APathKeepsTheMeaningOfItsHeights) {
  EXPECT_EQ(drawn(kml_of(kml_path("absolute"))), "1,2 40 m in 0;3,4 50 m in 0;");
  EXPECT_EQ(drawn(kml_of(kml_path("relativeToGround"))), "1,2 40 m in 10;3,4 50 m in 10;");
  const std::string on_ground = kml_of(kml_path("clampToGround"));
  EXPECT_THAT(drawn(on_ground), HasSubstr("it lies on the ground; --height"));
  EXPECT_EQ(drawn(on_ground, "f", {.height = 25}), "1,2 25 m in 3;3,4 25 m in 3;");
}

TEST(Drawings, AnOptionThatWouldDoNothingIsRefused) {
  EXPECT_THAT(drawn("2 3\n1 2\n3 2\n3 5\n1 2\n", "f", {.is_exclusion = true}),
              HasSubstr("only for KML"));
  EXPECT_THAT(drawn("QGC WPL 110\n", "f", {.height = 5}), HasSubstr("only for KML"));
  EXPECT_THAT(drawn(kml_of(kml_polygon("a", "2,1 2,3 5,3")), "f", {.height = 5}),
              HasSubstr("--height is for a path"));
}

TEST(Drawings, AFaultGetsItsCause) {
  std::string deep = "<kml>";
  for (int i = 0; i < 70; ++i) deep.insert(0, "<kml>").append("</kml>");
  const std::pair<std::string, const char*> cases[] = {
      {kml_of(kml_polygon("a", "2,1 2,95 5,3")), "polygon 1 'a': '2,95' is not a longitude"},
      {kml_of(kml_polygon("a", "2,5,1,5 2,3 5,3")), "'2,5,1,5' is not a longitude"},
      {kml_of(kml_polygon("a", "2,1 2,3 2,1")), "needs three corners"},
      {kml_of("<Point><coordinates>2,1</coordinates></Point>"), "no polygon and no path"},
      {kml_of("<Placemark>"), "line 2: malformed XML"},
      {deep + "</kml>", "nested more than 64 deep"},
      {test::pack(".zip", {{"field.shp", "x"}}), "it is a shapefile in an archive"},
      {test::pack(".zip", {{"a.plan", "{}"}}), "it is a zip archive; unpack it first"},
      {test::pack(".zip", {{"a.kml", "x"}, {"b.kml", "x"}}), "holds 2 KML files"}};
  for (const auto& [bytes, message] : cases) EXPECT_THAT(drawn(bytes), HasSubstr(message));
}

}  // namespace
}  // namespace mavloom::service
