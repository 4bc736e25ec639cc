"""Training on a fixed set: does the network learn the problem, or the samples?"""

from ..curves import plot_learning, trained
from ..grid import Grid, group
from ..page import Blocks, Table, Verdict, number

GAP_DB = 3


def section(grid: Grid) -> Blocks:
    networks = trained(grid.study, [entry for entry in grid.scored if "train_samples" in entry.settings])
    if not networks:
        return
    rows = []
    for recipe, entries in group(networks, lambda entry: entry.settings["recipe"]).items():
        gaps = []
        for entry in entries:
            training, held_out = (
                sum(grid.study.array(f"trials/{trial['id']}/history/{curve}")[-1] for trial in entry.done)
                / len(entry.done)
                for curve in ("train_nmse_db", "val_nmse_db")
            )
            gaps.append(held_out - training)
            figures = {
                "training": training,
                "held out": held_out,
                "gap": gaps[-1],
                "test": entry.mean("nmse_db"),
            }
            rows.append(
                {"problem": entry.problem, "method": entry.name}
                | {f"{name} (dB)": number(value) for name, value in figures.items()}
            )
        yield Verdict(
            f"Does {recipe} generalise from the fixed set?",
            [gap < GAP_DB for gap in gaps],
            f"A network does if its held-out NMSE ends within {GAP_DB} dB of its training NMSE; "
            f"the widest gap is {max(gaps):.1f} dB.",
        )
    yield plot_learning("overfitting", "Training on a fixed set of samples.", grid.study, networks)
    yield Table(rows)
