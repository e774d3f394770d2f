"""Keras layers filled from a timm checkpoint, padded as PyTorch pads."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from keras import layers

Tensors = Mapping[str, np.ndarray]


def convolve(x: Any, tensors: Tensors, name: str, stride: int = 1, pad: bool = True) -> Any:
    kernel = tensors[f"{name}.weight"].transpose(2, 3, 1, 0)
    bias = [tensors[f"{name}.bias"]] if f"{name}.bias" in tensors else []
    if pad and stride > 1:
        # Keras's "same" pads a strided layer on one side only, which shifts every feature.
        x = layers.ZeroPadding2D(len(kernel) // 2)(x)
    layer = layers.Conv2D(
        kernel.shape[-1],
        kernel.shape[:2],
        strides=stride,
        padding="same" if pad and stride == 1 else "valid",
        use_bias=bool(bias),
        kernel_initializer="zeros",
    )
    x = layer(x)
    layer.set_weights([kernel, *bias])
    return x


def convolve_depthwise(x: Any, tensors: Tensors, name: str, stride: int) -> Any:
    kernel = tensors[f"{name}.weight"].transpose(2, 3, 0, 1)
    if stride > 1:
        x = layers.ZeroPadding2D(len(kernel) // 2)(x)
    layer = layers.DepthwiseConv2D(len(kernel), stride, "valid" if stride > 1 else "same", use_bias=False)
    x = layer(x)
    layer.set_weights([kernel])
    return x


def normalise(x: Any, tensors: Tensors, name: str, epsilon: float = 1e-5) -> Any:
    layer = layers.BatchNormalization(epsilon=epsilon)
    x = layer(x)
    layer.set_weights([tensors[f"{name}.{p}"] for p in ("weight", "bias", "running_mean", "running_var")])
    return x


def relu(x: Any, most: float | None = None) -> Any:
    return layers.ReLU(most)(x)
