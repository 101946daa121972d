"""The `board` backend with the real `pynq` package. test_board_pynq.py runs these tests in the
environments that have it.
"""

import gc
import importlib
import json
import os
import pkgutil
import random
import re
import shutil
import signal
import threading
import time

import numpy as np
import pytest
from support import shared, small
from support.board_model import in_another_process, pynq_board

import pynq_pqc
from pynq_pqc import (
    Accelerator,
    AcceleratorError,
    LedaMultiplier,
    TransferTimeout,
    TransportError,
    load_overlay,
    upkeep,
)
from pynq_pqc.cli import main
from pynq_pqc.protocol import INFO_CORE, OP_ECHO, Transfer, command
from pynq_pqc.reference import gf2 as reference
from pynq_pqc.transport import loaded_overlay
from pynq_pqc.transport.board import claim, dma, files

P = 1019


@pytest.fixture
def bench(tmp_path, request, monkeypatch):
    monkeypatch.setattr(dma, "REGISTER_SECONDS", 0.05)
    with pynq_board(tmp_path, getattr(request, "param", "pynq-z2")) as bench:
        yield bench


@pytest.fixture
def hardware(bench):
    bench.build(small("gf2"))
    return bench.hardware


def ring(overlay=None, **options):
    return LedaMultiplier(P, overlay=overlay or small("gf2"), **options)


def check(multiplier, seed=0, count=3):
    rng = random.Random(seed)
    a, b = ([rng.getrandbits(P) for _ in range(count)] for _ in range(2))
    assert multiplier.multiply(a, b) == [reference.multiply(x, y, P) for x, y in zip(a, b)]


def echo(words):
    return Transfer(command(INFO_CORE, OP_ECHO, 0, np.arange(1, words + 1)), words, 2 * words)


@pytest.mark.parametrize("bench", ["pynq-z2", "zcu104"], indirect=True)
def test_from_build_to_a_checked_product(bench, monkeypatch, capsys):
    monkeypatch.setenv("PYNQ_PQC_VIVADO", bench.vivado)
    name, pc = bench.hardware.board.name, bench.folder / "pc"
    assert main(["doctor"]) == 1
    assert f"leda_small --board {name}" in " ".join(capsys.readouterr().out.split())
    assert main(["build", "leda_small", "--board", name, "--force", "-o", str(pc)]) == 0
    (bench.folder / "xilinx").mkdir()
    for suffix in ("bit", "hwh"):
        shutil.copy(pc / f"leda_small.{suffix}", bench.folder / "xilinx")
    bench.hardware.designs["leda_small"] = load_overlay("leda_small")
    with LedaMultiplier(P, verify=True) as multiplier:
        assert "overlay='leda_small', backend='board'" in repr(multiplier)
        check(multiplier)
    assert main(["selftest", "--report", "report.json"]) == 0
    sent = json.loads((bench.folder / "report.json").read_text())
    assert sent["versions"]["board"] == bench.hardware.board.title
    assert sent["overlays"][0]["read_back_mhz"] == pytest.approx(bench.hardware.mhz, rel=1e-4)
    capsys.readouterr()
    assert main(["doctor", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["auto"] == "board" and "holds leda_small" in report["backends"]["board"]["detail"]


@pytest.mark.parametrize(
    ("bench", "vivado_pll", "mhz", "expected"),
    [
        ("pynq-z2", 1600, None, 100),  # PYNQ alone would run this at 62.5 MHz
        ("pynq-z2", 1600, 143, 1000 / 7),
        ("pynq-z1", 1000, 115, 1000 / 9),
        ("ultra96-v2", 1000, None, 100),  # and this at 150 MHz
        ("kv260", 1500, 150, 1000 / 7),
        ("zcu104", 1000, 10, 10),  # it needs both divisors
    ],
    indirect=["bench"],
)
def test_the_clock_is_the_one_that_was_built(bench, monkeypatch, vivado_pll, mhz, expected):
    monkeypatch.setenv("STANDIN_PLL", str(vivado_pll))
    bench.build(small("gf2"), mhz)
    with ring() as multiplier:
        check(multiplier)
        run = multiplier.last_run
        assert bench.hardware.fastest == bench.hardware.mhz == pytest.approx(expected)
        assert run.seconds == pytest.approx(run.cycles / expected / 1e6, rel=1e-4)


def test_every_module_imports_with_a_boards_python_and_numpy():
    for module in pkgutil.walk_packages(pynq_pqc.__path__, "pynq_pqc."):
        try:
            if not module.name.endswith("__main__"):
                importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            assert error.name == "pyslang"


def test_the_clock_never_passes_the_one_that_vivado_timed(bench):
    hwh = bench.build(small("gf2"), 143).with_suffix(".hwh")
    hwh.write_text(hwh.read_text().replace("142.857143", "140.000000"))
    with ring() as multiplier:
        assert multiplier.accelerator.clock_mhz == bench.hardware.mhz == 125


def test_a_clock_that_other_code_changed_is_set_again(hardware):
    from pynq import Clocks

    ring().close()
    Clocks.fclk0_mhz = 200
    with ring() as multiplier:
        check(multiplier)
    assert hardware.mhz == 100 and len(hardware.downloads) == 1


def test_a_clock_that_does_not_follow_is_an_error(bench):
    bench.build(small("gf2"), 125)
    bench.hardware.locked_clock = True
    with pytest.raises(AcceleratorError, match="reads back as"):
        ring()


FAULTS = {
    "lost request TLAST": (TransferTimeout, "no TLAST"),
    "lost reply TLAST": (TransferTimeout, "no TLAST"),
    "stall": (TransferTimeout, "stalled"),
    "slave error": (TransportError, "DMA error on the receive channel.*slave error"),
    "decode error": (TransportError, "DMA error on the send channel.*decode error"),
    "long reply": (TransportError, "DMA error.*longer than its buffer"),
    "short reply": (TransportError, "cut short"),
    "odd reply": (TransportError, "short reply"),
    "early TLAST": (TransportError, "short reply"),
    "Ctrl-C": (KeyboardInterrupt, None),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_a_named_error_and_then_a_correct_product(hardware, fault):
    with Accelerator(small("gf2"), timeout=0.05) as accelerator, ring() as other:
        multiplier = ring(accelerator)
        for following in (multiplier, other):
            hardware.fault = fault
            with pytest.raises(FAULTS[fault][0], match=FAULTS[fault][1]):
                check(multiplier)
            check(following, seed=1)
    assert len(hardware.downloads) == 1


def squares(multiplier):
    batch = multiplier.allocate(2)
    batch.a[:, 0] = batch.b[:, 0] = 3, 7
    return batch


@pytest.mark.parametrize("fault", FAULTS)
def test_a_batch_in_device_memory_recovers_from_a_fault(hardware, fault):
    with Accelerator(small("gf2"), timeout=0.05) as accelerator:
        batch = squares(ring(accelerator))
        hardware.fault = fault
        with pytest.raises(FAULTS[fault][0], match=FAULTS[fault][1]):
            batch.run()
        batch.run()
        assert batch.result[:, 0].tolist() == [5, 21]


def test_views_are_the_dmas_memory_which_is_zeroed_and_freed_after_them(hardware):
    with ring() as multiplier:
        batch = squares(multiplier)
        request, reply = hardware.regions[-2:]
        assert np.shares_memory(batch.a, request.ddr) and np.shares_memory(batch.result, reply.ddr)
        batch.run()
        result = batch.result[1]
        del batch
        gc.collect()
        assert not request.ddr.any() and reply.ddr.any()
    assert request.freed and not reply.freed and result.any()
    del result
    gc.collect()
    assert all(region.freed and not region.ddr.any() for region in hardware.regions)


def test_a_dma_that_will_not_reset_keeps_a_batchs_memory(hardware):
    batch = squares(multiplier := ring(Accelerator(small("gf2"), timeout=0.05)))
    hardware.fault, hardware.stuck_reset = "stall", True
    batch.start()
    with pytest.raises(TransferTimeout, match="does not reset"):
        multiplier.accelerator.close()
    del batch
    gc.collect()
    assert len(hardware.live) == 2 and not any(region.ddr.any() for region in hardware.regions)


def test_a_started_batch_keeps_other_processes_out_but_not_other_drivers(hardware, monkeypatch):
    monkeypatch.setattr(claim, "TURN_SECONDS", 0.05)
    with ring() as multiplier:
        batch = squares(multiplier)
        batch.start()
        process, receive = in_another_process(lambda _: ring())
        assert "started a batch and not waited" in receive()
        process.join()
        with ring() as other:
            check(other)
        batch.wait()
        assert batch.result[:, 0].tolist() == [5, 21]


def test_a_real_ctrl_c_ends_the_wait(hardware):
    with Accelerator(small("gf2"), timeout=60) as accelerator:
        hardware.fault = "stall"
        previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            check(ring(accelerator))
        signal.signal(signal.SIGALRM, previous)
        check(ring(accelerator))


def test_a_dma_that_will_not_reset_keeps_its_buffers(hardware):
    multiplier = ring(Accelerator(small("gf2"), timeout=0.05))
    hardware.fault, hardware.stuck_reset = "stall", True
    with pytest.raises(TransferTimeout, match="stalled"):
        check(multiplier)
    with pytest.raises(TransferTimeout, match="does not reset"):
        check(multiplier)
    with pytest.raises(TransferTimeout, match="does not reset"):
        multiplier.accelerator.close()
    gc.collect()
    assert len(hardware.live) == 2 and not any(region.ddr.any() for region in hardware.regions)
    hardware.stuck_reset = False
    with ring() as multiplier:
        check(multiplier)


def test_buffers_are_reused_and_grow(hardware):
    with ring() as multiplier:
        check(multiplier)
        check(multiplier)
        before, made = hardware.live, len(hardware.regions)
        for seed in range(3):
            check(multiplier, seed)
        assert len(hardware.regions) == made
        assert multiplier.accelerator.exchange(echo(20_000)).data[-1] == 20_000
        check(multiplier)
        outgrown = [region for region in before if region.freed]
        assert len(outgrown) == 2 and not any(region.ddr.any() for region in outgrown)


def test_a_transfer_takes_four_writes_and_three_reads(hardware, monkeypatch):
    hardware.eager, accesses = True, []
    with Accelerator(small("gf2")) as accelerator:
        transport = accelerator.transport
        request, reply = transport.allocate(100), transport.allocate(100)
        request[:4] = echo(3).words
        for name in ("read", "write"):
            access = getattr(hardware, name)
            monkeypatch.setattr(hardware, name, lambda *a, f=access: accesses.append(a) or f(*a))
        transport.start_in_place(request[:4], reply[:5], 100)
        assert transport.finish_in_place(reply[:5]) == 5 and reply[:3].tolist() == [1, 2, 3]
        assert [len(each) for each in accesses] == 4 * [2] + 3 * [1]
        with pytest.raises(TransportError, match="no transfer is running"):
            transport.finish_in_place(reply[:5])


def test_programming_writes_nothing_in_the_working_folder(bench, hardware, monkeypatch):
    monkeypatch.setenv("PYNQ_PQC_BITSTREAMS", str(bench.folder))
    (bench.folder / "empty").mkdir()
    os.chdir(bench.folder / "empty")  # the bench goes back
    ring().close()
    assert hardware.downloads and not os.listdir()


def test_the_next_chunk_is_packed_while_one_is_in_flight(hardware):
    def transfers():
        for _ in range(3):
            hardware.events.append("pack")
            yield echo(8)

    with Accelerator(small("gf2")) as accelerator:
        hardware.events.clear()
        accelerator.run(transfers(), len)
        assert " ".join(hardware.events) == "pack start pack end start pack end start end"


def test_batches_are_split_by_the_dmas_length_width(bench):
    hwh = bench.build(small("gf2")).with_suffix(".hwh")
    hwh.write_text(hwh.read_text().replace('width" VALUE="26"', 'width" VALUE="14"'))
    with ring() as multiplier:
        check(multiplier, count=100)
        assert multiplier.last_run.transfers == 2
        with pytest.raises(ValueError, match="limit of 2,047"):
            multiplier.accelerator.exchange(echo(3000))
        check(multiplier)


def test_close_scrubs_through_a_dma_with_short_lengths(bench):
    hwh = bench.build("leda_small").with_suffix(".hwh")
    hwh.write_text(hwh.read_text().replace('width" VALUE="26"', 'width" VALUE="14"'))
    with ring("leda_small") as multiplier:
        check(multiplier)
        bench.hardware.events.clear()
    parts = upkeep.scrub("gf2", load_overlay("leda_small").cores["gf2"], 2047)
    assert bench.hardware.events.count("end") == len(parts) > 1


def test_a_bitstream_gives_its_known_answer_once(hardware):
    def transfers_to_open():
        hardware.events.clear()
        ring().close()
        return hardware.events.count("end")

    # Loading adds a describe and the known answer to the echo and the describe of every opening.
    assert [transfers_to_open(), transfers_to_open()] == [4, 2]


@pytest.mark.parametrize(
    ("setting", "value", "words"),
    [("free_bytes", 0, "cannot allocate"), ("next_address", 0x8_0000_0000, "only reaches")],
)
def test_memory_that_the_dma_cannot_have_is_an_error(hardware, setting, value, words):
    with ring() as multiplier, pytest.MonkeyPatch.context() as patch:
        patch.setattr(hardware, setting, value)
        with pytest.raises(AcceleratorError, match=words):
            multiplier.accelerator.exchange(echo(20_000))
        patch.undo()
        check(multiplier)


def test_close_zeroes_the_buffers_and_other_drivers_go_on(hardware):
    with ring() as other:
        others = hardware.live
        with ring() as multiplier:
            check(multiplier)
            own = [region for region in hardware.live if region not in others]
            assert any(region.ddr.any() for region in own)
        assert all(region.freed and not region.ddr.any() for region in own)
        with pytest.raises(AcceleratorError, match="closed"):
            check(multiplier)
        check(other)
    assert not hardware.running and all(region.freed for region in hardware.regions)


def test_a_forgotten_driver_is_cleaned_up(bench, hardware):
    bench.build("leda_small")
    multiplier = ring()
    multiplier.cycle = multiplier
    check(multiplier)
    used = hardware.live
    del multiplier
    with ring("leda_small") as multiplier:
        assert all(region.freed and not region.ddr.any() for region in used)
        check(multiplier)


def test_threads_do_not_interleave(hardware):
    with ring() as first, ring() as second:
        assert first.accelerator.transport.lock is second.accelerator.transport.lock
        read, errors = hardware.read, []
        hardware.read = lambda address: time.sleep(0) or read(address)

        def work(multiplier, seed):
            try:
                for round_ in range(10):
                    check(multiplier, 10 * seed + round_)
            except BaseException as error:
                errors.append(error)

        drivers = (first, first, second)
        threads = [threading.Thread(target=work, args=(d, i)) for i, d in enumerate(drivers)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(60)
        assert not errors and hardware.events[::2] == ["start"] * (len(hardware.events) // 2)


def test_a_driver_uses_the_loaded_overlay(bench, hardware):
    bench.build("leda_small")
    assert loaded_overlay("board") is None
    with ring() as first, LedaMultiplier(P) as second:
        assert second.accelerator.overlay == first.accelerator.overlay
        check(second)
        for too_much in ({"p": 7547}, {"p": P, "overlay": "leda_small"}):
            with pytest.raises(AcceleratorError, match="'small_gf2'.*live driver in this process"):
                LedaMultiplier(**too_much)
        check(first)
    assert hardware.downloads == ["small_gf2.bit"]
    with LedaMultiplier(7547):
        assert loaded_overlay("auto").name == "leda_small"


def test_a_new_build_waits_for_the_live_driver(bench, hardware):
    with ring() as multiplier:
        bench.build(small("gf2"), 50)
        with pytest.raises(AcceleratorError, match="a new build"):
            ring()
        check(multiplier)
    with ring() as multiplier:
        assert multiplier.accelerator.clock_mhz == 50


def test_another_process_shares_the_overlay_and_cannot_replace_it(bench, hardware):
    bench.build("leda_small")

    def child(pipe):
        with pytest.raises(AcceleratorError, match="fork"):
            check(multiplier)
        with pytest.raises(AcceleratorError, match=f"live driver in process {os.getppid()}"):
            ring("leda_small")
        own = LedaMultiplier(P)
        check(own)
        pipe.send(hardware.downloads)
        time.sleep(60)

    with ring() as multiplier:
        process, receive = in_another_process(child)
        assert receive() == ["small_gf2.bit"]
        # What the other process would have left in the one real DMA.
        hardware.write(hardware.dma_base, 4)
        check(multiplier)
    with pytest.raises(AcceleratorError, match=f"live driver in process {process.pid}"):
        ring("leda_small")
    process.kill()
    process.join()
    with ring("leda_small") as multiplier:
        check(multiplier)


def test_processes_take_turns(hardware, monkeypatch):
    def child(pipe):
        batch = squares(ring())
        batch.start()
        pipe.send("holding")
        time.sleep(60)

    with ring() as multiplier:
        process, receive = in_another_process(child)
        assert receive() == "holding"
        monkeypatch.setattr(claim, "TURN_SECONDS", 0.05)
        with pytest.raises(AcceleratorError, match=f"process {process.pid} has kept"):
            check(multiplier)
        process.kill()
        process.join()
        check(multiplier)


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_foreign_overlay_is_noticed_before_a_register_is_touched(bench, hardware, elsewhere):
    import pynq

    bit = bench.build("leda_small")
    base = bit.rename(bench.folder / "base.bit")
    bit.with_suffix(".hwh").rename(base.with_suffix(".hwh"))
    multiplier = ring()
    used = hardware.live
    if elsewhere:
        assert in_another_process(lambda _: bool(pynq.Overlay(str(base))))[1]() is True
        hardware.program(base, {}, by_us=False)
    else:
        pynq.Overlay(str(base))
    with pytest.raises(AcceleratorError, match="reprogrammed the FPGA"):
        check(multiplier)
    assert loaded_overlay("board") is None
    with ring() as fresh:
        with pytest.raises(AcceleratorError, match="reprogrammed the FPGA"):
            multiplier.close()
        assert all(region.freed and not region.ddr.any() for region in used)
        check(fresh)


def test_an_overlay_loaded_by_hand_is_used(bench):
    import pynq

    pynq.Overlay(str(bench.build("leda_small", folder=bench.folder / "far" / "away")))
    with LedaMultiplier(P) as multiplier:
        check(multiplier)


def test_pynqs_cached_metadata_is_not_trusted(bench):
    hwh = bench.build(small("gf2")).with_suffix(".hwh")
    ring().close()
    hwh.write_text(hwh.read_text().replace('width" VALUE="26"', 'width" VALUE="16"'))
    with Accelerator(small("gf2")) as accelerator:
        assert accelerator.max_words == 8191


def test_the_last_bitstream_may_have_been_deleted(bench, hardware):
    bit = bench.build("leda_small")
    ring("leda_small").close()
    bit.unlink()
    assert loaded_overlay("board") is None
    with ring() as multiplier:
        check(multiplier)


def test_a_bitstream_of_an_earlier_file_is_driven_by_its_description(bench, hardware):
    bench.build("leda")
    hardware.designs["leda"] = small("gf2")
    with pytest.warns(UserWarning, match="max_p is 1200"):
        with ring("leda") as multiplier, ring("leda") as second:
            check(multiplier)
            check(second)
        assert loaded_overlay("board").cores == small("gf2").cores
        with pytest.raises(AcceleratorError, match="stale bitstream.*`pynq-pqc build leda`"):
            LedaMultiplier(7547)
    assert not hardware.running and hardware.downloads == ["leda.bit"]


def test_a_bitstream_may_do_more_than_its_file_says(hardware):
    hardware.designs["small_gf2"] = load_overlay("leda_small")
    with pytest.warns(UserWarning), LedaMultiplier(7547, overlay=small("gf2")) as multiplier:
        assert multiplier.multiply(1 << 7546, 4) == 2


def test_a_narrow_memory_port_is_caught_by_the_echo(hardware):
    hardware.narrow_port = True
    with pytest.raises(TransportError, match="echo test failed"):
        ring()


def test_a_missing_bitstream_says_how_to_make_it(bench):
    bench.build("leda_small")
    words = "pynq-pqc build leda --board pynq-z2.*These overlays have one: leda_small"
    with pytest.raises(AcceleratorError, match=words):
        ring("leda")


def test_bad_files_never_reach_the_fpga(bench):
    bit = bench.build(small("gf2"), board="zcu104")
    with pytest.raises(AcceleratorError, match="built for a xczu7ev, not for the PYNQ-Z2"):
        ring()
    bit = bench.build(small("gf2"))
    hwh = bit.with_suffix(".hwh")
    for file, damage, words in (
        (bit, lambda data: data[:-1], "cut short"),
        (bit, lambda data: data.replace(b"system_wrapper", b"design_wrapper"), "different designs"),
        (hwh, lambda data: data[:-20], "cannot use"),
        (hwh, lambda data: data.replace(b"axi_gpio", b"axi_uart"), "not a design"),
    ):
        whole = file.read_bytes()
        file.write_bytes(damage(whole))
        with pytest.raises(AcceleratorError, match=words):
            ring()
        file.write_bytes(whole)
    hwh.unlink()
    with pytest.raises(AcceleratorError, match="no small_gf2.hwh beside it"):
        ring()
    assert bench.hardware.downloads == []


def test_a_bitstream_may_be_named(bench, monkeypatch):
    bit = bench.build(small("gf2"), folder=bench.folder / "far" / "away")
    with Accelerator(small("gf2"), bitstream=bit) as accelerator, ring() as second:
        check(ring(accelerator))
        check(second)
    other = bench.build(small("gf2"), 50, folder=bench.folder / "far" / "off")
    monkeypatch.setenv("PYNQ_PQC_BITSTREAMS", f"/nowhere{os.pathsep}{other.parent}")
    with Accelerator(small("gf2")) as accelerator:
        assert accelerator.clock_mhz == 50


@pytest.mark.parametrize(
    ("bench", "name", "master", "address", "reach"),
    [
        ("pynq-z2", "pynq-z2_dma_tutorial", "M_AXI_GP0", 0x4120_0000, 1 << 29),
        ("zcu104", "zcu104_resizer", "M_AXI_HPM0_FPD", 0xA002_0000, 1 << 31),
    ],
    indirect=["bench"],
)
def test_a_handoff_that_vivado_wrote_drives_the_dma(bench, name, master, address, reach):
    gpio = (
        '<MODULE FULLNAME="/gpio" INSTANCE="gpio" MODTYPE="axi_gpio" '
        'VLNV="xilinx.com:ip:axi_gpio:2.0"><BUSINTERFACE NAME="S_AXI" TYPE="SLAVE" '
        'VLNV="xilinx.com:interface:aximm:1.0"/></MODULE></MODULES>'
    )
    window = (
        f'<MEMRANGE ADDRESSBLOCK="Reg" BASEVALUE="{address:#x}" HIGHVALUE="{address + 0xFFFF:#x}" '
        f'INSTANCE="gpio" MASTERBUSINTERFACE="{master}" MEMTYPE="REGISTER" '
        'SLAVEBUSINTERFACE="S_AXI"/>'
    )
    text = shared(f"boards/hwh/{name}.hwh").read_text("utf-8").replace("</MODULES>", gpio)
    first = '<MEMRANGE ADDRESSBLOCK="Reg"'
    (bench.folder / "small_gf2.hwh").write_text(text.replace(first, window + first, 1), "utf-8")
    bit = bench.build(small("gf2"))
    design = re.search(r'<SYSTEMINFO .*? NAME="(\w+)"', text)[1].encode()
    field = b"%s_wrapper;UserID=0XFFFFFFFF\0" % design
    data = re.sub(rb"a..system.*?\0", lambda _: b"a\0%c" % len(field) + field, bit.read_bytes())
    (bench.folder / "small_gf2.bit").write_bytes(data)
    shutil.rmtree(bit.parent)
    assert files.find(small("gf2")).reach == reach
    with ring() as multiplier:
        check(multiplier)
        assert multiplier.accelerator.clock_mhz == pytest.approx(100, abs=0.01)
