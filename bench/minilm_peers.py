"""MiniLM in the usual runtimes. Each peer is a function from padded ids and their mask to token vectors."""

import os

os.environ["CI"] = "true"  # Which turns off OpenVINO's telemetry.

import nncf  # noqa: E402
import numpy as np  # noqa: E402
import onnx  # noqa: E402
import onnxruntime  # noqa: E402
import openvino  # noqa: E402
import torch  # noqa: E402
from huggingface_hub import hf_hub_download  # noqa: E402
from onnxruntime.quantization import quantize_dynamic  # noqa: E402
from onnxruntime.transformers.optimizer import optimize_model  # noqa: E402
from transformers import AutoModel  # noqa: E402

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CORES = len(os.sched_getaffinity(0))


def feed(ids, mask):
    return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}


def pytorch(model, threads):
    def run(ids, mask):
        torch.set_num_threads(threads)
        with torch.inference_mode():
            return model(torch.from_numpy(ids), torch.from_numpy(mask))[0].numpy()

    return lambda: run


def onnx_runtime(path, threads):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options)
    return lambda: lambda ids, mask: session.run(None, feed(ids, mask))[0]


def open_vino(model, threads):
    # Left alone, it would compute in bf16 where the processor has it.
    settings = {"INFERENCE_PRECISION_HINT": "f32", "NUM_STREAMS": CORES // threads, "INFERENCE_NUM_THREADS": CORES}
    compiled = openvino.Core().compile_model(model, "CPU", settings)

    def for_one_thread():
        request = compiled.create_infer_request()

        def run(ids, mask):
            if threads == CORES:
                return request.infer(feed(ids, mask))[0]
            request.start_async(feed(ids, mask))
            request.wait()
            return request.get_output_tensor(0).data

        return run

    return for_one_thread


def peers(folder, int8, calibration):
    """Yields a name, how many threads should call it, and what makes each of them its function."""
    plain = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    fused = str(folder / "fused.onnx")
    optimize_model(plain, "bert", num_heads=12, hidden_size=384).save_model_to_file(fused)
    vino = openvino.Core().read_model(plain)
    if int8:
        rounded = str(folder / "int8.onnx")
        quantize_dynamic(fused, rounded, per_channel=True, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})
        samples = nncf.Dataset([feed(*batch) for batch in calibration])
        vino = nncf.quantize(vino, samples, model_type=nncf.ModelType.TRANSFORMER, subset_size=len(calibration))
        models = {"ONNX Runtime": (onnx_runtime, rounded), "OpenVINO": (open_vino, vino)}
    else:
        models = {"PyTorch": (pytorch, AutoModel.from_pretrained(MINILM).eval())}
        models |= {"ONNX Runtime": (onnx_runtime, fused), "OpenVINO": (open_vino, vino)}
    for name, (start, model) in models.items():
        for threads in {1, CORES}:
            yield name, CORES // threads, start(model, threads)
