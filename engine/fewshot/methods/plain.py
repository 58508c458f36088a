"""The learner alone, trusting every label."""

from dialtui.engine.contract import Batch, Outputs
from dialtui.engine.fewshot.episodic import Episodic, per_query
from dialtui.engine.fewshot.tasks import query_losses


class Plain(Episodic):
    def step(self, batch: Batch) -> Outputs:
        (logits,), _ = self.learner(self.net, *self.tasks(batch))
        losses = query_losses(logits)
        loss = losses.mean()
        self.optimiser.descend(loss, batch["lr"])
        return {"loss/total": loss, **per_query(batch, losses)}
