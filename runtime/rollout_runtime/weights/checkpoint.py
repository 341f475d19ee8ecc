"""Checks weights against the served model before an engine sees them.

vLLM loads as it reads. A folder without weights leaves an engine that passes its health check and dies on the next
request, and a missing tensor leaves old or uninitialised values in place.
"""

import functools
import json
import logging
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open

from rollout_runtime.errors import BadWeights

logger = logging.getLogger(__name__)

Shapes = Mapping[str, tuple[int, ...]]
INDEX = "model.safetensors.index.json"
_LAYER_NUMBER = re.compile(r"\blayers\.(\d+)\.")
_NOT_LOADED = re.compile(r"rotary_emb\.inv_freq$|\bmtp\b|\bmtp_layers\b")


def weight_files(folder: Path) -> list[Path]:
    """The safetensors files that vLLM would read."""
    if not folder.is_dir():
        raise BadWeights(f"{folder} is not a folder. Give the folder of a checkpoint that this host can read.")
    if not (folder / INDEX).exists():
        if files := sorted(folder.glob("*.safetensors")):
            return files
        raise BadWeights(f"{folder} holds no .safetensors file. Save the checkpoint in that format.")
    try:
        return [folder / name for name in sorted(set(json.loads((folder / INDEX).read_bytes())["weight_map"].values()))]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BadWeights(f"{folder / INDEX} is not a checkpoint's index ({error!r}). Save it again.") from error


def read_shapes(folder: Path) -> Shapes:
    """Reads headers only. safetensors checks each against the size of its file."""
    shapes: dict[str, tuple[int, ...]] = {}
    for path in weight_files(folder):
        try:
            with safe_open(path, framework="numpy") as file:
                in_file = {name: tuple(file.get_slice(name).get_shape()) for name in file.offset_keys()}
        except (OSError, SafetensorError) as error:
            raise BadWeights(f"{path} is missing, cut short or damaged ({error}). Save it again.") from error
        if twice := in_file.keys() & shapes.keys():
            raise BadWeights(f"{folder} holds {_some(twice)} twice. Remove the files of the older checkpoint.")
        shapes |= in_file
    return shapes


@dataclass(frozen=True)
class Layout:
    """The tensors of the checkpoint that an engine started from."""

    shapes: Shapes
    optional: frozenset[str]

    def check(self, shapes: Shapes, source: str) -> None:
        problems = []
        if missing := self.shapes.keys() - shapes.keys() - self.optional:
            problems.append(f"lacks {_some(missing)}")
        if unknown := shapes.keys() - self.shapes.keys() - self.optional:
            problems.append(f"has {_some(unknown)}, which the model does not")
        if misshapen := sorted(
            name for name in shapes.keys() & self.shapes.keys() if shapes[name] != self.shapes[name]
        ):
            first = misshapen[0]
            problems.append(f"has the wrong shape for {_some(misshapen)} ({shapes[first]}, not {self.shapes[first]})")
        if problems:
            raise BadWeights(f"{source} {' and '.join(problems)}. Send all the weights, named as in the checkpoint.")


def check_against_model(shapes: Shapes, model: str, source: str) -> None:
    if not shapes:
        raise BadWeights(f"{source} holds no tensors. Send all the model's weights.")
    try:
        layout = _layout(model)
    except (BadWeights, OSError, ImportError, ValueError) as error:
        logger.warning("Names and shapes in %s go unchecked, as %s cannot be read here: %s", source, model, error)
        return
    layout.check(shapes, source)


@functools.cache
def _layout(model: str) -> Layout:
    folder = Path(model) if Path(model).is_dir() else _downloaded(model)
    shapes = read_shapes(folder)
    config = json.loads((folder / "config.json").read_bytes())
    optional = {name for name in shapes if _is_outside_main_model(name, config.get("num_hidden_layers"))}
    if config.get("tie_word_embeddings", "lm_head.weight" not in shapes):
        optional.add("lm_head.weight")
    return Layout(shapes, frozenset(optional))


def _is_outside_main_model(name: str, layers: int | None) -> bool:
    """Draft layers for speculation and derived buffers: checkpoints carry them, and trainers often do not."""
    number = _LAYER_NUMBER.search(name)
    return bool(_NOT_LOADED.search(name) or (number and layers and int(number[1]) >= layers))


def _downloaded(model: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(model, "config.json", local_files_only=True)).parent


def _some(names: Collection[str]) -> str:
    shown = sorted(names)[:3]
    return ", ".join(shown) + (f" and {len(names) - len(shown)} more" if len(names) > len(shown) else "")
