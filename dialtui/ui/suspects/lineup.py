"""One suspect of an audit, beside trusted examples of its label and of the suggested one."""

from textual.containers import Vertical

from dialtui.models.audit import Audit
from dialtui.models.pictures import picture
from dialtui.ui.listing import Listing
from dialtui.ui.suspects.evidence import Evidence, Tile
from dialtui.ui.suspects.gallery import GAP, LEAST_SIDE, Gallery
from dialtui.ui.words import MUTED, plain

_CAPTIONS = 2


class Lineup(Vertical):
    def __init__(self, audit: Audit) -> None:
        self._audit, self._gallery = audit, Gallery()
        super().__init__(self._gallery)
        self._shown: tuple[object, Evidence] = (None, Evidence(""))

    def show(self, row: int, in_colour: bool) -> None:
        if self._shown[0] != (row, self.size):
            self._shown = (row, self.size), Evidence("", self._tiles(row))
        self._gallery.show(self._shown[1], 0, large=True, in_colour=in_colour)

    def on_listing_pointed(self, pointed: Listing.Pointed) -> None:
        pointed.stop()  # a place among the pictures is none in the list of suspects

    def _tiles(self, row: int) -> tuple[Tile, ...]:
        audit, data, (width, height) = self._audit, self._audit.collection, self.size
        side = max(LEAST_SIDE, min(2 * (height - _CAPTIONS), width // 3 - GAP))
        each = max(1, (width // (side + GAP) - 1) // 2)
        shown = [(row, "the suspect", f"{audit.scores[row]:.0%} likely wrong")]
        for role, label in (("labelled", data.labels[row]), ("suggested", audit.suggested[row])):
            name = data.classes[label]
            shown += [(other, name, f"as {role}") for other in audit.examples(label, each, row)]
        return tuple(
            Tile(picture(data, n, side), (plain(name, "bold"), plain(note, MUTED)), plain(""))
            for n, name, note in shown
        )
