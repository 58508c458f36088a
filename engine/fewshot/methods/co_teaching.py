"""Co-teaching (Han et al., 2018): each of two nets trains on the queries that the other keeps.

As in the DIAL paper's Appendix B, the peer trains on auxiliary tasks, unless peer_data says
otherwise. The first net is the one tested.
"""

from torch import Tensor

from dialtui.engine.adam import Adam
from dialtui.engine.contract import Batch, Outputs
from dialtui.engine.fewshot.cleansing import Cleansing
from dialtui.engine.fewshot.episodic import Supplies, per_query
from dialtui.engine.fewshot.tasks import query_losses


class CoTeaching(Cleansing):
    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies)
        self.peer = self.learner.build()
        self.peer_optimiser = Adam(self.peer.parameters())

    def step(self, batch: Batch) -> Outputs:
        groups = self.tasks(batch)
        own, peers = (self.learner(net, *groups).logits for net in (self.net, self.peer))
        # The last group is the auxiliary one, or in the classic form the primary one again.
        losses, kept = query_losses(own[0]), self.teach(peers[0], own[0], batch)
        loss = self.loss(losses, kept)
        peer_loss = self.loss(query_losses(peers[-1]), self.teach(own[-1], peers[-1], batch))
        self.optimiser.descend(loss, batch["lr"])
        self.peer_optimiser.descend(peer_loss, batch["lr"])
        return {"loss/total": loss, "loss/peer": peer_loss, **per_query(batch, losses, kept)}

    def teach(self, teacher: Tensor, student: Tensor, batch: Batch) -> Tensor:
        """The queries that the student trains on, from both nets' logits."""
        return self.keep(query_losses(teacher), batch)
