"""A real Dask cluster of separate processes, on loopback."""

import importlib
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import workbench as wb
from tests.core.helpers import EXAMPLES, assert_same, build, det
from tests.core.random_experiments import SEEDS, random_experiment
from workbench import api
from workbench.agents import AGENTS
from workbench.engine.pools import Cluster

distributed = pytest.importorskip("distributed")

FATAL = """\
import contextlib, os, workbench

FUSE = os.path.join(os.path.dirname(__file__), "fuse")

class Fatal(workbench.PythonAgent):
    kind = "fatal"

    def choose(self, t):
        if t == 4:
            with contextlib.suppress(FileNotFoundError):
                os.remove(FUSE)
                os._exit(1)
        return t
"""


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as cluster:
        yield cluster


@pytest.fixture
def own_cluster():
    """For a test that leaves its cluster damaged."""
    with local_cluster(2) as cluster:
        yield cluster


def study():
    testbed = wb.Gaussian(arms=wb.Sweep([2, 4]), drift=wb.RandomWalk(), delay=1)
    return build(testbed, wb.Ucb(c=wb.Sweep([1, 2])), wb.Thompson(), wb.Formula(), runs=70, steps=9)


def test_a_python_testbed_and_its_horizons_travel_to_the_workers(cluster):
    (pareto,) = wb.load_plugin(EXAMPLES / "pareto_testbed.py")
    experiment = build(pareto(), wb.Ucb(), runs=10, steps=wb.Sweep([5, 9]))
    remote = wb.simulate(experiment, scheduler=cluster.scheduler_address)
    assert_same(remote.outcomes, wb.simulate(experiment).outcomes)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_experiment_gives_the_local_numbers(cluster, seed):
    experiment, _ = random_experiment(seed)
    local = wb.simulate(experiment)
    remote = wb.simulate(experiment, scheduler=cluster.scheduler_address)
    assert_same(remote.outcomes, local.outcomes)


def test_a_cluster_gives_the_local_numbers(cluster):
    remote = wb.simulate(study(), scheduler=cluster.scheduler_address)
    assert_same(remote.outcomes, wb.simulate(study()).outcomes)


def test_tables_reach_the_workers(cluster):
    experiment = build(wb.Bernoulli(arms=2), wb.BayesOptimal(), wb.Gittins(), runs=70, steps=30)
    remote = wb.simulate(experiment, scheduler=cluster.scheduler_address)
    assert_same(remote.outcomes, wb.simulate(experiment).outcomes)


def test_workers_need_no_copy_of_an_agent_file(cluster, monkeypatch):
    monkeypatch.setattr(Cluster, "chunk_seconds", 1e-9)  # a step a job, so that state travels
    kinds = [wb.load_plugin(EXAMPLES / f"{name}_agent.py")[0] for name in ("sticky", "compiled")]
    experiment = build(wb.Gaussian(), *(kind() for kind in kinds), runs=20, steps=6)
    remote = wb.simulate(experiment, scheduler=cluster.scheduler_address)
    assert_same(remote.outcomes, wb.simulate(experiment).outcomes)


@pytest.mark.parametrize("example", ["sticky", "compiled"])
def test_a_users_agent_keeps_a_copy_for_each_segment(cluster, example):
    (kind,) = wb.load_plugin(EXAMPLES / f"{example}_agent.py")
    experiment = build(wb.Segments(), kind(per_segment=True), kind(), runs=10, steps=60)
    local = wb.simulate(experiment)
    assert local.summary["regret"][0] != local.summary["regret"][1]
    remote = wb.simulate(experiment, scheduler=cluster.scheduler_address)
    assert_same(remote.outcomes, local.outcomes)


def declarations(kinds):
    """What each class takes its parameters to be, in the process that runs this."""
    from workbench.agents.schedules import STEP_SIZES

    return [
        (
            list(kind.settings()),
            [repr(kind.default(name)) for name in kind.params()],
            [one.kinds is STEP_SIZES for one in kind.params().values()],
        )
        for kind in kinds
    ]


def test_a_worker_reads_a_subclass_of_any_agent_as_this_process_does(cluster):
    kinds = [type("Mine", (base,), {"__module__": "__main__"}) for base in AGENTS.members.values()]
    kinds.append(type("Slow", (wb.Greedy,), {"__module__": "__main__", "step_size": "1 / n"}))
    with distributed.Client(cluster, set_as_default=False) as client:
        assert client.submit(declarations, kinds, pure=False).result() == declarations(kinds)


def test_a_client_or_a_cluster_stands_for_its_address(cluster):
    experiment = build(det(0, 1), wb.RoundRobin())
    with distributed.Client(cluster, set_as_default=False) as client:
        for scheduler in (client, client, cluster):
            assert wb.simulate(experiment, scheduler=scheduler).summary["regret"] == 50
    with pytest.raises(wb.InputError, match="the Dask client is closed"):
        wb.simulate(experiment, scheduler=client)


def test_a_failure_on_a_worker_keeps_its_message(cluster):
    experiment = build(det(-1), wb.Formula(index="sqrt(q)", constants={}))
    with pytest.raises(wb.InputError, match="at step 2 of run 1, the index of arm 1"):
        wb.simulate(experiment, scheduler=cluster.scheduler_address)


IMPORTED = """\
import workbench

class Mine(workbench.PythonAgent):
    kind = "mine"

    def choose(self, t):
        return {}
"""


@pytest.mark.parametrize(("theirs", "told"), [(1, None), (0, "has other code for mine_0")])
def test_a_worker_with_another_copy_of_a_module_is_refused(
    cluster, tmp_path, monkeypatch, theirs, told
):
    name = f"mine_{theirs}"
    for folder, arm in (("here", 1), ("there", theirs)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / f"{name}.py").write_text(IMPORTED.format(arm))
    monkeypatch.syspath_prepend(tmp_path / "here")
    experiment = build(det(0, 1), importlib.import_module(name).Mine())
    with distributed.Client(cluster, set_as_default=False) as client:
        client.run(lambda folder: sys.path.insert(0, folder), str(tmp_path / "there"))
    if told:
        with pytest.raises(wb.InputError, match=told):
            wb.simulate(experiment, scheduler=cluster.scheduler_address)
    else:
        assert wb.simulate(experiment, scheduler=cluster.scheduler_address).summary["regret"] == 0
    del sys.modules[name]


def test_a_worker_with_another_build_of_the_package_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("workbench.engine.same_code.package_checksum", lambda: "edited")
    with pytest.raises(wb.InputError, match="a Dask worker has another Bandit Workbench"):
        wb.simulate(study(), scheduler=cluster.scheduler_address)


def test_with_no_workers_it_says_that_it_waits(caplog):
    with local_cluster(0) as empty, ThreadPoolExecutor(1) as thread:
        experiment = build(det(0, 1), wb.Oracle())
        results = thread.submit(wb.simulate, experiment, scheduler=empty.scheduler_address)
        while "no workers. Waiting" not in caplog.text:
            with pytest.raises(TimeoutError):
                results.result(0.01)
        empty.scale(1)
        assert results.result(60).summary["regret"] == 0


def test_an_address_that_is_not_one_is_bad_input():
    with pytest.raises(wb.InputError, match="cannot reach the Dask scheduler"):
        wb.simulate(study(), scheduler="tcp://127.0.0.1:port")


def test_a_worker_that_dies_in_the_middle_of_a_job_changes_nothing(cluster, tmp_path):
    (tmp_path / "fatal.py").write_text(FATAL)
    (kind,) = wb.load_plugin(tmp_path / "fatal.py")
    experiment = build(wb.Gaussian(), kind(), runs=20, steps=6)
    local = wb.simulate(experiment)
    (tmp_path / "fuse").touch()
    remote = wb.simulate(experiment, scheduler=cluster.scheduler_address)
    assert not (tmp_path / "fuse").exists()
    assert_same(remote.outcomes, local.outcomes)
    cluster.wait_for_workers(2, timeout=120)


def test_a_worker_that_stops_mid_study_changes_nothing(own_cluster, monkeypatch):
    cluster = own_cluster
    monkeypatch.setattr(Cluster, "chunk_seconds", 1e-9)
    experiment, chunks = study(), []
    victim = cluster.workers[0]

    def stop_a_worker(pulls):
        chunks.append(pulls)
        if len(chunks) == 3:
            cluster.sync(victim.close)

    remote = api.complete(experiment, [], None, cluster.scheduler_address, stop_a_worker)
    assert len(chunks) > 3
    assert len(cluster.scheduler.workers) == 1
    assert_same(remote.outcomes, wb.simulate(experiment).outcomes)
