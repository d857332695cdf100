#include "engine/models/encoder/cross_encoder.h"

#include <string>

#include "base/status.h"

namespace tercet {
namespace {

// sentence-transformers has kept this setting in three places. Its default is the sigmoid.
absl::StatusOr<bool> UsesSigmoid(const Json& config, const Json& sentence) {
  const std::string name =
      sentence["activation_fn"].String(config["sentence_transformers"]["activation_fn"].String(
          config["sbert_ce_default_activation_function"].String("torch.nn.Sigmoid")));
  if (name.ends_with(".Sigmoid") || name.ends_with(".Identity")) return name.ends_with(".Sigmoid");
  return absl::UnimplementedError(Cat("activation_fn '", name, "' is not supported"));
}

}  // namespace

absl::Status AddClassifier(const EncoderConfig& encoder, const Json& config, const Json& sentence,
                           const std::shared_ptr<const Tensors>& tensors, EncoderOptions& options) {
  const std::string& type = encoder.architecture;
  DenseHead hidden = {encoder.width, encoder.width, true, Activation::kTanh, tensors};
  DenseHead last = {encoder.width, 1, true, Activation::kNone, tensors, "classifier"};
  options.pooling = Pooling::kFirst;
  if (type == "bert") {
    hidden.name = "bert.pooler.dense";
  } else if (type == "roberta" || type == "xlm-roberta") {
    hidden.name = "classifier.dense";
    last.name = "classifier.out_proj";
  } else if (type == "modernbert" && config["classifier_activation"].String("gelu") == "gelu") {
    hidden = {encoder.width,     encoder.width, config["classifier_bias"].Bool(false),
              Activation::kGelu, tensors,       "head.dense",
              "head.norm"};
    if (config["classifier_pooling"].String() == "mean") options.pooling = Pooling::kMean;
  } else {
    return absl::UnimplementedError(
        Cat("this cross-encoder of model_type '", type, "' is not supported"));
  }
  if (const Shape* shape = tensors->ShapeOf(last.name + ".weight");
      shape != nullptr && !shape->empty() && shape->front() != 1) {
    return absl::UnimplementedError(Cat("it is a classifier with ", shape->front(),
                                        " labels, and a cross-encoder must have one"));
  }
  options.heads = {hidden, last};
  options.scores_pairs = true;
  ASSIGN_OR_RETURN(options.sigmoid, UsesSigmoid(config, sentence));
  return absl::OkStatus();
}

}  // namespace tercet
