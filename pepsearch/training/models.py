"""The paper's networks."""

import keras
from keras import layers

_DROPOUT = 0.3


def basic_cnn(classes: int, size: int = 224) -> keras.Model:
    """Table 2. The paper gives no rate for this network's dropout, so it has the MLP's."""
    stack = [keras.Input((size, size, 3))]
    stack += [layers.Conv2D(16, 3, padding="same", activation="relu", kernel_initializer="he_normal") for _ in range(2)]
    for filters in (64, 128, 128):
        stack += [layers.MaxPooling2D(), layers.Conv2D(filters, 3, padding="same", activation="relu")]
    return keras.Sequential([*stack, layers.MaxPooling2D(), layers.Flatten(), *_dense((512, 512), classes)])


def mlp(features: int, classes: int) -> keras.Model:
    """The classifier of Table 3."""
    return keras.Sequential([keras.Input((features,)), *_dense((1024, 512, 512), classes)])


def under_mlp(backbone: keras.Model, classes: int) -> keras.Model:
    for layer in batch_norms(backbone):
        layer.momentum = 0.9  # At Keras's 0.99, validation would use the statistics of much older weights.
    return keras.Sequential([keras.Input(backbone.input_shape[1:]), backbone, mlp(backbone.output_shape[-1], classes)])


def batch_norms(model: keras.Model) -> list[layers.BatchNormalization]:
    nested = [norm for layer in model.layers if isinstance(layer, keras.Model) for norm in batch_norms(layer)]
    return nested + [layer for layer in model.layers if isinstance(layer, layers.BatchNormalization)]


def _dense(widths: tuple[int, ...], classes: int) -> list[keras.Layer]:
    hidden = [layer for width in widths for layer in (layers.Dense(width, "relu"), layers.Dropout(_DROPOUT))]
    return [*hidden, layers.Dense(classes, "softmax")]
