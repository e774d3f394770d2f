"""Fitting a Keras classifier an epoch at a time, so that a run can stop anywhere and resume to the same result."""

import json
import math
import time

import keras
import numpy as np

from pepsearch.errors import PepSearchError
from pepsearch.progress import tracked
from pepsearch.search import arrays
from pepsearch.training import models, runs
from pepsearch.training.trial import Inputs, Outcome, Trial

BATCH = 32


def fit(trial: Trial, model: keras.Model, inputs: Inputs, rate: float = 1e-3) -> Outcome:
    """Adam, warming up to `rate` and falling to nothing. The last epoch is kept, so validation never steers a fit."""
    split, epochs = trial.split, trial.plan.epochs or 1
    steps = epochs * math.ceil(len(split.train) / BATCH)
    schedule = keras.optimizers.schedules.CosineDecay(rate / 10, steps, warmup_target=rate, warmup_steps=steps // 20)
    model.compile(keras.optimizers.Adam(schedule), "sparse_categorical_crossentropy", metrics=["accuracy"])
    model.optimizer.build(model.trainable_variables)
    state, checkpoint = [*model.variables, *model.optimizer.variables], trial.folder / runs.CHECKPOINT
    curves = []
    if (saved := arrays.load(checkpoint)) and saved["key"] == trial.key:
        for position, variable in enumerate(state):
            variable.assign(saved[str(position)])
        curves = json.loads(saved["curves"].item())
        trial.earlier_s += sum(point["seconds"] for point in curves)

    for epoch in range(len(curves) + 1, epochs + 1):
        started, random = time.monotonic(), np.random.default_rng([trial.plan.seed, epoch])
        totals = np.zeros(2)
        for rows in tracked(batches(random.permutation(split.train)), f"Epoch {epoch} of {epochs}", trial.progress):
            model.reset_metrics()
            totals += len(rows) * np.array(model.train_on_batch(inputs(rows, random), split.labels[rows]))
        if not np.isfinite(totals).all():
            raise PepSearchError(f"Training diverged in epoch {epoch}. Try another seed or backbone.")
        if epoch == epochs:
            _settle_statistics(trial, model, inputs, random)
        loss, accuracy = (totals / len(split.train)).round(4).tolist()
        checked = scored(predict(trial, model, inputs, split.validation), split.labels[split.validation], "validation_")
        seconds = round(time.monotonic() - started, 1)
        curves.append({"epoch": epoch, "loss": loss, "accuracy": accuracy, **checked, "seconds": seconds})
        values = {str(position): variable.numpy() for position, variable in enumerate(state)}
        arrays.write(checkpoint, values | {"key": trial.key, "curves": json.dumps(curves)})

    trained = sum(math.prod(variable.shape) for variable in model.trainable_weights)
    parameters = {"trained": trained, "frozen": model.count_params() - trained}
    return Outcome(predict(trial, model, inputs, split.test), curves, parameters)


def _settle_statistics(trial: Trial, model: keras.Model, inputs: Inputs, random: np.random.Generator) -> None:
    """Measure batch normalisation's statistics on the final weights. Its running ones lag, and ruin a short run."""
    if norms := models.batch_norms(model):
        sample = batches(random.permutation(trial.split.train)[: 20 * BATCH])
        for seen, rows in enumerate(tracked(sample, "Settling the network", trial.progress)):
            for layer in norms:
                layer.momentum = seen / (seen + 1)
            model(inputs(rows, random), training=True)


def predict(
    trial: Trial,
    model: keras.Model,
    inputs: Inputs,
    rows: np.ndarray,
    random: np.random.Generator | None = None,
    step: str = "Testing",
) -> np.ndarray:
    parts = tracked(batches(rows, 8), step, trial.progress)  # Small batches stay in the processor's cache.
    return np.concatenate([model.predict_on_batch(inputs(part, random)) for part in parts])


def scored(chances: np.ndarray, labels: np.ndarray, prefix: str = "") -> dict[str, float]:
    loss = -np.log(chances[np.arange(len(labels)), labels].clip(1e-7)).mean()
    accuracy = np.mean(chances.argmax(axis=1) == labels)
    return {f"{prefix}loss": round(float(loss), 4), f"{prefix}accuracy": round(float(accuracy), 4)}


def batches(rows: np.ndarray, size: int = BATCH) -> list[np.ndarray]:
    """Of nearly equal sizes, since a last batch of one or two would upset batch normalisation."""
    return np.array_split(rows, math.ceil(len(rows) / size))
