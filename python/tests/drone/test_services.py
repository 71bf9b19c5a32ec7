import random
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
import pytest

import mavloom
from drone.bench import SPEED, own_aircraft
from mavloom import MissionItem, Plan


@pytest.fixture(scope="module")
def drone():
    with own_aircraft() as (_, drone):
        yield drone


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.background
def test_parameters():
    with own_aircraft() as (_, drone), TemporaryDirectory() as folder:
        parameters = drone.parameters
        parameters["RTL_ALT"] += numpy.int16(500)
        assert repr(parameters["RTL_ALT"]) == "2000"
        parameters["ATC_RAT_RLL_P"] = 0.12
        assert parameters["ATC_RAT_RLL_P"] == 0.12
        with pytest.raises(mavloom.FailedError):
            parameters["RTL_ALT"] = 0.5
        with pytest.raises(mavloom.FailedError, match="finite"):
            parameters["ATC_RAT_RLL_P"] = float("nan")
        assert "NO_SUCH" not in parameters
        assert parameters.get("A_NAME_THAT_IS_TOO_LONG") is None
        assert dict(parameters.items())["RTL_ALT"] == 2000
        assert len(parameters) == len(list(parameters)) > 20

        parameters.save(Path(folder, "all.param"))
        assert "RTL_ALT,2000\n" in Path(folder, "all.param").read_text()
        with pytest.raises(FileExistsError):
            parameters.save(Path(folder, "all.param"))
        Path(folder, "two.param").write_text("RTL_ALT,2500\nATC_RAT_RLL_P,0.12\n")
        planned = parameters.load(Path(folder, "two.param"), dry_run=True)
        assert (planned.changed, planned.already_set) == ({"RTL_ALT": 2500}, 1)
        assert parameters["RTL_ALT"] == 2000
        parameters.load(Path(folder, "two.param"))
        assert parameters["RTL_ALT"] == 2500


@pytest.mark.background
def test_px4_describes_its_parameters_and_their_range_is_kept():
    with (
        mavloom.Simulator(speed=SPEED, autopilot="px4") as simulator,
        mavloom.connect(simulator.link, target=1) as drone,
    ):
        described = drone.parameters.describe("MPC_XY_CRUISE")
        assert (described.unit, described.value) == ("m/s", drone.parameters["MPC_XY_CRUISE"])
        with pytest.raises(mavloom.FailedError, match="range"):
            drone.parameters["MPC_XY_CRUISE"] = described.max + 1


@pytest.mark.background
def test_a_mission_as_items_and_as_a_file():
    with own_aircraft() as (_, drone), TemporaryDirectory() as folder:
        home = drone.status.home
        place = round(home.latitude_deg + 1e-4, 7), round(home.longitude_deg, 7)
        items = [
            MissionItem("TAKEOFF", height_m=3),
            MissionItem("CHANGE_SPEED", params=(1, 8, -1)),
            MissionItem(16, *place, 3),
            MissionItem("LAND", *place),
        ]
        drone.mission.upload(items)
        held = drone.mission.download()
        assert [item.command for item in held.mission] == [
            "NAV_TAKEOFF",
            "DO_CHANGE_SPEED",
            "NAV_WAYPOINT",
            "NAV_LAND",
        ]
        assert held.mission[2] == MissionItem(
            "NAV_WAYPOINT", *place, 3, params=(0, 0, 0, 0), frame="GLOBAL_RELATIVE_ALT"
        )
        held.save(Path(folder, "flight.plan"))
        assert Plan.read(Path(folder, "flight.plan")).mission == held.mission

        drone.mission.clear()
        assert not drone.mission.verify(Path(folder, "flight.plan"))
        with pytest.raises(mavloom.RefusedError, match="left as it is"):
            drone.mission.download("mission").save(Path(folder, "flight.plan"), overwrite=True)
        with pytest.raises(mavloom.InvalidArgumentError):
            drone.mission.upload([])
        drone.mission.upload(Path(folder, "flight.plan"))
        assert drone.mission.verify(items)


@pytest.mark.background
def test_a_mission_is_flown_from_its_current_item():
    with own_aircraft() as (_, drone):
        home = drone.status.home
        north, south = [(home.latitude_deg + by, home.longitude_deg) for by in (3e-4, -1e-2)]
        drone.mission.upload([MissionItem("WAYPOINT", *south, 3), MissionItem("LAND", *north)])
        drone.takeoff(3)
        drone.mission.set_current(2)
        drone.fly_mission()
        assert drone.status.distance_from_home_m == pytest.approx(33, abs=3)


def test_a_plan_file_loses_nothing():
    plan = Plan([MissionItem("WAYPOINT", 47, 8, 20)], rally=[MissionItem("RALLY_POINT", 47, 8, 30)])
    with pytest.raises(mavloom.InvalidArgumentError, match=r"only a \.plan"):
        plan.save("both.waypoints")
    plan.save("both.plan")
    with pytest.raises(FileExistsError):
        plan.save("both.plan")
    assert Plan.read("both.plan").rally[0].height_m == 30
    with pytest.raises(mavloom.NotFoundError, match="FLY_AWAY"):
        Plan([MissionItem("FLY_AWAY")]).save("bad.plan")


def test_files(drone):
    files = drone.files
    content = random.Random(1).randbytes(5000)
    files.make_folder("/data")
    files.write("/data/a.bin", content)
    assert [(each.name, each.size) for each in files.list("/data")] == [("a.bin", 5000)]
    reports = []
    assert files.read("/data/a.bin", progress=lambda *done: reports.append(done)) == content
    assert reports[-1] == (5000, 5000)

    copy = files.download("/data/a.bin")
    assert (copy, copy.read_bytes()) == (Path("a.bin"), content)
    copy.write_bytes(b"mine")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        files.download("/data/a.bin")
    with pytest.raises(FileExistsError):
        files.upload(copy, "/data/")
    assert files.upload(copy, "/data/b.bin") == "/data/b.bin"
    with pytest.raises(FileExistsError):
        files.rename("/data/b.bin", "/data/a.bin")
    folder = files.download("/data", "whole", recursive=True)
    assert {each.name: each.read_bytes() for each in folder.iterdir()} == {
        "a.bin": content,
        "b.bin": b"mine",
    }
    assert files.download("/data/a.bin", overwrite=True).read_bytes() == content

    files.rename("/data/b.bin", "/data/a.bin", overwrite=True)
    files.remove("/data/a.bin")
    files.remove_folder("/data")
    with pytest.raises(mavloom.FailedError) as missing:
        files.read("/data/a.bin")
    assert missing.value.reason == "not_found"


def test_logs_rates_and_reboot(drone):
    drone.arm()
    with pytest.raises(mavloom.FailedError):
        drone.reboot()
    drone.disarm()
    assert drone.logs.list()[-1].size > 0
    copy = drone.logs.fetch()
    assert len(mavloom.open(copy).parameters) > 20
    Path("mine.bin").write_bytes(b"mine")
    with pytest.raises(FileExistsError):
        drone.logs.fetch("mine.bin", id=1)
    assert Path("mine.bin").read_bytes() == b"mine"

    assert drone.rates.set("VIBRATION", 5) == drone.rates.get("VIBRATION") == 5
    assert drone.rates.measure("CAMERA_TRIGGER", 0.1) == 0
    before_ms = drone.receive("ATTITUDE").time_boot_ms
    drone.reboot()
    assert drone.receive("ATTITUDE").time_boot_ms < before_ms
