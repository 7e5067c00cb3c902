"""Segment Anything (ViT-B) and MedSAM, the slow second opinion. Needs the `train` extra."""

import pickle
import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file
from segment_anything import sam_model_registry
from torch.nn import functional

from models.segmentation.sam_prompt import KINDS, WHOLE_PHOTO, Place, Prompt, SamWeights
from models.subject import Labels, Pixels, Square
from resources.language import UserError, text

FULL_SIDE = 1024
CLOSE_SIDE = 448  # enough for a cut that the subject fills, and five times quicker
_PATCH = 16
_UNREADABLE = (OSError, RuntimeError, EOFError, AttributeError, KeyError, pickle.PickleError, SafetensorError)
_HUB_FILES = {
    "sam": ("facebook/sam-vit-base", "model.safetensors"),
    "medsam": ("wanglab/medsam-vit-base", "pytorch_model.bin"),
}

# The hub's copy has transformers' names for the weights; MedSAM and Meta's own have segment-anything's.
_RENAMES = (
    (r"^vision_encoder\.layers", "image_encoder.blocks"),
    (r"^vision_encoder", "image_encoder"),
    (r"patch_embed\.projection", "patch_embed.proj"),
    (r"neck\.conv1", "neck.0"),
    (r"neck\.layer_norm1", "neck.1"),
    (r"neck\.conv2", "neck.2"),
    (r"neck\.layer_norm2", "neck.3"),
    (r"mask_embed\.conv1", "mask_downscaling.0"),
    (r"mask_embed\.layer_norm1", "mask_downscaling.1"),
    (r"mask_embed\.conv2", "mask_downscaling.3"),
    (r"mask_embed\.layer_norm2", "mask_downscaling.4"),
    (r"mask_embed\.conv3", "mask_downscaling.6"),
    (r"point_embed\.", "point_embeddings."),
    (r"^prompt_encoder\.not_a_point_embeddings", "prompt_encoder.not_a_point_embed"),
    (r"upscale_conv1", "output_upscaling.0"),
    (r"upscale_layer_norm", "output_upscaling.1"),
    (r"upscale_conv2", "output_upscaling.3"),
    (r"\.layer_norm", ".norm"),
    (r"((?:mlps\.\d|prediction_head))\.layers\.0", r"\1.layers.1"),
    (r"\.proj_in", ".layers.0"),
    (r"\.proj_out", ".layers.2"),
    (r"^.*positional_embedding", "prompt_encoder.pe_layer.positional_encoding_gaussian_matrix"),
)


@dataclass(frozen=True)
class ImageEmbedding:
    embedding: torch.Tensor
    square: Square  # the part of the photo that was encoded
    size: tuple[int, int]  # the photo's width and height


class Sam:
    """For one thread at a time."""

    def __init__(self, weights: SamWeights) -> None:
        self._kind = weights.kind
        path = weights.file or _from_hub(weights)
        self._model = sam_model_registry["vit_b"]().eval()
        try:
            self._model.load_state_dict(_read_weights(path))
        except _UNREADABLE:
            raise UserError(
                text("{path} is missing, or is not the ViT-B weights of SAM or MedSAM.", path=str(path))
            ) from None
        self._positions = self._model.image_encoder.pos_embed.detach().permute(0, 3, 1, 2)

    @torch.inference_mode()
    def encode(self, rgb: Pixels, square: Square = WHOLE_PHOTO) -> ImageEmbedding:
        """The slow step. MedSAM was tuned at full size only, so it always gets that."""
        side = CLOSE_SIDE if self._kind == "sam" and square != WHOLE_PHOTO else FULL_SIDE
        rows, columns = rgb.shape[:2]
        if square == WHOLE_PHOTO and self._kind == "sam":  # SAM pads to a square, and MedSAM stretches
            square = Square(0, 0, max(rows, columns) / columns, max(rows, columns) / rows)
        pixels = torch.from_numpy(square.cut(rgb, side)).permute(2, 0, 1).float()[None]
        if self._kind == "sam":
            pixels = (pixels - self._model.pixel_mean) / self._model.pixel_std
        else:
            pixels = (pixels - pixels.min()) / (pixels.max() - pixels.min()).clamp(min=1)
        positions = functional.interpolate(self._positions, (side // _PATCH,) * 2, mode="bicubic")
        encoder = self._model.image_encoder
        encoder.pos_embed = torch.nn.Parameter(positions.permute(0, 2, 3, 1), requires_grad=False)
        return ImageEmbedding(encoder(pixels), square, (columns, rows))

    @torch.inference_mode()
    def mask(self, encoded: ImageEmbedding, prompt: Prompt) -> Labels:
        """What the prompt points at, over the whole photo."""
        square, grid = encoded.square, encoded.embedding.shape[-1]
        prompts, side = self._model.prompt_encoder, grid * _PATCH
        prompts.image_embedding_size, prompts.input_image_size = (grid, grid), (side, side)

        def in_cut(places: tuple[Place, ...]) -> torch.Tensor:
            offsets = np.reshape(places, (-1, 2)) - (square.left, square.top)
            return torch.tensor(offsets / (square.width, square.height) * side).float()[None]

        signs = torch.tensor([[1] * len(prompt.inside) + [0] * len(prompt.outside)])
        points = (in_cut(prompt.inside + prompt.outside), signs) if signs.numel() else None
        box = in_cut(prompt.box).sort(dim=1).values.flatten(1) if prompt.box else None
        ambiguous = box is None and signs.numel() == 1  # a lone point may mean a part or the whole
        sparse, dense = prompts(points, box, None)
        logits, scores = self._model.mask_decoder(
            encoded.embedding, prompts.get_dense_pe(), sparse, dense, ambiguous
        )
        smooth = cv2.resize(logits[0, scores[0].argmax()].numpy(), (side, side))
        inside = cv2.medianBlur((smooth > 0).view(np.uint8) * np.uint8(255), 7)  # it frays where it is dark
        return (square.paste(inside, encoded.size, smooth=True) > 127).view(np.uint8)


def _from_hub(weights: SamWeights) -> Path:
    """The hub is asked only once: after that, nothing leaves the machine."""
    source = _HUB_FILES[weights.kind]
    if isinstance(cached := try_to_load_from_cache(*source), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(*source))
    except OSError:
        raise UserError(
            text(
                "{model} could not be fetched from the model hub. Choose a file of its weights instead.",
                model=KINDS[weights.kind],
            )
        ) from None


def _read_weights(path: Path) -> dict[str, torch.Tensor]:
    safe = path.suffix == ".safetensors"
    tensors = load_file(path) if safe else torch.load(path, map_location="cpu", weights_only=True)
    if not any(name.startswith("vision_encoder") for name in tensors):
        return tensors
    renamed = {}
    for name, tensor in tensors.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        renamed[name] = tensor
    return renamed
