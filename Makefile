# A thin layer over CMake. Each target installs what it needs.
BUILD ?= build
JOBS ?= $(shell nproc)
ARGS ?= demo
# More settings for CMake, such as -DMAVLOOM_PAGE=OFF.
CMAKE_FLAGS ?=

# The groups of packages that scripts/install-deps knows.
building = build $(if $(findstring MAVLOOM_PAGE=OFF,$(CMAKE_FLAGS)),,page)

# Merged translation units make a clean build about three times quicker.
configure = cmake -S . -B $(1) $(if $(wildcard $(1)/CMakeCache.txt),,-G Ninja -DCMAKE_UNITY_BUILD=ON \
	-DCMAKE_UNITY_BUILD_BATCH_SIZE=16) --log-level=WARNING $(2) $(CMAKE_FLAGS) >/dev/null
run_tests = ctest --test-dir $(1) --parallel $(JOBS) --output-on-failure --no-tests=error $(2)

.PHONY: all run python web-app test test-python test-web-app sanitize lint compile-alone \
	test-aarch64 test-cortex-m4 bench fuzz soak install package clean

all:
	@scripts/install-deps $(building)
	@$(call configure,$(BUILD))
	@cmake --build $(BUILD) --parallel $(JOBS) --target mavloom >&2

run: all
	@$(BUILD)/mavloom $(ARGS)

# An environment with the Python package, which is linked with the library as `make` built it.
python = $(BUILD)/python
python: all
	@scripts/python-environment $(python)
	@CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) CMAKE_ARGS="$(CMAKE_FLAGS)" $(python)/bin/python -m pip install \
		--quiet --root-user-action=ignore --no-build-isolation --no-index '.[fleet]' \
		--config-settings=build-dir=$(BUILD)/python-module \
		--config-settings=cmake.define.mavloom_DIR=$(abspath $(BUILD))

# One HTML file, with the library in it as WebAssembly.
web_app = $(BUILD)/web-app
web-app:
	@scripts/install-deps build page web-app
	@scripts/fetch-sources $(web_app)/sources bzip2 libarchive libmd libzstd lz4 xz-utils zlib
	@$(call configure,$(BUILD))
	@cmake --build $(BUILD) --parallel $(JOBS) --target mavloom_generated mavloom_pages >&2
	@cmake -S cmake/web_app -B $(web_app) -G Ninja --toolchain $(CURDIR)/cmake/web_app/toolchain.cmake \
		-DNATIVE_BUILD=$(abspath $(BUILD)) -DLIBRARY_SOURCES=$(abspath $(web_app))/sources >/dev/null
	@cmake --build $(web_app) --parallel $(JOBS) >&2
	@node web/bundle_app.js $(web_app) $(BUILD)/mavloom-viewer.html

test:
	@scripts/install-deps $(building) test
	@$(call configure,$(BUILD),-DMAVLOOM_TESTS=ON)
	cmake --build $(BUILD) --parallel $(JOBS)
	$(call run_tests,$(BUILD))
	@$(MAKE) --no-print-directory test-python

test-python: python
	MAVLOOM_BUILD=$(abspath $(BUILD)) $(python)/bin/python -m pytest --numprocesses $(JOBS) --dist loadfile

# The web app in Chromium, against the program.
test-web-app: web-app
	@scripts/install-deps test
	@$(call configure,$(BUILD),-DMAVLOOM_TESTS=ON)
	cmake --build $(BUILD) --parallel $(JOBS) --target mavloom mavloom_node_tools
	MAVLOOM_BUILD=$(abspath $(BUILD)) node --test-reporter=tap tests/browser/web_app.test.js

# Clang compiles with sanitizers three times faster than g++. It warns of libstdc++ 12's own code.
sanitizing = -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=Debug -DMAVLOOM_SANITIZE=$(1) \
	"-DCMAKE_CXX_FLAGS_DEBUG=$(2) -g1 -Wno-deprecated-declarations"

# The tests again, under the address and undefined-behaviour sanitizers. Those that only drive
# the pages are left out: others ask the same of the server. So are most of the longest seeded
# searches, which take sixty times as long there and reach the same code with each seed.
page_scripts = page|compare|parameters|ready_views|replay_(map|scene)|response_tab|workbench.*
flight_page_scripts = flight_(page|exact|records|restart)
not_sanitized = ^web\.($(page_scripts)|$(flight_page_scripts))$$|LateLinkSeeds.*/[1-9]|TwoClientSeeds
SANITIZERS ?= address,undefined
# Each test starts a process, which is three times quicker without relocations.
quick_sanitized_build = -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld-19 -no-pie"
sanitized = build-$(if $(findstring thread,$(SANITIZERS)),thread,sanitize)
sanitize:
	@scripts/install-deps $(building) test sanitize
	@$(call configure,$(sanitized),$(call sanitizing,$(SANITIZERS),-O0) -DMAVLOOM_TESTS=ON \
		-DMAVLOOM_BENCHMARKS=OFF $(quick_sanitized_build))
	cmake --build $(sanitized) --parallel $(JOBS)
	$(call run_tests,$(sanitized),--exclude-regex '$(not_sanitized)')

# mypy reads the stub that the build writes for the bindings.
lint: python
	@scripts/install-deps build page test lint
	PYTHON=$(abspath $(python))/bin/python scripts/lint.sh
	$(python)/bin/ruff check --quiet
	$(python)/bin/ruff format --check --quiet
	$(python)/bin/mypy
	npm run --silent lint
	npm run --silent typecheck

compile-alone:
	@scripts/install-deps $(building) sanitize
	@$(call configure,$(BUILD))
	@cmake --build $(BUILD) --parallel $(JOBS) --target mavloom_generated >/dev/null
	scripts/compile-alone.sh $(BUILD)

# These need large toolchains, or half an hour, so CI leaves them out.
test-aarch64: all
	@scripts/install-deps aarch64
	scripts/test-aarch64.sh $(BUILD)

test-cortex-m4: all
	@scripts/install-deps cortex-m4
	scripts/test-cortex-m4.sh $(BUILD)

bench:
	@scripts/install-deps $(building) test soak
	@$(call configure,$(BUILD),-DMAVLOOM_TESTS=ON)
	@cmake --build $(BUILD) --parallel $(JOBS) --target mavloom mavloom_benchmarks mavloom_node_tools >&2
	@scripts/bench.sh $(BUILD) $(PARTS)

fuzz_sanitizers = fuzzer-no-link,address,undefined
fuzz: all
	@scripts/install-deps sanitize
	@$(call configure,build-fuzz,$(call sanitizing,$(fuzz_sanitizers),-O1) -DMAVLOOM_PAGE=OFF)
	cmake --build build-fuzz --parallel $(JOBS) --target mavloom_fuzz
	scripts/fuzz.sh $(or $(SECONDS_EACH),600) $(TARGETS)

soak: all
	@scripts/install-deps soak
	scripts/soak.py $(BUILD)/mavloom $(MINUTES)

install: all
	cmake --install $(BUILD) $(if $(PREFIX),--prefix $(PREFIX))

package: all
	@scripts/install-deps package
	cd $(BUILD) && cpack

clean:
	rm -rf build build-*
