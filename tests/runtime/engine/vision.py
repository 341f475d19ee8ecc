"""A small LLaVA with random weights, and what transformers makes of it."""

import base64
import io

import numpy as np
import torch
import transformers
from models import SHAPES, VOCABULARY, make_tokenizer
from PIL import Image

IMAGE = "<image>"
_SIDE, _PATCH = 32, 8


def picture(seed):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (40, 40, 3), dtype=np.uint8))


def as_base64(image):
    image.save(file := io.BytesIO(), format="PNG")
    return base64.b64encode(file.getvalue()).decode()


def as_url(image):
    return f"data:image/png;base64,{as_base64(image)}"


class VisionModel:
    def __init__(self, folder, seed):
        torch.manual_seed(seed)
        tokenizer = make_tokenizer()
        tokenizer.add_tokens([IMAGE], special_tokens=True)
        sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
        config = transformers.LlavaConfig(
            vision_config=transformers.CLIPVisionConfig(
                image_size=_SIDE, patch_size=_PATCH, hidden_act="relu", **sizes
            ),
            text_config=transformers.LlamaConfig(**SHAPES["qwen3"] | {"vocab_size": VOCABULARY + 1}),
            image_token_index=VOCABULARY,
            projector_hidden_act="relu",
        )
        square = {"size": {"shortest_edge": _SIDE}, "crop_size": {"height": _SIDE, "width": _SIDE}}
        self.processor = transformers.LlavaProcessor(
            transformers.CLIPImageProcessorPil(**square),
            tokenizer,
            patch_size=_PATCH,
            vision_feature_select_strategy="default",
            num_additional_image_tokens=1,
        )
        self.model = transformers.LlavaForConditionalGeneration(config).eval()
        self.folder = folder
        self.model.save_pretrained(folder)
        self.processor.save_pretrained(folder)

    def token_ids(self, text, images):
        """With each placeholder repeated, as a trainer has them."""
        return self.processor(text=text, images=images, return_tensors="pt")["input_ids"][0].tolist()

    def logprobs(self, token_ids, images):
        """Of each token but the first."""
        pixels = self.processor.image_processor(images, return_tensors="pt")["pixel_values"]
        with torch.no_grad():
            rows = self.model(torch.tensor([token_ids]), pixel_values=pixels).logits[0, :-1].log_softmax(-1)
        return rows[range(len(rows)), token_ids[1:]].tolist()
