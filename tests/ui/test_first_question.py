"""Does DIAL still help at 40% noise, and which γ is best?"""

from dialtui.runs import control, history

KEYS = [
    *("down", "down", "s"),  # plain against DIAL
    *("down", "down", "down", "down", "s"),  # three values of γ
    *("down", "s"),  # three seeds
    *("tab", "right", "right", "right", "right"),  # 40% noise
    *("ctrl+r", "4"),
]


async def test_it_takes_under_25_keys(workbench, monkeypatch, finish):
    def train(plan, placement):
        """In the place of twelve workers. γ = 0.5 tests best, but γ = 0.3 validates best."""
        history.record(plan)
        for entry in plan.distinct:
            method, seed = entry.spec.method, entry.spec.seed
            test = 50 + seed + (20 * method.gamma if method.name == "dial" else 0)
            entry.run.write_request(entry.request)
            finish(entry.run, test, 60 + ((method.name, method.gamma) == ("dial", 0.3)))

    monkeypatch.setattr(control, "launch", train)
    async with workbench() as user:
        await user.press(*KEYS)
        await user.sees("Best by validation: DIAL, γ=0.3", "57.00 ± 1.00", "+6.00 ± 0.00")
        await user.sees("1-shot test accuracy by γ")
    assert len(KEYS) < 25
    assert {entry.spec.noise[0].ratio for entry in history.latest().entries} == {0.4}
