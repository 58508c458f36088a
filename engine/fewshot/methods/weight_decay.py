"""Weight decay (Krogh and Hertz, 1991): the learner, with an L2 penalty on its weights."""

from dialtui.engine.adam import Adam
from dialtui.engine.fewshot.episodic import Supplies
from dialtui.engine.fewshot.methods.plain import Plain


class WeightDecay(Plain):
    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies)
        # The penalty's gradient joins the loss's before Adam scales it, unlike in AdamW.
        self.optimiser = Adam(self.net.parameters(), weight_decay=self.settings.weight_decay)
