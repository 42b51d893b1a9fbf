#include "format/excel/workbook.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "format/excel/other_kinds.h"
#include "format/excel/xml.h"

namespace filedge::format {
namespace {

// Keeps a table of contents that is all entries from filling the memory.
class Allowance {
 public:
  std::string keep(std::string_view text) {
    constexpr size_t kMostBytes = 32 << 20;
    bytes_ += text.size() + sizeof(std::string);
    if (bytes_ <= kMostBytes) return std::string(text);
    throw DataError({.problem = "the workbook's list of sheets is larger than the limit of 32 MiB",
                     .remedy = "Have the sheet saved in a workbook of its own"});
  }

 private:
  size_t bytes_ = 0;
};

// `folder` is empty, or ends in a slash.
std::string resolve(const std::string& folder, std::string target) {
  std::ranges::replace(target, '\\', '/');
  std::vector<std::string> steps;
  for (std::string& step : split(target.starts_with('/') ? target : folder + target, '/')) {
    if (step == ".." && !steps.empty()) steps.pop_back();
    if (!step.empty() && step != "." && step != "..") steps.push_back(std::move(step));
  }
  return join(steps, "/");
}

// The members that one member points to.
class Relationships : public XmlHandler {
 public:
  // An empty `owner` stands for the package itself.
  Relationships(const Archive& archive, const std::string& owner)
      : archive_(archive), folder_(owner.substr(0, owner.rfind('/') + 1)) {
    const std::string member = folder_ + "_rels/" + owner.substr(folder_.size()) + ".rels";
    if (archive.has(member)) read_xml(archive.open(member), *this);
  }

  void start(std::string_view name, Attributes attributes) override {
    if (name != "Relationship") return;
    const std::string_view type = attributes["Type"];
    targets_[allowance_.keep(attributes["Id"])] = {allowance_.keep(type.substr(type.rfind('/') + 1)),
                                                   allowance_.keep(attributes["Target"])};
  }

  // Else the `usual` member of the owner's folder, if there is one; else empty.
  std::string of_type(std::string_view type, const std::string& usual) const {
    for (const auto& [id, target] : targets_) {
      if (target.type != type) continue;
      if (std::string member = resolve(folder_, target.path); archive_.has(member)) return member;
    }
    return archive_.has(folder_ + usual) ? folder_ + usual : "";
  }

  std::vector<std::string> all_of_type(std::string_view type) const {
    std::set<std::string> members;
    for (const auto& [id, target] : targets_) {
      if (target.type == type) members.insert(resolve(folder_, target.path));
    }
    std::erase_if(members, [&](const std::string& member) { return !archive_.has(member); });
    return {members.begin(), members.end()};
  }

  std::string sheet_member(const std::string& id) const {
    const auto found = targets_.find(id);
    return found == targets_.end() || found->second.type == "chartsheet" ? "" : resolve(folder_, found->second.path);
  }

 private:
  struct Target {
    std::string type;
    std::string path;
  };

  const Archive& archive_;
  std::string folder_;
  std::map<std::string, Target> targets_;
  Allowance allowance_;
};

struct Contents : XmlHandler {
  void start(std::string_view name, Attributes attributes) override {
    if (name == "sheet") sheets.emplace_back(allowance.keep(attributes["name"]), allowance.keep(attributes["id"]));
    const auto is_set = [&](std::string_view attribute) {
      const std::string flag = ascii_lower(trim(attributes[attribute]));
      return flag == "1" || flag == "true";
    };
    if (name == "workbookPr") counts_from_1904 |= is_set("date1904");
    if (name == "calcPr") awaits_calculation |= is_set("fullCalcOnLoad");
  }

  std::vector<std::pair<std::string, std::string>> sheets;  // the name, and the relationship
  bool counts_from_1904 = false;
  bool awaits_calculation = false;
  Allowance allowance;
};

std::string list_sheets(const std::vector<Workbook::Sheet>& sheets) {
  constexpr size_t kMostShown = 20;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(sheets.size(), kMostShown); ++i) names.push_back(quote(sheets[i].name));
  if (sheets.size() > kMostShown) names.push_back(fmt::format("and {} more", sheets.size() - kMostShown));
  return join(names, ", ");
}

}  // namespace

Workbook::Workbook(const store::Input& input) : archive_(*require_zip(input), "workbook") {
  const std::string member = Relationships(archive_, "").of_type("officeDocument", "xl/workbook.xml");
  if (member.empty() || ascii_lower(member).ends_with(".bin")) refuse_other_zip(archive_);
  Contents contents;
  read_xml(archive_.open(member), contents);
  if (contents.sheets.empty()) refuse_other_zip(archive_);

  const Relationships relationships(archive_, member);
  for (const auto& [name, id] : contents.sheets) {
    sheets_.push_back({name, contents.allowance.keep(relationships.sheet_member(id))});
  }
  counts_from_1904_ = contents.counts_from_1904;
  awaits_calculation_ = contents.awaits_calculation;
  strings_member_ = relationships.of_type("sharedStrings", "sharedStrings.xml");
  styles_member_ = relationships.of_type("styles", "styles.xml");
}

std::vector<std::string> Workbook::tables_of(const Sheet& sheet) const {
  return Relationships(archive_, sheet.member).all_of_type("table");
}

const Workbook::Sheet& Workbook::sheet(const std::variant<int64_t, std::string>& wanted) const {
  auto found = sheets_.end();
  const auto* name = std::get_if<std::string>(&wanted);
  if (name != nullptr) {
    found = std::ranges::find(sheets_, *name, &Sheet::name);
    // No two sheets may differ only in case.
    const auto lower_name = [](const Sheet& sheet) { return ascii_lower(sheet.name); };
    if (found == sheets_.end()) found = std::ranges::find(sheets_, ascii_lower(*name), lower_name);
  } else if (std::get<int64_t>(wanted) < std::ssize(sheets_)) {
    found = sheets_.begin() + std::get<int64_t>(wanted);
  }
  if (found != sheets_.end() && !found->member.empty()) return *found;

  const std::string shown = name != nullptr ? quote(*name) : fmt::format("at index {}", std::get<int64_t>(wanted));
  throw DataError(
      {.problem = fmt::format("the workbook has no sheet of cells {}; it has {}", shown, list_sheets(sheets_)),
       .remedy = name != nullptr ? "Correct excel: {sheet: ...}"
                                 : "Correct excel: {sheet: ...}; an index counts from 0, and a name made "
                                   "of digits needs quotes"});
}

}  // namespace filedge::format
