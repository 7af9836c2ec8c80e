from types import SimpleNamespace

import pytest

import pipeline
from examples.simulate_offer_log import simulated_log

AWKWARD = ["</script><img src=x onerror=alert(1)>", "=1+1", "007", "$players", "{{ 7*7 }} ' \" \\ é", "<!--"]


@pytest.fixture(scope="session")
def awkward(simulate, tmp_path_factory):
    """An audit and a bankroll study whose accounts and scenarios have names that look like code."""
    log, audit = simulated_log(honest_accounts=4), tmp_path_factory.mktemp("audit")
    log["account"] = log["account"].map(dict(zip(log["account"].unique(), AWKWARD, strict=True)))
    pipeline.audit(log, audit)
    bankroll = simulate(
        bankroll={"players": 3, "paths": 2, "hands": 5, "scenario": [{"name": name} for name in AWKWARD]}
    )
    return SimpleNamespace(names=AWKWARD, outputs={"audit_accounts": audit, "bankroll_summary": bankroll})
