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

from rollout_runtime.engine import Engine
from rollout_runtime.errors import BadWeights

logger = logging.getLogger(__name__)

Shapes = Mapping[str, tuple[int, ...]]
INDEX = "model.safetensors.index.json"
PULL_STATE = Path(".weight_sync/state.json")
"""In a folder that versions are pulled into. It is absent while the weights change."""
_LAYER_NUMBER = re.compile(r"\blayers\.(\d+)\.")
_NOT_LOADED = re.compile(r"rotary_emb\.inv_freq$|\bmtp\b|\bmtp_layers\b")
_ENCODER = re.compile(r"\b(?:visual|vision_tower|vision_model|audio_tower|multi_modal_projector)\.")
_FUSED_EXPERTS = re.compile(r"(.*\.experts)\.(gate_up_proj|down_proj)")
_IN_A_JOINED_LAYER = re.compile(r"\.(?:\w*proj\w*|w[123qkv])(?:\.(?:weight\w*|bias))?$")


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
    unused: frozenset[str]
    """Those that the engine may not load at all."""
    frozen: frozenset[str]
    """Those of an encoder for images or sound. Training on text leaves them out, and the engine keeps what it has."""

    def check(self, shapes: Shapes, source: str, *, keeps_old_weights: bool = True) -> None:
        shapes = self._as_in_checkpoint(shapes)
        problems = []
        optional = self.unused | (self.frozen if keeps_old_weights and self.frozen.isdisjoint(shapes) else frozenset())
        if missing := self.shapes.keys() - shapes.keys() - optional:
            problems.append(f"lacks {_some(missing)}")
        if unknown := shapes.keys() - self.shapes.keys() - self.unused:
            problems.append(f"has {_some(unknown)}, which the model does not")
        if misshapen := sorted(
            name for name in shapes.keys() & self.shapes.keys() if shapes[name] != self.shapes[name]
        ):
            first = misshapen[0]
            problems.append(f"has the wrong shape for {_some(misshapen)} ({shapes[first]}, not {self.shapes[first]})")
        if problems:
            raise BadWeights(f"{source} {' and '.join(problems)}. Send all the weights, named as in the checkpoint.")

    def lacking_beside(self, shapes: Shapes) -> set[str]:
        """What must come with these tensors. vLLM joins sibling modules, and leaves an absent one uninitialised."""
        names = self._as_in_checkpoint(shapes).keys()
        parents = set(map(_parent, filter(_IN_A_JOINED_LAYER.search, names & self.shapes.keys())))
        return {name for parent in parents for name in self._siblings.get(parent, ())} - names

    def names_among(self, shapes: Shapes) -> set[str]:
        """The checkpoint's names for these tensors, less those that the engine may not load."""
        return (self._as_in_checkpoint(shapes).keys() & self.shapes.keys()) - self.unused

    def misshapen_among(self, shapes: Shapes) -> set[str]:
        """vLLM cuts a tensor that is too large. Scales are left out, as a single one comes in several shapes."""
        return {
            name
            for name, shape in self._as_in_checkpoint(shapes).items()
            if name.endswith((".weight", ".bias")) and shape != self.shapes.get(name, shape)
        }

    @functools.cached_property
    def _siblings(self) -> Mapping[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.shapes:
            if _IN_A_JOINED_LAYER.search(name) and not _NOT_LOADED.search(name):
                found.setdefault(_parent(name), []).append(name)
        return found

    def _as_in_checkpoint(self, shapes: Shapes) -> Shapes:
        """transformers keeps a layer's experts in two tensors, and saves them one by one. vLLM takes either."""
        found: dict[str, tuple[int, ...]] = {}
        for name, shape in shapes.items():
            fused = _FUSED_EXPERTS.fullmatch(name)
            if not fused or name in self.shapes or len(shape) != 3:
                found[name] = shape
                continue
            parts = ("down_proj",) if fused[2] == "down_proj" else ("gate_proj", "up_proj")
            names = (f"{fused[1]}.{expert}.{part}.weight" for expert in range(shape[0]) for part in parts)
            found |= dict.fromkeys(names, (shape[1] // len(parts), shape[2]))
        return found


def _parent(name: str) -> str:
    """Of the tensor's module. All the experts of a layer have one."""
    return name.partition(".experts.")[0] + ".experts" if ".experts." in name else name.rsplit(".", 2)[0]


def require_finished_pull(folder: Path) -> None:
    if (folder / PULL_STATE).parent.is_dir() and not (folder / PULL_STATE).exists():
        raise BadWeights(f"The last pull into {folder} did not finish. Pull again.")


def check_against_engine(shapes: Shapes, engine: Engine, source: str) -> None:
    check_against_model(shapes, engine.model(), source, keeps_old_weights=not engine.metrics().weights_discarded)


def check_against_model(shapes: Shapes, model: str, source: str, *, keeps_old_weights: bool = True) -> None:
    if not shapes:
        raise BadWeights(f"{source} holds no tensors. Send all the model's weights.")
    if layout := layout_of(model, source):
        layout.check(shapes, source, keeps_old_weights=keeps_old_weights)


def layout_of(model: str, source: str) -> Layout | None:
    try:
        return _layout(model)
    except (BadWeights, OSError, ImportError, ValueError) as error:
        logger.warning("Names and shapes in %s go unchecked, as %s cannot be read here: %s", source, model, error)
        return None


@functools.cache
def _layout(model: str) -> Layout:
    folder = folder_of(model)
    shapes = read_shapes(folder)
    config = json.loads((folder / "config.json").read_bytes())
    unused = {name for name in shapes if _is_outside_main_model(name, config.get("num_hidden_layers"))}
    if config.get("tie_word_embeddings", "lm_head.weight" not in shapes):
        unused.add("lm_head.weight")
    return Layout(shapes, frozenset(unused), frozenset(filter(_ENCODER.search, shapes)))


def _is_outside_main_model(name: str, layers: int | None) -> bool:
    """Draft layers for speculation and derived buffers: checkpoints carry them, and trainers often do not."""
    number = _LAYER_NUMBER.search(name)
    return bool(_NOT_LOADED.search(name) or (number and layers and int(number[1]) >= layers))


def folder_of(model: str) -> Path:
    """`model` is a folder, or the name of a model that was downloaded."""
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(model, "config.json", local_files_only=True)).parent


def _some(names: Collection[str]) -> str:
    shown = sorted(names)[:3]
    return ", ".join(shown) + (f" and {len(names) - len(shown)} more" if len(names) > len(shown) else "")
