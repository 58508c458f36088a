"""A control: perfect cleansing, which drops exactly the queries whose labels are wrong."""

from dialtui.engine.contract import Batch, Block, Draws, Outputs
from dialtui.engine.fewshot.cleansing import cleansed_loss
from dialtui.engine.fewshot.episodic import Episodic, Supplies, per_query
from dialtui.engine.fewshot.tasks import query_losses


class Oracle(Episodic):
    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies)
        assert supplies.is_wrong is not None
        self._is_wrong = supplies.is_wrong

    def draw(self, block: Block) -> Draws:
        draws = super().draw(block)
        return draws | {"right": ~self._is_wrong(draws["query_rows"], block)}

    def step(self, batch: Batch) -> Outputs:
        (logits,), _ = self.learner(self.net, *self.tasks(batch))
        losses = query_losses(logits)
        loss = cleansed_loss(losses, batch["right"])
        self.optimiser.descend(loss, batch["lr"])
        return {"loss/total": loss, **per_query(batch, losses, batch["right"])}
