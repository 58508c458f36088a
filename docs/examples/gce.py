"""A plug-in: generalised cross-entropy (Zhang and Sabuncu, 2018), which bounds a query's loss."""

from dialtui.engine.plugin import Episodic, Field, Settings, method, per_query, query_losses


class GceSettings(Settings):
    q: float = Field(0.7, gt=0, le=1)
    """Near 0 the loss is cross-entropy, and at 1 it is the absolute error."""


@method("gce", title="GCE", settings=GceSettings)
class Gce(Episodic):
    def step(self, batch):
        (logits,), _ = self.learner(self.net, *self.tasks(batch))
        losses, q = query_losses(logits), self.settings.q  # losses are [task, query]
        loss = ((1 - (-q * losses).exp()) / q).mean()
        self.optimiser.descend(loss, batch["lr"])
        return {"loss/total": loss, **per_query(batch, losses)}
