"""A real scheduler and worker processes give the bytes that one process gives."""

import gc
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import psutil
import pytest
from helpers.large import (
    COMPLEARN,
    ENVIRONMENT,
    LoopbackCluster,
    blobs,
    contents,
    customers,
    eventually,
    write_sparse_arff,
)

import competitive_cli
from competitive_cli import LVQ, SOM, InputError, LVQClassifier
from competitive_cli.analysis import medians
from competitive_cli.api.training import train_and_report
from competitive_cli.backends import open_table
from competitive_cli.backends.dask.blocks import RemoteBlocks
from competitive_cli.backends.dask.cluster import Cluster
from competitive_cli.backends.store import Store
from competitive_cli.data.roles import assign_roles
from competitive_cli.data.table import Table
from competitive_cli.options.clustering import SomOptions
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.files import read
from competitive_cli.support.progress import no_progress

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")
partitions = pytest.importorskip("competitive_cli.backends.dask.partitions")

pytestmark = pytest.mark.dask

THREE_FILES = "one.csv two.csv three.csv"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = LoopbackCluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    for client in partitions._clients.values():
        client.close()
    cluster.close()


@pytest.fixture
def address(cluster):
    """With at least two workers."""
    return cluster.resize(max(2, len(cluster.workers)))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shared")
    np.save(folder / "long.npy", blobs(1_400_000, 2))
    pd.DataFrame(blobs(1_400_000, 4), columns=[*"abcd"]).to_parquet(folder / "long.parquet")
    frame = customers(40_000)
    frame[:20_000].to_csv(folder / "one.csv", index=False)
    frame[20_000:39_900].sort_values("colour").to_csv(folder / "two.csv", index=False)
    frame[39_900:].to_csv(folder / "three.csv", index=False)
    frame[:300].assign(colour=np.nan).to_csv(folder / "colourless.csv", index=False)
    frame[:300].assign(x=[*range(299), "tall"]).to_csv(folder / "mostly.csv", index=False)
    frame[:300].assign(x="short").to_csv(folder / "worded.csv", index=False)
    frame[:300].to_csv(folder / "commas.csv", index=False, sep=";", decimal=",")
    frame[:300].iloc[:, ::-1].to_csv(folder / "turned.csv", index=False)
    frame[:300].assign(colour=frame["colour"].str.upper()).to_csv(folder / "loud.csv", index=False)
    frame.assign(w=frame.index % 4).to_csv(folder / "weighted.csv", index=False)
    frame.to_parquet(folder / "all.parquet")
    frame.to_parquet(folder / "parts", partition_cols=["colour"])
    write_sparse_arff(folder / "bag.arff", 17_000)
    write_sparse_arff(folder / "more.arff", 100, seed=1)
    return folder


@pytest.fixture(autouse=True)
def among_the_data(data, monkeypatch):
    """The workers run elsewhere, so every path here is one that they must resolve."""
    monkeypatch.chdir(data)


@contextmanager
def shared(names, address, options=None, **running):
    with open_table(
        names.split(), options or ColumnOptions(), RunOptions(scheduler=address, **running)
    ) as table:
        yield table


@pytest.fixture
def outputs(complearn, tmp_path):
    def call(command, *where):
        model = tmp_path / "model.json"
        outcome = complearn(*command.split(), "--save", model, *where)
        assert (outcome.code, outcome.err) == (0, "")
        return outcome.out, model.read_bytes()

    return call


def who_works(block, first_row):
    return os.getpid(), len(block)


def things_held(dask_worker):
    """Results, running tasks, and stores of blocks even if only a collection would free them."""
    stores = sum(type(each) is Store for each in gc.get_objects())
    return len(dask_worker.data) + dask_worker.state.executing_count + stores


def running_tasks(dask_worker):
    return list(dask_worker.active_keys)


def waiting_at_most(seconds):
    return dask.config.set({"distributed.comm.timeouts.connect": f"{seconds}s"})


def paused_workers(cluster):
    workers = cluster.client.scheduler_info(n_workers=-1)["workers"].values()
    return sum(worker["status"] == "paused" for worker in workers)


@pytest.mark.parametrize("workers", [1, 2, 3])
def test_the_same_bytes_on_any_number_of_workers(cluster, outputs, workers):
    address = cluster.resize(workers)
    for command in (
        "som long.npy --width 6 --height 5 --format json",
        f"lvq {THREE_FILES} --clusters 4 --scale zscore --format json",
    ):
        assert outputs(command, "--scheduler", address) == outputs(command)


@pytest.mark.parametrize(
    "names",
    [
        THREE_FILES,
        "all.parquet",
        "bag.arff more.arff",
        "parts",
        "parts parts",
        # Each of these is read in one way alone, and in another among the rest.
        "colourless.csv three.csv",
        "mostly.csv worded.csv",
        "three.csv commas.csv turned.csv",
    ],
)
def test_the_blocks_are_those_of_the_table_in_memory(address, names):
    with shared(names, address) as table:
        assert contents(table) == contents(Table.of(read(names.split(), ColumnOptions())))


@pytest.mark.parametrize("names", ["long.npy", "all.parquet", "one.csv", "bag.arff", THREE_FILES])
def test_one_file_spreads_as_many_do(address, names):
    with shared(names, address) as table:
        assert len({pid for pid, _ in table.blocks.each(who_works)}) > 1


@pytest.mark.parametrize(
    "command",
    [
        "som bag.arff --width 3 --height 3 --epochs 3",
        "som all.parquet --width 6 --height 6 --format html",
        "sweep lvq three.csv --clusters 2..5 --format json",
        "classify parts --test parts --format json",
        "sweep som long.npy --width 2,3 --epochs 2",
        f"lvq {THREE_FILES} --use x..z --profile file,colour --weight colour=2 --format json",
        "lvq weighted.csv --row-weight w --transform x,y=log --scale zscore --format json",
        "classify weighted.csv --row-weight w --transform x=asinh --weight y=3 --cv 2",
        "classify three.csv loud.csv --cv 3 --repeats 2 --format json",
        "sweep classify three.csv --test turned.csv --algorithm glvq,lvq1,grlvq",
    ],
)
def test_every_training_command(address, outputs, command):
    assert outputs(command, "--scheduler", address) == outputs(command)


def test_every_command_on_a_saved_model(address, complearn, tmp_path):
    model = tmp_path / "model.json"
    complearn("som", "one.csv", "--save", model)
    for command in "report", "predict --with-columns", "plot --kind hits --format svg":
        line = [*command.split(), model, *THREE_FILES.split()]
        outcome = complearn(*line, "--scheduler", address)
        assert outcome.code == 0
        assert outcome == complearn(*line)


def test_a_table_without_rows(address, complearn, refusal, tmp_path):
    model, empty = tmp_path / "model.json", tmp_path / "empty.csv"
    empty.write_text("name,x,y,z,colour,class\n")
    complearn("lvq", "three.csv", "--save", model)
    line = ["predict", model, empty, empty]
    assert complearn(*line, "--scheduler", address) == complearn(*line)
    assert refusal("lvq", empty, "--scheduler", address) == refusal("lvq", empty)
    assert "needs DATA" in refusal("plot", model, "-o", tmp_path / "a.png", "--scheduler", address)


def trained(table, options, progress=no_progress):
    return train_and_report(table, assign_roles(table, options), options, progress)


def test_the_rows_stay_on_the_workers(address, monkeypatch):
    sizes, gather = [], Cluster.gather

    def measured(*arguments, **keywords):
        pickles = gather(*arguments, **keywords)
        sizes.extend(map(len, pickles))
        return pickles

    monkeypatch.setattr(Cluster, "gather", measured)
    # The medians' sample is bounded, but not small beside this table.
    monkeypatch.setattr(medians, "MOST_EXACT_ROWS", 2000)
    options = SomOptions.of({"width": 6, "height": 6, "epochs": 3})
    with shared("long.npy", address, options) as table:
        trained(table, options)
    assert 0 < sum(sizes) < os.path.getsize("long.npy") / 10


def test_a_bad_row_is_told_as_it_is_without_dask(address, refusal, data, tmp_path):
    bad = tmp_path / "bad.csv"
    bad.write_text((data / "two.csv").read_text() + "c1,one,2,3,red,low\n")
    assert refusal("som", "one.csv", bad, "--scheduler", address) == refusal("som", "one.csv", bad)


def test_a_file_that_a_worker_cannot_see(address, refusal, data):
    line = refusal("som", "one.csv", "absent.csv", "--scheduler", address)
    assert line.startswith("complearn: absent.csv: the worker tcp://127.0.0.1:")
    assert f"every worker must see {data / 'absent.csv'}" in line


def test_what_workers_cannot_do_is_refused(address, refusal):
    assert "standard input" in refusal("som", "-", "--scheduler", address)
    assert "standard input" in refusal(
        "classify", "three.csv", "--test", "-", "--scheduler", address
    )
    assert "--method batch" in refusal(
        "som", "long.npy", "--method", "online", "--scheduler", address
    )


@pytest.mark.parametrize(
    ("package", "told"),
    [("None", "cannot import complearn"), ("Mock(__version__='0.0.1')", "another version")],
)
def test_a_worker_without_this_complearn(cluster, address, refusal, package, told):
    def on_one_worker(code):
        cluster.client.run(exec, code, {}, workers=sorted(cluster.client.nthreads())[:1])

    on_one_worker(
        "import sys, competitive_cli; from unittest.mock import Mock; "
        f"sys.modules['real'], sys.modules['competitive_cli'] = competitive_cli, {package}"
    )
    try:
        line = refusal("som", "one.csv", "--scheduler", address)
    finally:
        on_one_worker("import sys; sys.modules['competitive_cli'] = sys.modules.pop('real')")
    assert told in line
    assert f"install complearn {competitive_cli.__version__} on every worker" in line


@pytest.mark.parametrize(("listening", "seconds"), [(False, 7), (True, 0.2)])
def test_a_scheduler_is_awaited_for_as_long_as_dask_is_told(refusal, listening, seconds):
    with socket.socket() as mute, waiting_at_most(seconds):
        mute.bind(("127.0.0.1", 0))
        if listening:
            mute.listen()
        address, start = f"tcp://127.0.0.1:{mute.getsockname()[1]}", time.monotonic()
        line = refusal("som", "one.csv", "--scheduler", address)
    assert time.monotonic() - start >= seconds
    assert f"cannot reach a Dask scheduler at {address} (" in line
    assert listening or "(no answer in 7 s)" in line


def test_a_scheduler_that_is_lost(tmp_path):
    with (
        closing(LoopbackCluster(tmp_path)) as cluster,
        waiting_at_most(3),
        shared("three.csv", cluster.resize(1)) as table,
    ):
        cluster.scheduler.kill()
        with pytest.raises(InputError, match="was lost"):
            contents(table)


def test_dask_is_an_extra(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "complearn[dask]" in refusal("som", "one.csv", "--scheduler", "local")


@pytest.mark.parametrize("command", ["som --width 30", "sweep som --width 30,31"])
def test_ctrl_c_frees_the_workers(cluster, tmp_path, command):
    options = ["--epochs", "100000", "--save", tmp_path / "model.json"]
    command = [*COMPLEARN, *command.split(), "long.npy", *options, "--scheduler", cluster.resize(2)]
    long_task = "complearn-job" if "sweep" in command else "complearn-pass"

    def held():
        return max(cluster.client.run(things_held).values())

    eventually(lambda: not held())
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE) as process:
        # Not by `call_stack`, which keeps the frames that it sees until the next collection.
        eventually(lambda: long_task in str(cluster.client.run(running_tasks)))
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    eventually(lambda: not held())
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("where", ["here", "disk", "client", "keyword"])
def test_fit_takes_dask_collections_however_they_are_chunked(cluster, address, where):
    keywords = {"disk": {"memory": "10MB"}, "keyword": {"scheduler": address}}.get(where, {})
    X, frame = blobs(300_000, 4), customers(20_000)
    frame.loc[:4000, "colour"] = None
    weights = np.arange(len(frame)) % 3
    array = da.from_array(X, chunks=((70_001, 0, 9, 229_990), (3, 1)))
    som = SOM(width=6, height=5, **keywords)
    lvq = LVQ(n_clusters=3, **keywords)
    with cluster.client.as_current() if where == "client" else nullcontext():
        som.fit(array)
        lvq.fit(dd.from_pandas(frame, npartitions=7), sample_weight=weights)
        assert isinstance(som._trained_on.blocks, RemoteBlocks) == (where in ("client", "keyword"))
        assert np.array_equal(som.predict(array[array[:, 0] > 0]), som.labels_[X[:, 0] > 0])
        reports = som.report(), lvq.report()
    plain = SOM(width=6, height=5).fit(X), LVQ(n_clusters=3).fit(frame, sample_weight=weights)
    for ours, report, theirs in zip((som, lvq), reports, plain, strict=True):
        assert ours.cluster_centers_.tobytes() == theirs.cluster_centers_.tobytes()
        assert np.array_equal(ours.labels_, theirs.labels_)
        assert report == theirs.report()


def test_the_classifier_takes_dask_collections():
    X = blobs(300, 4)
    y = (X[:, 0] > 0).astype(int)
    lazy = LVQClassifier().fit(da.from_array(X, 70), da.from_array(y, 50))
    assert np.array_equal(lazy.predict(da.from_array(X, 90)), LVQClassifier().fit(X, y).predict(X))


def test_rows_in_memory_have_no_use_for_a_scheduler(address):
    with pytest.raises(InputError, match="`scheduler` is for a Dask array"):
        SOM(scheduler=address).fit(blobs(10, 2))


@pytest.mark.parametrize(
    ("names", "memory"), [(THREE_FILES, None), ("bag.arff", None), ("long.parquet", "10MB")]
)
def test_a_worker_killed_in_training_changes_nothing(cluster, names, memory):
    options = SomOptions.of({"width": 6, "height": 6, "epochs": 6})

    def kill_halfway(done):
        if done > 0.4 and len(cluster.workers) == 3:
            cluster.kill()

    with shared(names, cluster.resize(3), options, memory=memory) as table:
        model, report = trained(table, options, kill_halfway)
    assert len(cluster.workers) == 2
    alone, expected = trained(Table.of(read(names.split(), options)), options)
    assert model.codebook.weights.tobytes() == alone.codebook.weights.tobytes()
    assert report == expected


def die_in_a_run(marker):
    """On a worker: the first run that any worker trains kills it."""
    from competitive_cli.core.clusterer.batch import Trainer

    run_epoch = Trainer.run_epoch

    def die_once(*arguments):
        Trainer.run_epoch = run_epoch
        # In one step, or two workers could both be the first.
        with suppress(FileExistsError):
            marker.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return run_epoch(*arguments)

    Trainer.run_epoch = die_once


def test_a_worker_killed_in_a_sweep_changes_nothing(cluster, outputs, tmp_path):
    address, command = cluster.resize(2), "sweep lvq one.csv --clusters 2..5 --method batch"
    cluster.client.run(die_in_a_run, tmp_path / "died")
    try:
        assert outputs(command, "--scheduler", address) == outputs(command)
        assert len(cluster.client.nthreads()) == 1
    finally:
        cluster.resize(0)


def meet(folder, name, count, prepared, threads, progress):
    """A job that ends only once `count` jobs have started."""
    (folder / name).touch()
    eventually(lambda: len(os.listdir(folder)) == count, 20)
    return prepared


def test_the_jobs_of_two_calls_overlap(cluster, tmp_path):
    with shared("three.csv", cluster.resize(2)) as table:
        run = table.share(len)
        first, second = (run([partial(meet, tmp_path, name, 2)], no_progress) for name in "ab")
        assert [*first, *second] == [100, 100]


def when_it_ran(prepared, threads, progress):
    start = time.monotonic()
    time.sleep(0.1)
    return start, time.monotonic(), id(prepared)


def test_jobs_share_what_is_prepared_and_keep_to_the_threads_asked_for(cluster):
    cluster.resize(0)
    with shared("three.csv", cluster.resize(1, threads=3), threads=1) as table:
        runs = sorted(table.share(contents)([when_it_ran] * 4, no_progress))
    cluster.resize(0)
    assert all(before[1] <= after[0] for before, after in pairwise(runs))
    assert len({prepared for *_, prepared in runs}) == 1


def spilled_files():
    links = (os.path.realpath(f"/proc/self/fd/{name}") for name in os.listdir("/proc/self/fd"))
    return sum("worker-" in link and link.endswith("(deleted)") for link in links)


@pytest.mark.skipif(sys.platform != "linux", reason="it watches processes through /proc")
def test_a_file_beyond_the_budget_is_read_once_by_each_worker(cluster):
    with shared("long.parquet", cluster.resize(2), memory="10MB") as table:
        assert set(cluster.client.run(spilled_files).values()) == {1}
        expected = contents(Table.of(read(["long.parquet"], ColumnOptions())))
        os.rename("long.parquet", "hidden.parquet")
        try:
            assert contents(table) == contents(table) == expected
        finally:
            os.rename("hidden.parquet", "long.parquet")


def spill_everything(dask_worker):
    while dask_worker.data.fast:
        assert dask_worker.data.evict() != -1


def unchanged(block):
    return block


@pytest.mark.parametrize(
    ("names", "memory"), [(THREE_FILES, None), ("long.npy", None), ("long.parquet", "10MB")]
)
def test_dask_can_spill_and_move_the_blocks(cluster, names, memory):
    expected = Table.of(read(names.split(), ColumnOptions()))
    with shared(names, cluster.resize(2), memory=memory) as table:
        kept = replace(table, blocks=table.blocks.derive(unchanged, keep=True))
        assert contents(kept) == contents(expected)
        cluster.client.run(spill_everything)
        assert contents(table) == contents(kept) == contents(expected)
        assert cluster.client.retire_workers(sorted(cluster.client.nthreads())[:1])
        eventually(lambda: any(worker.poll() is not None for worker in cluster.workers))
        assert contents(table) == contents(kept) == contents(expected)
        assert table.moments.mean[1:].tobytes() == expected.moments.mean[1:].tobytes()


def test_blocks_are_not_rebuilt_from_a_file_that_has_changed(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(first):
        for name in "a.csv", "b.csv":
            (tmp_path / name).write_text(f"x,y\n{first},2\n3,4\n")

    write(1)
    with shared("a.csv b.csv", cluster.resize(2)) as table:
        write(5)
        cluster.kill()
        with pytest.raises(InputError, match="the file changed"):
            contents(table)


def test_a_scheduler_without_workers(cluster, refusal):
    address = cluster.resize(0)
    with waiting_at_most(2):
        assert "has no workers" in refusal("som", "one.csv", "--scheduler", address)


def test_a_paused_worker_is_passed_over_or_named(cluster, outputs, refusal):
    cluster.resize(0)
    address, command = cluster.resize(1, "--memory-limit", "20MB"), f"lvq {THREE_FILES}"
    try:
        eventually(lambda: paused_workers(cluster))
        with waiting_at_most(2):
            line = refusal(*command.split(), "--scheduler", address)
        assert "Dask has paused the worker tcp://127.0.0.1:" in line
        assert outputs(command, "--scheduler", cluster.resize(2)) == outputs(command)
    finally:
        cluster.resize(0)


def run_short_of_memory(*_):
    worker = distributed.get_worker()
    worker.memory_manager.memory_limit = 1
    eventually(lambda: worker.status.name == "paused")


def test_a_worker_that_pauses_with_tasks_in_hand(cluster):
    try:
        with shared("three.csv", cluster.resize(1)) as table, waiting_at_most(2):
            results = table.share(len)([run_short_of_memory] * 2, no_progress)
            with pytest.raises(InputError, match="Dask has paused the worker"):
                list(results)
    finally:
        cluster.resize(0)


def test_a_first_worker_that_comes_late_is_checked_too(cluster):
    address = cluster.resize(0)

    def task_count(dask_scheduler):
        return len(dask_scheduler.tasks)

    def open_it():
        with shared("three.csv", address):
            pass

    with ThreadPoolExecutor() as pool:
        opened = pool.submit(open_it)
        eventually(lambda: cluster.client.run_on_scheduler(task_count))
        cluster.resize(1, "--preload", "import competitive_cli; competitive_cli.__version__ = '0'")
        try:
            with pytest.raises(InputError, match="another version"):
                opened.result()
        finally:
            cluster.resize(0)


def test_an_adaptive_cluster_is_given_work_so_that_it_scales_up(outputs, tmp_path):
    with distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        local_directory=tmp_path,
    ) as adaptive:
        adaptive.adapt(minimum=0, maximum=2, interval="100ms")
        command = f"lvq {THREE_FILES} --clusters 4"
        assert outputs(command, "--scheduler", adaptive.scheduler_address) == outputs(command)


def test_a_local_cluster_stays_on_loopback_and_leaves_nothing(complearn, tmp_path):
    command = ["lvq", *THREE_FILES.split(), "--threads", "2"]
    with subprocess.Popen(
        [*COMPLEARN, *command, "--scheduler", "local"],
        env=ENVIRONMENT | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        seen, hosts = {psutil.Process(process.pid)}, set()
        while process.poll() is None:
            with suppress(psutil.Error):
                seen.update(psutil.Process(process.pid).children(recursive=True))
                sockets = [s for member in seen for s in member.net_connections("tcp")]
                hosts.update(s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN)
            time.sleep(0.1)
        assert process.stdout.read() == complearn(*command).out
    assert (len(seen), hosts) == (3, {"127.0.0.1"})
    assert not any(member.is_running() for member in seen)
    assert not os.listdir(tmp_path)


def lvq_under_required_encryption(folder, **settings):
    settings["REQUIRE_ENCRYPTION"] = "True"
    return subprocess.run(
        [*COMPLEARN, "lvq", os.path.abspath("three.csv"), "--scheduler", "local", "--threads", "1"],
        cwd=folder,
        env=ENVIRONMENT | {f"DASK_DISTRIBUTED__COMM__{k}": v for k, v in settings.items()},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("settings", [{}, {"TLS__CA_FILE": "no.pem", "TLS__SCHEDULER__CERT": "no"}])
def test_a_local_cluster_that_must_encrypt_asks_for_certificates(tmp_path, settings):
    done = lvq_under_required_encryption(tmp_path, **settings)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "set distributed.comm.tls.scheduler.cert" in done.stderr


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_local_cluster_encrypts_with_the_configured_certificates(complearn, tmp_path):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout test.key -out test.pem"
    subprocess.run(make.split(), cwd=tmp_path, capture_output=True, check=True)
    settings = {"TLS__CA_FILE": "test.pem"}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"TLS__{role}__CERT": "test.pem", f"TLS__{role}__KEY": "test.key"}
    done = lvq_under_required_encryption(tmp_path, **settings)
    assert (done.stderr, done.stdout) == ("", complearn("lvq", os.path.abspath("three.csv")).out)


def test_profiles_stability_and_a_start_give_the_same_bytes(
    address, outputs, tmp_path, monkeypatch
):
    monkeypatch.setattr(medians, "MOST_EXACT_ROWS", 3000)
    first = f"lvq {THREE_FILES} --clusters 4 --profile z,colour --stability 2 --format json"
    trained = outputs(first)
    assert '"exact_medians": false' in trained[0]
    (tmp_path / "start.json").write_bytes(trained[1])
    again = f"lvq two.csv --start {tmp_path / 'start.json'} --format json"
    for command in first, again:
        expected = outputs(command)
        assert outputs(command, "--scheduler", address) == expected
        assert outputs(command, "--memory", "10MB") == expected
