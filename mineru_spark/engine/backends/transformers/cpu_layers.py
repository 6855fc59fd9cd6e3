"""Faster forms of a transformers model's layers on a CPU. They compute the same, up to rounding."""

import platform
from typing import Any

import torch

_MAX_PLAIN_TILES = 16
# Steers only the layout of the packed weights: any number of rows can be multiplied.
_USUAL_ROWS = 12


def tune_for_cpu(model: Any) -> None:
    """Replaces the model's layers in place, where this model and processor have a faster form."""
    encoder = model.model.vision_model if model.config.model_type == "idefics3" else None
    if encoder:
        _encode_tile_by_tile(encoder)
    # PyTorch itself gives the shorter types to oneDNN.
    if model.dtype != torch.float32 or platform.machine() != "x86_64" or not torch.backends.mkldnn.is_available():
        return
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            _pack(module)
    if encoder and encoder.config.hidden_act == "gelu_pytorch_tanh":
        for layer in encoder.encoder.layers:
            _fuse_gelu(layer.mlp)


def _pack(linear: Any) -> None:
    """Puts a layer's weights in oneDNN's layout once. Doing so for each product takes half of a decoding step."""
    packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _USUAL_ROWS)
    linear.weight = torch.nn.Parameter(packed, requires_grad=False)
    linear.forward = lambda rows: _product(linear, rows)


def _fuse_gelu(mlp: Any) -> None:
    """Makes an MLP compute its first layer and the GELU in one operation."""
    mlp.forward = lambda rows: mlp.fc2(_product(mlp.fc1, rows, "gelu", "tanh"))


def _product(linear: Any, rows: Any, activation: str = "none", variant: str = "") -> Any:
    """Applies a linear layer whose weights are packed, with an optional activation."""
    return torch.ops.mkldnn._linear_pointwise(rows, linear.weight, linear.bias, activation, [], variant)


def _encode_tile_by_tile(encoder: Any) -> None:
    """Makes the image encoder take one tile at a time, so that its work stays in the processor's cache.

    A tile of one plain colour is encoded only once.
    """
    encode = encoder.forward
    plain_tiles: dict[tuple[float, ...], Any] = {}

    def one(tile: Any, mask: Any, options: dict[str, Any]) -> Any:
        corner = tile[..., :1, :1]
        colour = tuple(corner.flatten().tolist()) if (tile == corner).all() and mask.all() else None
        if colour in plain_tiles:
            return plain_tiles[colour]
        encoded = encode(pixel_values=tile, patch_attention_mask=mask, **options)
        if colour and len(plain_tiles) < _MAX_PLAIN_TILES:
            plain_tiles[colour] = encoded
        return encoded

    def forward(pixel_values: Any, patch_attention_mask: Any, **options: Any) -> Any:
        tiles = [one(*pair, options) for pair in zip(pixel_values.split(1), patch_attention_mask.split(1), strict=True)]
        return type(tiles[0])(last_hidden_state=torch.cat([each.last_hidden_state for each in tiles]))

    encoder.forward = forward
