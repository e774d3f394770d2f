"""Azlou and Bah's transfer-learning experiments, on any library. `train.train` is the way in."""
