"""Convert a BERT cross-encoder for `llama-server --reranking`, without torch. Arguments: the model's name, a file."""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

HEAD = {"pooler.dense": "cls", "classifier": "cls.output"}


def add_shape(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_causal_attention(False)


def add_vocabulary(writer, words):
    # WordPiece marks a word's later pieces with ##; llama.cpp marks its first piece instead.
    special = {word for word in words if word.startswith("[") and word.endswith("]")}
    writer.add_tokenizer_model("bert")
    writer.add_token_list([w if w in special else w[2:] if w.startswith("##") else f"▁{w}" for w in words])
    writer.add_token_types([gguf.TokenType.CONTROL if w in special else gguf.TokenType.NORMAL for w in words])
    writer.add_bos_token_id(words.index("[CLS]"))
    writer.add_eos_token_id(words.index("[SEP]"))
    writer.add_sep_token_id(words.index("[SEP]"))
    writer.add_unk_token_id(words.index("[UNK]"))


def add_tensors(writer, safetensors, layers):
    header_end = 8 + int.from_bytes(safetensors[:8], "little")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, layers)
    for key, entry in json.loads(safetensors[8:header_end]).items():
        if entry.get("dtype") == "F32":
            start, end = (header_end + offset for offset in entry["data_offsets"])
            layer, _, kind = key.removeprefix("bert.").rpartition(".")
            tensor = np.frombuffer(safetensors[start:end], np.float32).reshape(entry["shape"])
            writer.add_tensor(f"{HEAD.get(layer) or names.get_name(layer)}.{kind}", tensor)


def convert(model, destination):
    source = Path(snapshot_download(model, allow_patterns=["config.json", "vocab.txt", "model.safetensors"]))
    config = json.loads((source / "config.json").read_bytes())
    writer = gguf.GGUFWriter(destination, "bert")
    add_shape(writer, config)
    add_vocabulary(writer, (source / "vocab.txt").read_text("utf-8").rstrip("\n").split("\n"))
    add_tensors(writer, (source / "model.safetensors").read_bytes(), config["num_hidden_layers"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    convert(*sys.argv[1:])
