"""A static model of the usual shape, saved by model2vec: MiniLM's own word vectors, cut to 256 dimensions."""

from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def write_static_model(folder):
    table = load_file(hf_hub_download(MINILM, "model.safetensors"))["embeddings.word_embeddings.weight"]
    tokenizer = Tokenizer.from_file(hf_hub_download(MINILM, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    StaticModel(table[:, :256].copy(), tokenizer, normalize=True).save_pretrained(folder)
    return str(folder)
