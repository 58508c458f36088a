"""All that the workbench knows. Screens come and go, and only show it."""

from dataclasses import dataclass, field

from dialtui.runs.tickets import Placement
from dialtui.ui.background import Activity
from dialtui.ui.compose.draft import Draft
from dialtui.ui.live.watch import Watch


@dataclass
class Model:
    draft: Draft
    placement: Placement
    watch: Watch = field(default_factory=Watch)
    launching: Activity = field(default_factory=Activity)  # has no text between launches
