"""ResNet50, VGG16, DenseNet121 and MobileNetV2, up to their last feature map."""

from typing import Any

from keras import layers

from pepsearch.backbones.networks.convolutions import Tensors, convolve, convolve_depthwise, normalise, relu


def resnet50(x: Any, tensors: Tensors) -> Any:
    x = _stem(x, tensors, "conv1", "bn1")
    for stage, depth in enumerate((3, 4, 6, 3), start=1):
        for block in range(depth):
            name = f"layer{stage}.{block}"
            stride = 2 if stage > 1 and block == 0 else 1
            y = x
            for step in (1, 2, 3):
                y = convolve(y, tensors, f"{name}.conv{step}", stride if step == 2 else 1)
                y = normalise(y, tensors, f"{name}.bn{step}")
                y = relu(y) if step < 3 else y
            if block == 0:
                x = convolve(x, tensors, f"{name}.downsample.0", stride, pad=False)
                x = normalise(x, tensors, f"{name}.downsample.1")
            x = relu(x + y)
    return x


def vgg16(x: Any, tensors: Tensors) -> Any:
    for stage in ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28)):
        for position in stage:
            x = relu(convolve(x, tensors, f"features.{position}"))
        x = layers.MaxPooling2D(2)(x)
    return x


def densenet121(x: Any, tensors: Tensors) -> Any:
    def unit(x: Any, name: str, step: str = "") -> Any:
        return convolve(relu(normalise(x, tensors, f"{name}.norm{step}")), tensors, f"{name}.conv{step}")

    x = _stem(x, tensors, "features.conv0", "features.norm0")
    for stage, depth in enumerate((6, 12, 24, 16), start=1):
        for layer in range(1, depth + 1):
            name = f"features.denseblock{stage}.denselayer{layer}"
            x = layers.concatenate([x, unit(unit(x, name, "1"), name, "2")])
        if stage < 4:
            x = layers.AveragePooling2D(2)(unit(x, f"features.transition{stage}"))
    return relu(normalise(x, tensors, "features.norm5"))


def mobilenet_v2(x: Any, tensors: Tensors) -> Any:
    def activate(x: Any, norm: str) -> Any:
        return relu(normalise(x, tensors, norm), most=6)

    x = activate(convolve(x, tensors, "conv_stem", stride=2), "bn1")
    x = activate(convolve_depthwise(x, tensors, "blocks.0.0.conv_dw", 1), "blocks.0.0.bn1")
    x = normalise(convolve(x, tensors, "blocks.0.0.conv_pw"), tensors, "blocks.0.0.bn2")
    for stage, (depth, stride) in enumerate(((2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1)), start=1):
        for block in range(depth):
            name = f"blocks.{stage}.{block}"
            y = activate(convolve(x, tensors, f"{name}.conv_pw"), f"{name}.bn1")
            y = activate(convolve_depthwise(y, tensors, f"{name}.conv_dw", 1 if block else stride), f"{name}.bn2")
            y = normalise(convolve(y, tensors, f"{name}.conv_pwl"), tensors, f"{name}.bn3")
            x = x + y if block else y
    return activate(convolve(x, tensors, "conv_head"), "bn2")


def _stem(x: Any, tensors: Tensors, convolution: str, norm: str) -> Any:
    x = relu(normalise(convolve(x, tensors, convolution, stride=2), tensors, norm))
    return layers.MaxPooling2D(3, strides=2)(layers.ZeroPadding2D(1)(x))
