"""What every step of a rebuild is given."""

from dataclasses import dataclass
from pathlib import Path

from models.recipes.rebuild.budget import Budget
from models.recipes.rebuild.data import ClinicData
from resources import FOLDER


@dataclass(frozen=True)
class Build:
    data: ClinicData
    budget: Budget
    out: Path
    work: Path  # for checkpoints, and whatever else goes when the set is finished

    def target(self, shipped: Path) -> Path:
        """Where the file goes that stands for this shipped one."""
        path = self.out / shipped.relative_to(FOLDER)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path
