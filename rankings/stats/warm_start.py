"""Save a fit's state as JSON, and begin the next fit from it. It changes how soon a fit ends, not where."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from rankings.stats.fitting import Fitting
from rankings.stats.groups import Groups
from rankings.stats.table import Ints

VERSION = 3


def save(fitting: Fitting) -> dict[str, Any]:
    families = {
        name: {
            "names": [str(block) for block in effects.names],
            "usual": effects.usual.tolist(),
            "variance": effects.variance.round(7).tolist() if effects.family.personal else None,
            "scale": effects.scale.tolist(),
            "block": effects.family.block.tolist(),
            "column": effects.family.column.tolist(),
            "terms": effects.terms.round(4).tolist(),
        }
        for name, effects in fitting.effects.items()
    }
    models = list(fitting.table.models)
    shared = fitting.shared.tolist()
    groups = {
        "names": list(fitting.groups.names),
        "usual": fitting.groups.usual.tolist(),
        "terms": fitting.groups.terms[:-1].round(4).tolist(),
    }
    return {"version": VERSION, "models": models, "shared": shared, "groups": groups, "families": families}


def restore(fitting: Fitting, state: Mapping[str, Any]) -> None:
    """People, models and prompts are matched by name. A state from another version or design is ignored."""
    size = len(fitting.table.models)
    width = fitting.design.width
    if state.get("version") != VERSION or len(state["shared"]) != len(state["models"]) + width + 1:
        return
    models = _positions(state["models"], fitting.table.models)
    column = np.concatenate([models, size + np.arange(width), [-1]])
    has_column = column >= 0
    free = has_column & (fitting.shared_variance[column] > 0)
    fitting.shared[column[free]] = np.array(state["shared"])[free]
    _restore_groups(fitting.groups, state["groups"], column)
    for name in fitting.effects.keys() & state["families"].keys():
        effects = fitting.effects[name]
        saved = state["families"][name]
        block = _positions(saved["names"], effects.names)
        effects.usual = np.array(saved["usual"])
        effects.variance[:] = effects.usual
        effects.scale[column[has_column]] = np.array(saved["scale"])[has_column]
        if effects.family.personal and len(block):
            has_block = block >= 0
            effects.variance[block[has_block]] = np.array(saved["variance"])[has_block].clip(1e-7)
        slot = effects.family.find(block[saved["block"]], column[saved["column"]])
        has_slot = slot >= 0
        effects.terms[slot[has_slot]] = np.array(saved["terms"])[has_slot]


def _restore_groups(groups: Groups, saved: Mapping[str, Any], column: Ints) -> None:
    if not (saved["names"] and groups.names):
        return
    groups.usual = np.array(saved["usual"])
    has_column = column >= 0
    for group, terms in zip(_positions(saved["names"], groups.names), saved["terms"], strict=True):
        if group >= 0:
            groups.terms[group, column[has_column]] = np.array(terms)[has_column]


def _positions(saved: Sequence[str], current: Sequence[Hashable]) -> Ints:
    index = {str(name): number for number, name in enumerate(current)}
    return np.array([index.get(name, -1) for name in saved], np.intp)
