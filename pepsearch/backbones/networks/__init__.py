"""Backbones as Keras models. Importing this imports TensorFlow, so a server never does."""

import keras
from safetensors.numpy import load_file

from pepsearch import settings
from pepsearch.backbones.networks import classics, dinov2, inception
from pepsearch.backbones.registry import Backbone
from pepsearch.errors import BackboneError

_FEATURE_MAPS = {
    "resnet50": classics.resnet50,
    "vgg16": classics.vgg16,
    "densenet121": classics.densenet121,
    "mobilenet_v2": classics.mobilenet_v2,
    "inception_v3": inception.inception_v3,
    "inception_v4": inception.inception_v4,
}

KERAS_APPLICATIONS = {
    "vgg19": keras.applications.VGG19,
    "xception": keras.applications.Xception,
    "mobilenet": keras.applications.MobileNet,
}


def build(backbone: Backbone) -> keras.Model:
    """Normalised pixels in, one feature vector out, always with pretrained weights."""
    try:
        return _build(backbone)
    except Exception as error:  # Hubs, Keras and HDF5 share no error type.
        reason = (str(error).splitlines() or [type(error).__name__])[0][:200].rstrip(".")
        raise BackboneError(
            f"The weights of {backbone.title} could not be loaded ({reason}). {backbone.weights.remedy}"
        ) from error


def _build(backbone: Backbone) -> keras.Model:
    if backbone.weights.folder:
        return keras.saving.load_model(backbone.weights.checkpoint(), compile=False)
    shape = (backbone.size, backbone.size, 3)
    if application := KERAS_APPLICATIONS.get(backbone.name):
        local = backbone.weights.local
        if not local and settings.offline():
            raise BackboneError("PEPSEARCH_OFFLINE is set")
        weights = str(local) if local else "imagenet"
        return application(include_top=False, weights=weights, input_shape=shape, pooling="avg")
    tensors = load_file(backbone.weights.checkpoint())
    if backbone.name not in _FEATURE_MAPS:
        return dinov2.build(tensors, backbone.size)
    pixels = keras.Input(shape)
    feature_map = _FEATURE_MAPS[backbone.name](pixels, tensors)
    return keras.Model(pixels, keras.layers.GlobalAveragePooling2D()(feature_map))
