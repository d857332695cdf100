#include "engine/collections/duplicates/duplicates_job.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/error_reason.h"
#include "engine/collections/duplicates/set_join.h"
#include "engine/collections/duplicates/shingles.h"
#include "engine/models/load_model.h"

namespace tercet {
namespace {

constexpr double kTokenThreshold = 0.8;
constexpr double kVectorThreshold = 0.95;
constexpr int64_t kMinTokens = 30;
constexpr int64_t kMinBlockTokens = 40;
// When vectors are compared, an item is linked to this many nearest items, itself included.
constexpr size_t kNeighbours = 16;

// Rejoins functions that were split into several items, since a copy would be split at other
// places. With `keeps_lines`, it also restores the blank lines between the parts.
void JoinParts(bool keeps_lines, DuplicatesResult& out) {
  const auto field_of = [&](size_t i, std::string_view key) {
    return FindField(out.items[i].segment->fields(out.items[i].row), key).value_or(MetadataField());
  };
  // The first part's index, the length of this part's id, and this part's index.
  std::vector<std::tuple<size_t, size_t, size_t>> parts;
  for (size_t i = 0; i < out.items.size(); ++i) {
    const std::string_view id = field_of(i, "part_of").text;
    if (id.empty()) continue;
    const auto head = std::ranges::lower_bound(out.items, id, {}, &ItemRef::id);
    if (head != out.items.end() && head->id() == id && *head != out.items[i])
      parts.emplace_back(head - out.items.begin(), out.items[i].id().size(), i);
  }
  std::ranges::sort(parts);
  for (size_t previous = 0; const auto& [head, length, part] : parts) {
    const auto [whole, is_new] = out.joined.try_emplace(head, out.items[head].record().text);
    if (is_new) previous = head;
    const double gap =
        static_cast<double>(field_of(part, "line").number - field_of(previous, "end_line").number);
    const size_t breaks = keeps_lines && gap >= 0 && gap < 1e6 ? static_cast<size_t>(gap) : 1;
    previous = part;
    if (whole->second.size() + breaks + out.TextOf(part).size() > kMaxItemTextBytes) continue;
    whole->second.append(breaks, '\n').append(out.TextOf(part));
    out.joined[part].clear();
  }
}

int64_t LinesOf(std::string_view text) {
  return std::ranges::count(text, '\n') + (text.empty() || text.ends_with('\n') ? 0 : 1);
}

size_t TextBytes(const Snapshot& snapshot) {
  size_t bytes = 0;
  for (const SegmentView& part : snapshot.parts)
    bytes += (part.segment->record_bytes() / part.segment->size() -
              snapshot.info.dimensions * sizeof(float)) *
             part.count;
  return bytes;
}

Async<absl::StatusOr<Execution>> LinkByVectors(Workers& workers, const DuplicatesResult& found,
                                               const std::vector<bool>& eligible, float threshold,
                                               const CallContext& context, Groups& groups) {
  const auto index_of = [&](ItemRef item) {
    return static_cast<uint32_t>(
        std::ranges::lower_bound(found.items, item.id(), {}, &ItemRef::id) - found.items.begin());
  };
  Snapshot compared = found.view.filtered;
  CO_RETURN_IF_ERROR(co_await workers.Cpu("duplicates")
                         .ForEachIndex(compared.parts.size(), context, [&](size_t i) {
                           SegmentView& part = compared.parts[i];
                           part = part.Where([&](uint32_t row) {
                             return eligible[index_of({part.segment.get(), row})];
                           });
                         }));
  Execution all;
  for (uint32_t next = 0; next < found.items.size();) {
    std::vector<uint32_t> queries;
    std::vector<const float*> vectors;
    for (; next < found.items.size() && queries.size() < 4096; ++next) {
      if (!eligible[next]) continue;
      queries.push_back(next);
      vectors.push_back(found.items[next].segment->vector(found.items[next].row));
    }
    if (queries.empty()) break;
    CO_ASSIGN_OR_RETURN(
        const Ranking ranking,
        co_await workers.scan.Scan(compared, vectors, kNeighbours, threshold, context));
    AddExecution(ranking.execution, all);
    for (size_t i = 0; i < queries.size(); ++i) {
      for (const Hit& hit : ranking.hits[i]) {
        if (hit.item != found.items[queries[i]])
          groups.Link(queries[i], index_of(hit.item), hit.score);
      }
    }
  }
  MarkIfMock(IsMock(compared.info.model), all);
  co_return all;
}

void Summarise(Groups& groups, DuplicatesResult& out) {
  std::vector<std::pair<int64_t, std::vector<Groups::Member>>> sized;
  for (std::vector<Groups::Member>& group : groups.All()) {
    int64_t sum = 0;
    int64_t longest = 0;
    for (const Groups::Member& member : group) {
      sum += LinesOf(out.TextOf(member.item));
      longest = std::max(longest, LinesOf(out.TextOf(member.item)));
    }
    out.repeated_lines += sized.emplace_back(sum - longest, std::move(group)).first;
  }
  std::ranges::stable_sort(sized, std::greater(), [](const auto& one) { return one.first; });
  for (auto& one : sized) out.groups.push_back(std::move(one.second));
}

Async<absl::Status> FindBlocks(TaskLane& lane, size_t min_tokens, const CallContext& context,
                               DuplicatesResult& out) {
  const Pieces pieces = {out.items.size(), 256};
  std::vector<std::vector<Window>> windows(out.items.size());
  CO_RETURN_IF_ERROR(co_await lane.ForEachIndex(pieces.number(), context, [&](size_t piece) {
    for (size_t i = pieces[piece].begin; i < pieces[piece].end; ++i)
      windows[i] = Windows(out.TextOf(i), min_tokens);
  }));
  co_return co_await lane.ForEachIndex(1, context, [&](size_t /*index*/) {
    out.compared = std::ranges::count_if(windows, [](const auto& own) { return !own.empty(); });
    std::vector<std::pair<int64_t, std::vector<Block>>> sized;
    for (std::vector<Block>& group : CopiedBlocks(windows)) {
      int64_t lines = 0;
      for (const Block& copy : std::span(group).subspan(1))
        lines += copy.last_line - copy.first_line + 1;
      out.repeated_lines += sized.emplace_back(lines, std::move(group)).first;
    }
    std::ranges::stable_sort(sized, std::greater(), [](const auto& one) { return one.first; });
    for (auto& one : sized) out.blocks.push_back(std::move(one.second));
  });
}

}  // namespace

Async<absl::StatusOr<DuplicatesResult>> FindDuplicates(Collections& collections,
                                                       const DuplicatesRequest& request,
                                                       const CallContext& context) {
  Workers& workers = collections.workers();
  const double threshold =
      request.threshold.value_or(request.by_vectors ? kVectorThreshold : kTokenThreshold);
  const int64_t min_tokens =
      request.min_tokens.value_or(request.blocks ? kMinBlockTokens : kMinTokens);
  if (request.blocks && request.threshold)
    co_return Invalid("blocks must be equal, so they take no threshold");
  if (!(threshold >= 0.3 && threshold <= 1)) co_return Invalid("threshold must be from 0.3 to 1");
  if (min_tokens < 0) co_return Invalid("min_tokens must not be negative");
  if (context.require_real_gpu && !request.by_vectors)
    co_return WithReason(
        ErrorReason::kGpuRequired,
        absl::FailedPreconditionError("require_real_gpu: tokens are compared on the CPU"));
  DuplicatesResult out;
  CO_ASSIGN_OR_RETURN(out.view,
                      co_await collections.Open(request.collection, request.filter, context));
  if (request.by_vectors) CO_RETURN_IF_ERROR(CheckHasVectors(out.view.filtered));
  CO_RETURN_IF_ERROR(context.Charge(4 * TextBytes(out.view.filtered)));
  CO_ASSIGN_OR_RETURN(const Execution listed,
                      co_await workers.Cpu("duplicates")
                          .ForEach(1, context, [&](Item& /*item*/, Workspace& /*workspace*/) {
                            out.items = out.view.filtered.All();
                            JoinParts(request.blocks, out);
                            for (size_t i = 0; i < out.items.size(); ++i)
                              out.lines += LinesOf(out.TextOf(i));
                            return absl::OkStatus();
                          }));
  if (request.blocks) {
    CO_RETURN_IF_ERROR(co_await FindBlocks(workers.Cpu("duplicates"), min_tokens, context, out));
    out.execution = listed;
    co_return out;
  }

  const Pieces pieces = {out.items.size(), 256};
  std::vector<std::vector<uint64_t>> sets(out.items.size());
  CO_RETURN_IF_ERROR(
      co_await workers.Cpu("duplicates").ForEachIndex(pieces.number(), context, [&](size_t piece) {
        for (size_t i = pieces[piece].begin; i < pieces[piece].end; ++i) {
          sets[i] = Shingles(out.TextOf(i));
          if (std::cmp_less(sets[i].size() + kShingleTokens - 1, min_tokens)) sets[i] = {};
        }
      }));
  std::vector<bool> eligible(sets.size());
  for (size_t i = 0; i < sets.size(); ++i)
    eligible[i] = !sets[i].empty() ||
                  (request.by_vectors && (min_tokens == 0 || out.items[i].record().text.empty()));
  out.compared = std::ranges::count(eligible, true);

  Groups groups(sets.size());
  if (request.by_vectors) {
    CO_ASSIGN_OR_RETURN(
        out.execution, co_await LinkByVectors(workers, out, eligible, static_cast<float>(threshold),
                                              context, groups));
  } else {
    SetJoin join(std::move(sets), threshold);
    CO_ASSIGN_OR_RETURN(out.execution,
                        co_await workers.Cpu("duplicates")
                            .ForEach(1, context, [&](Item& item, Workspace& /*workspace*/) {
                              item.again = join.Continue(groups);
                              return absl::OkStatus();
                            }));
  }
  if (out.compared == 0) out.execution = listed;
  CO_RETURN_IF_ERROR(
      co_await workers.Cpu("duplicates").ForEachIndex(1, context, [&](size_t /*index*/) {
        Summarise(groups, out);
      }));
  co_return out;
}

}  // namespace tercet
