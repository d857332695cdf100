#include "client/cli/output/map_page.h"

#include <algorithm>
#include <map>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/status.h"
#include "client/cli/output/fill_page.h"
#include "client/cli/output/items.h"
#include "client/lib/collections/code_map.h"

namespace tercet::cli {
namespace {

// The build makes these of the files in client/cli/output/page/.
constexpr char kHtml[] =
#include "cli/output/page/page.html.inc"
    ;
constexpr char kStyle[] =
#include "cli/output/page/page.css.inc"
    ;
constexpr char kScript[] =
#include "cli/output/page/page.js.inc"
    ;

std::string TwoDecimals(double value) { return absl::StrFormat("%.2f", value); }

std::string PageData(const std::string& collection, const std::string& summary,
                     std::span<const collections::ItemCluster> clusters,
                     const v1::FindDuplicatesResponse& duplicates) {
  const std::vector<collections::Disc> discs = collections::LayOut(clusters);
  std::map<std::string_view, size_t> numbers;
  std::vector<std::string> items;
  std::vector<std::string> circles;
  for (size_t c = 0; c < clusters.size(); ++c) {
    for (size_t i = 0; i < clusters[c].members.size(); ++i) {
      const v1::Item& item = clusters[c].members[i].item;
      const ItemLabel label(item);
      numbers[item.id()] = items.size();
      JsonObject json;
      json.Add("cluster", c)
          .AddRaw("x", TwoDecimals(discs[c].places[i].real()))
          .AddRaw("y", TwoDecimals(discs[c].places[i].imag()));
      items.push_back(json.Add("place", label.Place())
                          .Add("name", label.name)
                          .Add("text", absl::StrJoin(DedentedLines(item.text()), "\n"))
                          .Finish());
    }
    std::vector<std::string> names(clusters[c].names.size());
    std::ranges::transform(clusters[c].names, names.begin(), JsonString);
    JsonObject json;
    json.AddArray("names", names)
        .Add("size", clusters[c].members.size())
        .AddRaw("radius", TwoDecimals(discs[c].radius));
    circles.push_back(json.AddRaw("x", TwoDecimals(discs[c].centre.real()))
                          .AddRaw("y", TwoDecimals(discs[c].centre.imag()))
                          .Finish());
  }
  std::vector<std::string> groups;
  for (const auto& group : collections::DuplicateGroups(duplicates)) {
    std::vector<std::string> members;
    for (const v1::Duplicate* member : group) {
      if (const auto found = numbers.find(member->item().id()); found != numbers.end())
        members.push_back(JsonObject()
                              .Add("item", found->second)
                              .AddRaw("similarity", TwoDecimals(member->similarity()))
                              .Finish());
    }
    if (members.size() > 1) groups.push_back(Cat("[", absl::StrJoin(members, ","), "]"));
  }
  JsonObject data;
  data.Add("collection", collection).Add("summary", summary);
  return data.AddArray("clusters", circles)
      .AddArray("items", items)
      .AddArray("groups", groups)
      .Finish();
}

}  // namespace

absl::Status WriteMapPage(const std::string& path, const std::string& collection,
                          const std::string& summary,
                          std::span<const collections::ItemCluster> clusters,
                          const v1::FindDuplicatesResponse& duplicates) {
  return WriteFile(
      path, FillPage(kHtml, kStyle, kScript, PageData(collection, summary, clusters, duplicates)));
}

}  // namespace tercet::cli
