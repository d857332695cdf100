#include "client/lib/port/report/likely_cause.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <map>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "base/json.h"
#include "base/json_writer.h"
#include "base/number_text.h"
#include "base/utf8.h"

namespace tercet::port {
namespace {

constexpr std::string_view kOverflow =
    "overflow: Python's integers have no limit, and the port's have";
constexpr std::string_view kThroughFloat =
    "an integer went through a float, which holds only 53 bits";
constexpr std::string_view kDivision =
    "division: Python's // and % round toward minus infinity, not toward zero";
constexpr std::string_view kRounding =
    "rounding: Python rounds the exact binary value, and a half to the even neighbour";
constexpr std::string_view kSummation =
    "summation: floats added in another order or way (sum() compensates from Python 3.12); try "
    "--rtol";
constexpr std::string_view kLastDigits =
    "float arithmetic in another order, or by another library; try --rtol or --ulp";
constexpr std::string_view kSinglePrecision = "precision: the port computes in 32-bit floats";
constexpr std::string_view kSignedZero = "the sign of zero; --signed-zeros-equal true accepts it";
constexpr std::string_view kNotFinite =
    "NaN or infinity: Python's min(), max() and comparisons depend on the order of the operands, "
    "and its conversions raise";
constexpr std::string_view kIntOrFloat =
    "one side gives an int and the other a float; --check-types false accepts it";
constexpr std::string_view kWhitespace =
    R"(whitespace: Python counts Unicode's spaces and \x1c to \x1f, and splitlines() ends lines at more than \n)";
constexpr std::string_view kLetterCase =
    "case: Python uses Unicode's full mappings, which can change a string's length";
constexpr std::string_view kNumberSyntax =
    "number syntax: int() and float() take spaces, a sign, underscores and any script's digits";
constexpr std::string_view kCodePoints =
    "bytes against code points: Python counts, indexes and classifies strings by code point";
constexpr std::string_view kPatterns =
    R"(regular expressions: Python's \d, \w and \s match the characters of every script)";
constexpr std::string_view kFloatText = "float text: Python writes 1.0, 1e+16, 1e-05, inf and nan";
constexpr std::string_view kOrdering =
    "ordering: the same values in another order; check any sort's stability, and the order of "
    "any dict or set";
constexpr std::string_view kTies =
    "ties: Python's min() and max() give the first of equals, and its sorts are stable";
constexpr std::string_view kTruthiness =
    "truthiness: in Python 0, \"\" and empty collections are false, like None";
constexpr std::string_view kIndexing =
    "indexing: Python counts a negative index from the end, and clamps a slice";
constexpr std::string_view kBrokenReference =
    "the reference itself lacks a name or a module; check --python";
constexpr std::string_view kMissingFunction =
    "the port lacks this function; add it, or name the others with --function";
constexpr std::string_view kStub = "its stub is not filled in yet";
constexpr std::string_view kPanic = "the port fails or panics where Python returns";
constexpr std::string_view kException = "Python raises where the port returns; a check is missing";
constexpr std::string_view kFloatZero =
    "Python raises on a float division by zero, a domain error or an overflow, where IEEE 754 "
    "gives inf or NaN";

// Whether Python takes the value for false, or it is an object with such a member.
bool IsFalsy(const Json* json) {
  const std::string_view text = json->text();
  return json->Double(1) == 0 || text == R"("")" || text == "[]" || text == "{}" ||
         text == "false" || std::ranges::any_of(json->Members(), IsFalsy, &Json::Member::value);
}

// What a JSON value holds at any depth, of the things that ports tend to get wrong.
struct ValueTraits {
  explicit ValueTraits(std::string_view text) {
    if (const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(text); document.ok())
      Add(document->root());
  }

  void Add(const Json& json) {
    for (const Json* element : json.Elements()) Add(*element);
    for (const auto& [key, value] : json.Members()) {
      AddText(key);
      Add(*value);
    }
    const double number = json.Double(1);
    if (json.type() == JsonType::kArray || json.type() == JsonType::kObject) return;
    leaves.push_back(json.type() == JsonType::kFloat ? JsonNumber(number)
                                                     : json.String(json.text()));
    negative = negative || number < 0;
    has_float = has_float || json.type() == JsonType::kFloat;
    not_finite = not_finite || (json.type() == JsonType::kFloat && !std::isfinite(number));
    huge = huge || (json.type() == JsonType::kInt && std::abs(number) >= 0x1p26);
    if (const std::string text = json.String(); text.find_first_of("+_ \t\n") != std::string::npos)
      unusual_in_number = true;
    AddText(json.String());
  }

  void AddText(const std::string& text) {
    for (size_t at = 0; at < text.size();) {
      const char32_t c = NextCodePoint(text, at);
      unusual_space = unusual_space || IsUnusualSpace(c);
      if (c >= 0x80) non_ascii += c;
      unusual_in_number = unusual_in_number || c >= 0x80;
    }
  }

  std::vector<std::string> leaves;  // Its scalars, as text, in order.
  bool negative = false;
  bool has_float = false;
  bool not_finite = false;
  bool huge = false;  // An integer whose square is about as much as a float holds exactly.
  bool unusual_in_number = false;  // A character that int() may accept, where other parsers do not.
  bool unusual_space = false;
  std::u32string non_ascii;  // All such characters, in order.
};

// Each method tries its rules from the most specific to the least, and returns "" if none applies.
class CauseFinder {
 public:
  CauseFinder(const CaseResult& result, const Operations& operations)
      : result_(result), operations_(operations), args_(result.args) {}

  std::string_view Cause() const {
    if (result_.kind == CaseResult::kValue || result_.kind == CaseResult::kMutation)
      return CauseInValues();
    if (result_.kind == CaseResult::kProtocol || result_.kind > CaseResult::kCrash) return "";
    const bool raised = result_.kind == CaseResult::kReferenceFailed;
    const std::string message =
        absl::AsciiStrToLower(raised ? result_.expected.text : result_.actual.text);
    const auto mentions = [&](std::initializer_list<const char*> words) {
      return std::ranges::any_of(
          words, [&](const char* word) { return absl::StrContains(message, word); });
    };
    if (raised &&
        mentions({"float division", "float modulo", "math domain", "math range", "overflowerror",
                  "zerodivisionerror"}) &&
        ValueTraits(result_.actual.text).not_finite)
      return kFloatZero;
    if (raised && mentions({"importerror", "modulenotfounderror", "nameerror"}))
      return kBrokenReference;
    if (raised) return args_.not_finite && mentions({"nan", "infinity"}) ? kNotFinite : kException;
    if (mentions({"the port has no function"})) return kMissingFunction;
    if (mentions({"not yet implemented"})) return kStub;
    if (mentions({"char boundary"})) return kCodePoints;
    if (mentions({"index", "out of bounds", "out of range", "slice"}) && UsesAny({"[]"}))
      return kIndexing;
    if (mentions({"overflow", "too large", "too small"}) && !mentions({"stack"})) return kOverflow;
    if (result_.kind == CaseResult::kCrash) return "";
    const std::string_view text = CauseInText();
    return text.empty() ? kPanic : text;
  }

 private:
  bool UsesAny(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names,
                               [&](std::string_view name) { return operations_.contains(name); });
  }

  bool HasArgument(bool (*test)(const Json*)) const {
    const absl::StatusOr<JsonDocument> args = JsonDocument::Parse(result_.args);
    return args.ok() && std::ranges::any_of(args->root().Elements(), test);
  }

  static std::optional<double> NumberIn(const std::string& json) {
    const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(json);
    return document.ok() && document->root().is_number() ? std::optional(document->root().Double(0))
                                                         : std::nullopt;
  }
  static bool IsInt(const std::string& json) {
    return json.find_first_not_of("-0123456789") == std::string::npos;
  }

  // Whether the port's integer is one that a float holds exactly.
  bool IsExactFloat(double actual) const {
    return absl::StrFormat("%.0f", actual) == result_.actual_at_path;
  }

  // The low 32 bits of a decimal integer. Wrapping at 32 or 64 bits does not change them.
  static uint32_t LowBits(std::string_view digits) {
    uint32_t bits = 0;
    for (const char digit : digits.substr(digits.starts_with('-') ? 1 : 0))
      bits = bits * 10 + (digit - '0');
    return digits.starts_with('-') ? 0 - bits : bits;
  }

  // `e` is the expected number, and `a` the actual one.
  std::string_view CauseInNumbers(double e, double a) const {
    const bool ints = IsInt(result_.expected_at_path) && IsInt(result_.actual_at_path);
    const double error = std::abs(e - a) / std::max(std::abs(e), std::abs(a));
    if (ints) {
      const bool saturated = std::abs(a) < std::abs(e) &&
                             (std::abs(a) == 0x1p63 || std::abs(std::abs(a) - 0x1p31) <= 1);
      if (saturated || (std::abs(e - a) > 0x1p31 && error > 1e-3 &&
                        LowBits(result_.expected_at_path) == LowBits(result_.actual_at_path)))
        return kOverflow;
      const bool slight = (error < 1e-14 && std::abs(e) >= 0x1p53 && IsExactFloat(a)) ||
                          (std::abs(e - a) == 1 && UsesAny({"isqrt"}));
      if (args_.huge && slight && !(args_.negative && UsesAny({"//"}))) return kThroughFloat;
    } else {
      if (e == a)
        return IsInt(result_.expected_at_path) != IsInt(result_.actual_at_path) ? kIntOrFloat
                                                                                : kSignedZero;
      if (!std::isfinite(e) || !std::isfinite(a) || args_.not_finite)
        return args_.not_finite ? kNotFinite : "";
      if (static_cast<float>(a) == a && static_cast<float>(e) != e && error < 1e-5)
        return kSinglePrecision;
    }
    if (UsesAny({"round"}) && (ints ? std::abs(e - a) == 1 || !args_.negative : error > 1e-12))
      return kRounding;
    if (UsesAny({"//", "%", "divmod", ">>"}) && (args_.negative || e < 0 || a < 0) &&
        (ints || error > 1e-9))
      return kDivision;
    if (!ints &&
        (UsesAny({"sum", "fsum", "fmean", "mean"}) || (UsesAny({"+"}) && args_.leaves.size() > 8)))
      return kSummation;
    if (!ints && error < 1e-9) return kLastDigits;
    return ints && std::abs(e) >= 0x1p31 && error > 0.01 &&
                   UsesAny({"*", "+", "**", "<<", "sum", "abs"})
               ? kOverflow
               : "";
  }

  // Whether both results have exactly the non-ASCII characters of the arguments. If so, neither
  // changed the case of one or cut one, so the two must differ in how they classify it.
  bool BothKeepNonAscii() const {
    return ValueTraits(result_.expected.text).non_ascii == args_.non_ascii &&
           ValueTraits(result_.actual.text).non_ascii == args_.non_ascii;
  }

  std::string_view CauseInText() const {
    if (args_.unusual_space &&
        UsesAny({"split", "rsplit", "strip", "lstrip", "rstrip", "isspace", "splitlines"}))
      return kWhitespace;
    const bool non_ascii = !args_.non_ascii.empty();
    if (non_ascii &&
        UsesAny({"sub", "subn", "match", "fullmatch", "search", "findall", "finditer"}) &&
        BothKeepNonAscii())
      return kPatterns;
    if (non_ascii && UsesAny({"lower", "upper", "casefold", "title", "capitalize", "swapcase",
                              "isupper", "islower"}))
      return kLetterCase;
    if (args_.unusual_in_number && UsesAny({"int", "float"})) return kNumberSyntax;
    return non_ascii ? kCodePoints : "";
  }

  std::string_view CauseInValues() const {
    const bool mutation = result_.kind == CaseResult::kMutation;
    ValueTraits expected(mutation ? result_.expected.args_after : result_.expected.text);
    ValueTraits actual(mutation ? result_.actual.args_after : result_.actual.text);
    const bool same_order = expected.leaves == actual.leaves;
    std::ranges::sort(expected.leaves);
    std::ranges::sort(actual.leaves);
    if (result_.key_order_differs || (!same_order && expected.leaves == actual.leaves))
      return args_.not_finite ? kNotFinite : kOrdering;
    const std::optional<double> e = NumberIn(result_.expected_at_path);
    const std::optional<double> a = NumberIn(result_.actual_at_path);
    std::string_view cause = e && a ? CauseInNumbers(*e, *a) : "";
    if (cause.empty()) cause = CauseInText();
    if (!cause.empty()) return cause;
    if (UsesAny({"truth"}) && HasArgument(IsFalsy)) return kTruthiness;
    if (result_.expected_at_path.starts_with('"') && args_.has_float &&
        UsesAny({"str", "repr", "format", "%", "dumps"}))
      return kFloatText;
    if (args_.not_finite) return kNotFinite;
    if (args_.negative && UsesAny({"//", "%", "divmod"})) return kDivision;
    if (HasArgument([](const Json* arg) { return arg->Int().value_or(0) < 0; }) && UsesAny({"[]"}))
      return kIndexing;
    return !e && UsesAny({"min", "max", "sorted", "sort", "most_common"}) ? kTies : "";
  }

  const CaseResult& result_;
  const Operations& operations_;
  const ValueTraits args_;
};

}  // namespace

std::string_view LikelyCause(const CaseResult& result, const Operations& operations) {
  // These are grouped by their way through the code.
  return result.group() != 0 ? "" : CauseFinder(result, operations).Cause();
}

bool MeansUnported(std::string_view cause) { return cause == kMissingFunction || cause == kStub; }

std::vector<Suspect> Suspects(const CaseResult& result, const Operations& operations) {
  // In a whole package, what the code does with a value is too far away to be guessed.
  if (result.group() != 0) {
    std::vector<Suspect> suspects = {
        {"unusual whitespace: with a space in its place, the two agree", Trigger::kUnusualSpace},
        {"text beyond ASCII: with ASCII letters in its place, the two agree", Trigger::kNonAscii},
        {"NaN or infinity: with finite numbers, the two agree", Trigger::kNotFinite}};
    const auto is_digit = [](char a, char /*b*/) { return absl::ascii_isdigit(a); };
    if (!std::ranges::search_n(result.args, 10, '0', is_digit).empty())
      suspects.push_back(
          {"a number of many digits: with fewer, the two agree", Trigger::kLargeNumber});
    return suspects;
  }
  static const std::map<std::string_view, Trigger> triggers = {
      {kOverflow, Trigger::kLargeNumber},      {kThroughFloat, Trigger::kLargeNumber},
      {kDivision, Trigger::kNegative},         {kIndexing, Trigger::kNegative},
      {kRounding, Trigger::kFloatDigits},      {kSummation, Trigger::kFloatDigits},
      {kFloatText, Trigger::kFloatDigits},     {kNotFinite, Trigger::kNotFinite},
      {kWhitespace, Trigger::kUnusualSpace},   {kLetterCase, Trigger::kNonAscii},
      {kCodePoints, Trigger::kNonAscii},       {kPatterns, Trigger::kNonAscii},
      {kNumberSyntax, Trigger::kNumberSyntax}, {kTruthiness, Trigger::kFalsy},
      {kTies, Trigger::kEqualValues}};
  const std::string_view cause = LikelyCause(result, operations);
  const auto found = triggers.find(cause);
  return {{cause, found == triggers.end() ? Trigger::kNone : found->second}};
}

}  // namespace tercet::port
