"""Keras to LiteRT. It runs as a process of its own, which takes TensorFlow's memory with it when it ends."""

import sys
from pathlib import Path

import keras
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from pepsearch.backbones import fine_tuned, model_file, networks, registry
from pepsearch.errors import BackboneError


def to_litert(model: keras.Model, int8: bool) -> bytes:
    one_image = tf.TensorSpec((1, *model.input_shape[1:]))
    graph = tf.function(lambda x: model(x, training=False), autograph=False).get_concrete_function(one_image)
    converter = tf.lite.TFLiteConverter.from_concrete_functions([convert_variables_to_constants_v2(graph)])
    converter.optimizations = [tf.lite.Optimize.DEFAULT] if int8 else []
    return bytes(converter.convert())


def main(destination: str, name: str, folder: str) -> None:
    backbone = fine_tuned.load(Path(folder)) if folder else registry.find(name)
    try:
        model_file.save(Path(destination), to_litert(networks.build(backbone), backbone.int8))
    except (BackboneError, OSError) as error:
        print(error)
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
