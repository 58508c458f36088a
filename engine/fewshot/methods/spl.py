"""Self-paced learning (Kumar et al., 2010): train on each task's small-loss queries."""

from dialtui.engine.contract import Batch, Outputs
from dialtui.engine.fewshot.cleansing import Cleansing
from dialtui.engine.fewshot.episodic import per_query
from dialtui.engine.fewshot.tasks import query_losses


class Spl(Cleansing):
    def step(self, batch: Batch) -> Outputs:
        (logits,), _ = self.learner(self.net, *self.tasks(batch))
        losses = query_losses(logits)
        kept = self.keep(losses, batch)
        loss = self.loss(losses, kept)
        self.optimiser.descend(loss, batch["lr"])
        return {"loss/total": loss, **per_query(batch, losses, kept)}
