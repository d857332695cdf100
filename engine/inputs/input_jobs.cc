#include "engine/inputs/input_jobs.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "base/status.h"
#include "engine/collections/limits.h"
#include "engine/inputs/generator.h"
#include "engine/inputs/mutator.h"
#include "engine/inputs/value_json.h"
#include "engine/vectors/matrix.h"

namespace tercet::inputs {
namespace {

constexpr int kMaxCases = 100'000;
// Trees and values take some tens of times the memory of their text.
constexpr size_t kMaxModuleBytes = 16 << 20;
constexpr size_t kMaxArgsBytes = 64 << 20;
constexpr size_t kMaxCorpusBytes = 2 << 20;
// The most functions to describe, bounds, or costly cases in one request.
constexpr size_t kMaxListed = 10'000;
constexpr size_t kCasesPerTask = 256;
constexpr size_t kElementsPerTask = 1 << 18;

absl::StatusOr<Expr> FindFunction(const Module& module, const std::string& name) {
  const Expr found = module.Find(name);
  if (found && python::IsFunction(*found.node())) return found;
  const Expr imported = module.FindImport(name);
  return absl::NotFoundError(Cat(
      "the module has no function `", name, "` at its top level",
      imported ? Cat("; line ", imported.line(), " imports it, so give the file that defines it")
               : ""));
}

absl::Status CheckLimits(const Reference& reference) {
  RETURN_IF_ERROR(CheckLimit("source", reference.source.size(), "bytes", kMaxModuleBytes));
  return CheckLimit("bounds", reference.bounds.size(), "items", kMaxListed);
}

// Checks that the bounds name a real function and parameter, or a typo would be ignored.
absl::Status CheckBounds(Module& module, const GivenBounds& given) {
  const std::string place = Cat("the bounds", given.function.empty() ? "" : " of ", given.function,
                                given.parameter.empty() ? "" : Cat(" for `", given.parameter, "`"));
  RETURN_IF_ERROR(Annotate(ReadBounds(module, given).status(), place));
  if (given.annotation)
    RETURN_IF_ERROR(Annotate(module.ParseExpression(*given.annotation).status(), place));
  if (given.function.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Expr function, Annotate(FindFunction(module, given.function), place));
  const auto is_it = [&](Expr parameter) {
    return parameter[Field::kArg].value() == given.parameter;
  };
  if (given.parameter.empty() || std::ranges::any_of(function[Field::kArgs].All(), is_it))
    return absl::OkStatus();
  return Invalid(place, ": it has no such parameter");
}

absl::StatusOr<std::unique_ptr<Module>> Open(Reference& reference) {
  ASSIGN_OR_RETURN(std::unique_ptr<Module> module, Module::Parse(std::move(reference.source)));
  for (const GivenBounds& given : reference.bounds) RETURN_IF_ERROR(CheckBounds(*module, given));
  return module;
}

absl::StatusOr<std::unique_ptr<Function>> OpenFunction(Reference& reference,
                                                       const std::string& name) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Module> module, Open(reference));
  ASSIGN_OR_RETURN(const Expr definition, FindFunction(*module, name));
  return Annotate(ReadFunction(*module, definition, reference.bounds),
                  Cat("`", name, "` cannot be driven"));
}

Described Describe(Module& module, Expr definition, const Reference& reference) {
  Described described = {std::string(definition[Field::kName].value()), definition.line(),
                         ReadFunction(module, definition, reference.bounds)};
  if (!described.function.ok()) return described;
  const Function& function = **described.function;
  const absl::Status trial = GenerateCase(function, LearnSizeLimits(function, {}), 0, 0).status();
  if (!trial.ok()) described.function = trial;
  return described;
}

// The size of all that guides the cases, which must be within its limits.
absl::StatusOr<size_t> GuidanceBytes(const GenerateRequest& request) {
  RETURN_IF_ERROR(CheckLimit("open_branches", request.open_branches.size(), "items", kMaxListed));
  std::vector<const std::vector<std::string>*> lists = {&request.corpus, &request.values};
  size_t bytes = 0;
  for (const auto& [args, operands] : request.open_branches) {
    bytes += args.size();
    lists.insert(lists.end(), {&operands.texts, &operands.ints, &operands.patterns});
  }
  for (const auto* list : lists) {
    for (const std::string& text : *list) bytes += text.size();
  }
  RETURN_IF_ERROR(
      CheckLimit("corpus with values and open_branches", bytes, "bytes", kMaxCorpusBytes));
  const GivenConstants& constants = request.constants;
  lists.insert(lists.end(), {&constants.texts, &constants.ints, &constants.patterns});
  for (const auto* list : lists)
    RETURN_IF_ERROR(
        CheckLimit("a list of corpus, values or constants", list->size(), "items", kMaxListed));
  return bytes;
}

absl::StatusOr<Guidance> ReadGuidance(const GenerateRequest& request, const Type& arguments,
                                      std::vector<int>& ignored) {
  Guidance guidance;
  for (int i = 0; i < std::ssize(request.corpus); ++i) {
    if (std::optional<Value> fitting = FromJson(arguments, request.corpus[i])) {
      guidance.corpus.push_back(*std::move(fitting));
    } else {
      ignored.push_back(i);
    }
  }
  for (const auto& [args, operands] : request.open_branches) {
    if (std::optional<Value> fitting = FromJson(arguments, args)) {
      guidance.open_branches.push_back({*std::move(fitting)});
      RETURN_IF_ERROR(AddConstants(operands, guidance.open_branches.back().operands));
    }
  }
  return guidance;
}

absl::StatusOr<FillRandom> PlanFill(const TensorRequest& request, DType type) {
  if (request.offset < 0) return Invalid("offset must not be negative");
  FillRandom op = {.seed = request.seed, .type = type};
  if (IsFloat(type)) {
    op.low = request.low.value_or(0);
    op.width = request.high.value_or(1) - op.low;
    if (std::isfinite(op.width) && op.width >= 0) return op;
    return Invalid("low and high must be finite, and in order");
  }
  const bool is_signed = type >= DType::kInt8 && type <= DType::kInt64;
  const mpz_class values = mpz_class(1) << (type == DType::kBool ? 1 : 8 * SizeOf(type));
  const mpz_class least = is_signed ? mpz_class(-values / 2) : 0;
  mpz_class ends[] = {least, least + values - 1};
  for (int i = 0; i < 2; ++i) {
    const std::optional<double> given = i == 0 ? request.low : request.high;
    if (!given) continue;
    if (*given != std::floor(*given) || ends[0] > *given || ends[1] < *given)
      return Invalid("low and high must be whole numbers that ", NameOf(type),
                     " holds, and in order");
    ends[i] = *given;
  }
  op.least = is_signed ? ends[0].get_si() : ends[0].get_ui();
  op.values = mpz_class(ends[1] - ends[0]).get_ui() + 1;
  return op;
}

}  // namespace

Async<absl::StatusOr<Execution>> DescribeFunctions(Workers& workers, Reference& reference,
                                                   const std::vector<std::string>& names,
                                                   const CallContext& context,
                                                   std::vector<Described>& out) {
  CO_RETURN_IF_ERROR(CheckLimits(reference));
  CO_RETURN_IF_ERROR(CheckLimit("functions", names.size(), "items", kMaxListed));
  CO_RETURN_IF_ERROR(context.Charge(reference.source.size()));
  std::unique_ptr<Module> module;
  std::vector<Expr> definitions;
  const auto find = [&]() -> absl::Status {
    ASSIGN_OR_RETURN(module, Open(reference));
    if (names.empty()) definitions = module->Functions();
    std::erase_if(definitions, [](Expr definition) {
      return definition[Field::kName].value().starts_with('_');
    });
    for (const std::string& name : names) {
      ASSIGN_OR_RETURN(definitions.emplace_back(), FindFunction(*module, name));
    }
    return CheckLimit("the module", definitions.size(), "public functions", kMaxListed);
  };
  // Each turn describes one function, so that a large module holds up no other call.
  co_return co_await workers.Cpu("generate")
      .ForEach(1, context, [&](Item& item, Workspace& /*workspace*/) {
        if (module == nullptr) RETURN_IF_ERROR(find());
        if (out.size() < definitions.size())
          out.push_back(Describe(*module, definitions[out.size()], reference));
        item.again = out.size() < definitions.size();
        return absl::OkStatus();
      });
}

Async<absl::StatusOr<Execution>> GenerateInputs(Workers& workers, GenerateRequest& request,
                                                const CallContext& context, Generated& out) {
  if (request.count < 1 || request.count > kMaxCases)
    co_return Invalid("count is ", request.count, ", but must be from 1 to ", kMaxCases);
  if (request.first < 0) co_return Invalid("first must not be negative");
  CO_RETURN_IF_ERROR(CheckLimits(request.reference));
  CO_RETURN_IF_ERROR(CheckLimit("too_costly", request.too_costly.size(), "items", kMaxListed));
  for (const std::string& args : request.too_costly)
    CO_RETURN_IF_ERROR(CheckLimit("a case of too_costly", args.size(), "bytes", kMaxArgsBytes));
  CO_ASSIGN_OR_RETURN(const size_t corpus_bytes, GuidanceBytes(request));
  CO_RETURN_IF_ERROR(context.Charge(request.reference.source.size() + 64 * corpus_bytes +
                                    size_t{256} * request.count));
  Guidance guidance;
  std::vector<std::vector<Value>> values;
  std::unique_ptr<Function> function;
  std::vector<SizeLimit> limits;
  CO_RETURN_IF_ERROR(co_await workers.Cpu("generate").Once(context, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(function, OpenFunction(request.reference, request.function));
    limits = LearnSizeLimits(*function, request.too_costly);
    ASSIGN_OR_RETURN(guidance, ReadGuidance(request, *function->arguments, out.ignored));
    values = ValuesByParameter(*function, request.values);
    return AddConstants(request.constants, function->hints);
  }));
  out.narrowed = Describe(*function, limits);
  out.cases.resize(request.count);
  const Pieces pieces = {out.cases.size(), kCasesPerTask};
  std::atomic<size_t> bytes = 0;
  co_return co_await workers.Cpu("generate")
      .ForEach(pieces.number(), context, [&](const Item& item, Workspace& /*workspace*/) {
        for (size_t i = pieces[item.index].begin; i < pieces[item.index].end; ++i) {
          ASSIGN_OR_RETURN(Value fresh,
                           GenerateCase(*function, limits, request.seed, request.first + i));
          Substitute(values, request.seed, request.first + i, fresh);
          std::optional<std::string> mutated =
              MutateCase(*function, guidance, fresh, request.seed, request.first + i);
          out.cases[i] = mutated ? *std::move(mutated) : ToJson(fresh);
          RETURN_IF_ERROR(
              CheckResultSize(bytes += out.cases[i].size(), "ask for fewer cases at a time"));
        }
        return absl::OkStatus();
      });
}

Async<absl::StatusOr<Execution>> ShrinkInput(Workers& workers, ShrinkRequest& request,
                                             const CallContext& context, Candidates& out) {
  if (request.count < 0 || request.position < 0)
    co_return Invalid("count and position must not be negative");
  CO_RETURN_IF_ERROR(CheckLimits(request.reference));
  CO_RETURN_IF_ERROR(CheckLimit("args", request.args.size(), "bytes", kMaxArgsBytes));
  CO_RETURN_IF_ERROR(context.Charge(request.reference.source.size() + request.args.size()));
  co_return co_await workers.Cpu("generate")
      .ForEach(1, context, [&](const Item& /*item*/, Workspace& /*workspace*/) {
        ASSIGN_OR_RETURN(const std::unique_ptr<Function> function,
                         OpenFunction(request.reference, request.function));
        std::optional<Value> arguments = FromJson(*function->arguments, request.args);
        if (!arguments)
          return absl::OutOfRangeError(
              Cat("the arguments do not fit the types and bounds of `", request.function, "`"));
        out = ProposeSimpler(*std::move(arguments), request.position, request.count);
        return absl::OkStatus();
      });
}

Async<absl::StatusOr<Execution>> GenerateTensor(Workers& workers, const TensorRequest& request,
                                                const CallContext& context, Tensor& out) {
  CO_ASSIGN_OR_RETURN(const uint64_t bytes, BytesNeeded(out));
  CO_RETURN_IF_ERROR(CheckResultSize(bytes, "make it in parts, with offset"));
  CO_ASSIGN_OR_RETURN(const FillRandom plan, PlanFill(request, out.type));
  CO_RETURN_IF_ERROR(context.Charge(bytes));
  CO_RETURN_IF_ERROR(
      co_await workers.Cpu("generate").ForEachIndex(1, context, [&](size_t /*index*/) {
        out.data.resize(bytes);
      }));
  const size_t width = SizeOf(out.type);
  const Pieces pieces = {bytes / width, kElementsPerTask};
  const Affinity affinity = {.bus_bound = true};
  co_return co_await workers.fill.ForEach(
      std::max<size_t>(pieces.number(), 1), context,
      [&](const Item& item, Workspace& workspace) {
        if (bytes == 0) return absl::OkStatus();
        const Range range = pieces[item.index];
        RETURN_IF_ERROR(workspace.Begin({MemoryNeed::Arrays(1, range.size() * width)}));
        const Staged<char> staged = workspace.Stage<char>(range.size() * width);
        FillRandom op = plan;
        op.first = request.offset + range.begin;
        op.count = static_cast<int>(range.size());
        op.out = staged.device;
        workspace.Enqueue(op);
        RETURN_IF_ERROR(workspace.Finish());
        std::memcpy(&out.data[range.begin * width], staged.host, range.size() * width);
        return absl::OkStatus();
      },
      affinity);
}

}  // namespace tercet::inputs
