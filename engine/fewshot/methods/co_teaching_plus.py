"""Co-teaching+ (Yu et al., 2019): co-teaching among the queries on which the two nets disagree."""

from torch import Tensor

from dialtui.engine.contract import Batch
from dialtui.engine.fewshot.methods.co_teaching import CoTeaching
from dialtui.engine.fewshot.tasks import query_losses


class CoTeachingPlus(CoTeaching):
    def teach(self, teacher: Tensor, student: Tensor, batch: Batch) -> Tensor:
        disputed = teacher.argmax(-1) != student.argmax(-1)
        unanimous = ~disputed.any(-1, keepdim=True)  # such a task offers all its queries
        return self.keep(query_losses(teacher), batch, among=disputed | unanimous)
