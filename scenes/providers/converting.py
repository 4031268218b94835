"""Convert small Hugging Face models to GGUF for llama-server, without torch.

python -m scenes.providers.converting MODEL FILE
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

BERT_HEAD = {"pooler.dense": "cls", "classifier": "cls.output"}
QUANTISED = gguf.GGMLQuantizationType.Q8_0


def convert(model, destination):
    """`model` is a SmolLM2 chat model, or a BERT cross-encoder for `llama-server --reranking`."""
    config = read_json(download(model, "config.json"))
    writer = gguf.GGUFWriter(destination, config["model_type"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    add_model = {"bert": add_bert, "llama": add_llama}[config["model_type"]]
    add_model(writer, model, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_bert(writer, model, config):
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_causal_attention(False)
    add_word_pieces(writer, download(model, "vocab.txt").read_text("utf-8").rstrip("\n").split("\n"))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for key, tensor in read_weights(model):
        layer, _, kind = key.removeprefix("bert.").rpartition(".")
        writer.add_tensor(f"{BERT_HEAD.get(layer) or names.get_name(layer)}.{kind}", tensor)


def add_word_pieces(writer, words):
    special = {word for word in words if word.startswith("[") and word.endswith("]")}

    def respell(word):
        # WordPiece marks a word's later pieces with ##; llama.cpp marks its first piece instead.
        if word in special:
            return word
        return word[2:] if word.startswith("##") else f"▁{word}"

    writer.add_tokenizer_model("bert")
    writer.add_token_list([respell(word) for word in words])
    writer.add_token_types([token_type(word in special) for word in words])
    writer.add_bos_token_id(words.index("[CLS]"))
    writer.add_eos_token_id(words.index("[SEP]"))
    writer.add_sep_token_id(words.index("[SEP]"))
    writer.add_unk_token_id(words.index("[UNK]"))


def add_llama(writer, model, config):
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // heads["q_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_byte_pairs(writer, model, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, tensor in read_weights(model):
        name = names.get_name(key, try_suffixes=(".weight",))
        layer = key.split(".")[-2]
        if layer in heads:  # llama.cpp interleaves the two halves of each rotary head.
            halves = tensor.reshape(heads[layer], 2, -1, tensor.shape[1])
            tensor = halves.swapaxes(1, 2).reshape(tensor.shape)
        if tensor.ndim == 1:
            writer.add_tensor(name, tensor)
        else:
            writer.add_tensor(name, gguf.quants.quantize(tensor, QUANTISED), raw_dtype=QUANTISED)


def add_byte_pairs(writer, model, config):
    tokenizer = read_json(download(model, "tokenizer.json"))
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    merges = [merge if isinstance(merge, str) else " ".join(merge) for merge in tokenizer["model"]["merges"]]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([token_type(number in special) for number in range(len(vocabulary))])
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(read_json(download(model, "tokenizer_config.json"))["chat_template"])


def token_type(is_special):
    return gguf.TokenType.CONTROL if is_special else gguf.TokenType.NORMAL


def download(model, name):
    # One file at a time, as some mirrors of the hub serve a model's files but no listing of them.
    return Path(hf_hub_download(model, name))


def read_json(path):
    return json.loads(path.read_bytes())


def read_weights(model):
    """Each tensor of floats in the safetensors file, as float32. numpy has no bfloat16, so no library reads it."""
    data = download(model, "model.safetensors").read_bytes()
    header_end = 8 + int.from_bytes(data[:8], "little")
    for key, entry in json.loads(data[8:header_end]).items():
        if entry.get("dtype") not in ("F32", "BF16"):
            continue
        start, end = (header_end + offset for offset in entry["data_offsets"])
        if entry["dtype"] == "F32":
            values = np.frombuffer(data[start:end], np.float32)
        else:
            upper_halves = np.frombuffer(data[start:end], np.uint16)
            values = (upper_halves.astype(np.uint32) << 16).view(np.float32)
        yield key, values.reshape(entry["shape"])


if __name__ == "__main__":
    convert(*sys.argv[1:])
