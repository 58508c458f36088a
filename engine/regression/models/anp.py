"""The attentive Neural Process (Kim et al., 2019).

Beside the latent path, each target attends to the context points whose places suit its own.
"""

from torch import Tensor, nn

from dialtui.engine.regression.layers import attend
from dialtui.engine.regression.models.np import Np, Read
from dialtui.engine.regression.process import Points
from dialtui.spec.regression import Model


class Anp(Np):
    def __init__(self, settings: Model) -> None:
        super().__init__(settings)
        width = settings.width
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.key.load_state_dict(self.query.state_dict())  # so that it starts by looking nearby

    def targets(self, places: Tensor, known: Read, context: Points) -> Tensor:
        found = attend(self.query(places), self.key(known.places), self.value(known.pairs), context)
        return places + self.out(found)
