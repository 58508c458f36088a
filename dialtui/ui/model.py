"""All that the workbench knows. Screens come and go, and only show it."""

from dataclasses import dataclass, field

from dialtui.runs.placement import Placement
from dialtui.ui.appearance import Appearance
from dialtui.ui.background import Activity
from dialtui.ui.compose.draft import Draft
from dialtui.ui.live.watch import Watch
from dialtui.ui.load import Load
from dialtui.ui.plots.lens import Lens
from dialtui.ui.runs.ledger import Ledger


@dataclass
class Model:
    draft: Draft
    placement: Placement
    watch: Watch = field(default_factory=Watch)
    ledger: Ledger = field(default_factory=Ledger)
    lens: Lens = field(default_factory=Lens)
    appearance: Appearance = field(default_factory=Appearance.saved)
    load: Load = field(default_factory=Load)
    # These have no text while nothing is going on.
    launching: Activity = field(default_factory=Activity)
    fetching: Activity = field(default_factory=Activity)
    datasets_added: int = 0
