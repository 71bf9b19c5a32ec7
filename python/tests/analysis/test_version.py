import hashlib

from mavloom.analysis import analyser_version

LAYERS = ("analysis", "autopilot", "base", "dialect", "generator", "log", "messages", "wire")


def test_the_version_is_the_hash_of_the_sources(project):
    patterns = ["definitions/*.table", "src/analysis/*.cmake"]
    for layer in LAYERS:
        patterns += [f"src/{layer}/**/*.[ch]pp", f"include/mavloom/{layer}/**/*.hpp"]
    names = sorted(
        str(path.relative_to(project)) for each in patterns for path in project.glob(each)
    )
    lines = (
        f"{hashlib.sha256((project / name).read_bytes()).hexdigest()} {name}\n" for name in names
    )
    assert analyser_version() == hashlib.sha256("".join(lines).encode()).hexdigest()[:16]
