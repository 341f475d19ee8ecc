"""A small Qwen3-VL with random weights, and what transformers makes of it."""

import base64
import io

import numpy as np
import torch
import transformers
from models import SHAPES, VOCABULARY, make_tokenizer
from PIL import Image

_START, _PLACEHOLDER, _END, _VIDEO = _SPECIAL = "<|vision_start|>", "<|image_pad|>", "<|vision_end|>", "<|video_pad|>"
IMAGE = _START + _PLACEHOLDER + _END


def picture(seed):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (64, 96 + 32 * seed, 3), dtype=np.uint8))


def as_base64(image):
    image.save(file := io.BytesIO(), format="PNG")
    return base64.b64encode(file.getvalue()).decode()


def as_url(image):
    return f"data:image/png;base64,{as_base64(image)}"


class VisionModel:
    def __init__(self, folder, seed):
        torch.manual_seed(seed)
        tokenizer = make_tokenizer()
        tokenizer.add_tokens(list(_SPECIAL), special_tokens=True)
        start, placeholder, end, video = tokenizer.convert_tokens_to_ids(list(_SPECIAL))
        rope = {"rope_type": "default", "rope_theta": 1e4, "mrope_section": [12, 10, 10], "mrope_interleaved": True}
        text = SHAPES["qwen3"] | {"vocab_size": VOCABULARY + len(_SPECIAL), "rope_parameters": rope}
        vision = {"hidden_size": 64, "intermediate_size": 64, "depth": 2, "num_heads": 2, "num_position_embeddings": 16}
        config = transformers.Qwen3VLConfig(
            text_config=text,
            vision_config=vision | {"out_hidden_size": text["hidden_size"], "deepstack_visual_indexes": [0]},
            image_token_id=placeholder,
            video_token_id=video,
            vision_start_token_id=start,
            vision_end_token_id=end,
        )
        sizes = {"patch_size": 16, "size": {"shortest_edge": 32 * 32, "longest_edge": 128 * 128}}
        self.processor = transformers.Qwen3VLProcessor(
            transformers.Qwen2VLImageProcessor(**sizes), tokenizer, transformers.Qwen3VLVideoProcessor(**sizes)
        )
        self.model = transformers.Qwen3VLForConditionalGeneration(config).eval()
        self.folder = folder
        self.model.save_pretrained(folder)
        self.processor.save_pretrained(folder)

    def token_ids(self, text, images):
        """With each placeholder repeated, as a trainer has them."""
        return self.processor(text=text, images=images, return_tensors="pt")["input_ids"][0].tolist()

    def logprobs(self, token_ids, images):
        """Of each token but the first."""
        tokens, pixels = torch.tensor([token_ids]), self.processor.image_processor(images, return_tensors="pt")
        is_image = (tokens == self.model.config.image_token_id).int()
        with torch.no_grad():
            rows = self.model(tokens, mm_token_type_ids=is_image, **pixels).logits[0, :-1].log_softmax(-1)
        return rows[range(len(rows)), token_ids[1:]].tolist()
